package gardenlet

import (
	"context"
	"fmt"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/extensions"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health/checker"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// extensionReports returns the conditions on the shoot's extension resources, each with its extension's heartbeat.
func (r *round) extensionReports(ctx context.Context) (map[gardencorev1beta1.ConditionType][]checker.ExtensionCondition, error) {
	heartbeats, err := r.heartbeats(ctx)
	if err != nil {
		return nil, err
	}
	reports := map[gardencorev1beta1.ConditionType][]checker.ExtensionCondition{}
	for _, list := range []client.ObjectList{
		&extensionsv1alpha1.ExtensionList{}, &extensionsv1alpha1.ContainerRuntimeList{}, &extensionsv1alpha1.ControlPlaneList{},
		&extensionsv1alpha1.InfrastructureList{}, &extensionsv1alpha1.NetworkList{}, &extensionsv1alpha1.OperatingSystemConfigList{},
		&extensionsv1alpha1.WorkerList{},
	} {
		gvk, err := r.seed.GroupVersionKindFor(list)
		if err != nil {
			return nil, err
		}
		kind := strings.TrimSuffix(gvk.Kind, "List")
		if err := r.seed.List(ctx, list, client.InNamespace(r.namespace)); err != nil {
			return nil, err
		}
		if err := meta.EachListItem(list, func(item runtime.Object) error {
			obj := item.(extensionsv1alpha1.Object)
			id := gardenerutils.ExtensionsID(kind, obj.GetExtensionSpec().GetExtensionType())
			heartbeat, installed := heartbeats[id]
			if !installed {
				return fmt.Errorf("no ControllerInstallation serves %s", id)
			}
			for _, c := range obj.GetExtensionStatus().GetConditions() {
				reports[c.Type] = append(reports[c.Type], checker.ExtensionCondition{
					Condition: c, ExtensionType: kind, ExtensionName: obj.GetName(), ExtensionNamespace: r.namespace, LastHeartbeatTime: heartbeat,
				})
			}
			return nil
		}); err != nil {
			return nil, err
		}
	}
	return reports, nil
}

// heartbeats has an entry for each kind and type that is installed on the seed: nil if it has never been alive.
func (r *round) heartbeats(ctx context.Context) (map[string]*metav1.MicroTime, error) {
	installations := &gardencorev1beta1.ControllerInstallationList{}
	if err := r.garden.List(ctx, installations); err != nil {
		return nil, err
	}
	heartbeats := map[string]*metav1.MicroTime{}
	for _, installation := range installations.Items {
		if seed := installation.Spec.SeedRef; seed == nil || seed.Name != r.SeedName {
			continue
		}
		registration := &gardencorev1beta1.ControllerRegistration{}
		if err := r.garden.Get(ctx, client.ObjectKey{Name: installation.Spec.RegistrationRef.Name}, registration); err != nil {
			return nil, err
		}
		lease := &coordinationv1.Lease{}
		key := client.ObjectKey{Namespace: gardenerutils.NamespaceNameForControllerInstallation(&installation), Name: extensions.HeartBeatResourceName}
		if err := r.seed.Get(ctx, key, lease); client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		for _, resource := range registration.Spec.Resources {
			heartbeats[gardenerutils.ExtensionsID(resource.Kind, resource.Type)] = lease.Spec.RenewTime
		}
	}
	return heartbeats, nil
}
