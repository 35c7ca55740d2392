package dump

import (
	"slices"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// trimmed returns a copy of the object with only what a verdict needs. It names what to keep and not what to remove,
// because no filter can know where someone has put a credential.
func trimmed(read client.Object) client.Object {
	object := read.DeepCopyObject().(client.Object)
	switch o := object.(type) {
	case *corev1.Node:
		return shootclient.TrimNode(o)
	case *policyv1.PodDisruptionBudget:
		return shootclient.TrimBudget(o)
	case *admissionregistrationv1.ValidatingWebhookConfiguration:
		return shootclient.TrimValidating(o)
	case *admissionregistrationv1.MutatingWebhookConfiguration:
		return shootclient.TrimMutating(o)
	case *discoveryv1.EndpointSlice:
		return shootclient.TrimEndpointSlice(o)
	case *unstructured.Unstructured:
		return trimRemediatorObject(o)
	case *metav1.PartialObjectMetadata:
		return &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: o.Namespace, Name: o.Name,
			Annotations: observe.Only(o.Annotations, nodeagentconfigv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig)}}
	case *extensionsv1alpha1.Cluster:
		trimCluster(o)
	case *gardencorev1beta1.Shoot:
		trimShoot(o)
	case *v1alpha1.ShootHistory:
		o.Status = v1alpha1.ShootHistoryStatus{Changes: o.Status.Changes}
	default:
		seed.Trim(o)
	}
	seed.TrimAnnotations(object)
	return object
}

// trimRemediatorObject reduces a medik8s template to whether it is well formed, and a request to what it reports. The spec of
// either can hold a fencing agent's password.
func trimRemediatorObject(whole *unstructured.Unstructured) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{}}
	object.SetNamespace(whole.GetNamespace())
	object.SetName(whole.GetName())
	object.SetUID(whole.GetUID())
	object.SetDeletionTimestamp(whole.GetDeletionTimestamp())
	object.SetAnnotations(observe.Only(whole.GetAnnotations(), v1alpha1.AnnotationRemediation, snapshot.AnnotationTimedOut, snapshot.AnnotationNodeName))
	if spec, _, _ := unstructured.NestedMap(whole.Object, "spec", "template", "spec"); spec != nil {
		object.Object["spec"] = map[string]any{"template": map[string]any{"spec": map[string]any{}}}
	}
	conditions, _, _ := unstructured.NestedSlice(whole.Object, "status", "conditions")
	for i, condition := range conditions {
		fields, _ := condition.(map[string]any)
		conditions[i] = map[string]any{"type": fields["type"], "status": fields["status"], "message": fields["message"]}
	}
	if len(conditions) > 0 {
		object.Object["status"] = map[string]any{"conditions": conditions}
	}
	return object
}

func trimCluster(cluster *extensionsv1alpha1.Cluster) {
	seed.Trim(cluster)
	// It is the key to the digests in the history's baseline.
	cluster.UID = ""
	if cluster.Spec.Seed != nil {
		redact(cluster.Spec.Seed.Object)
	}
	// Without its bytes, the Shoot is encoded from the decoded object.
	cluster.Spec.Shoot.Raw = nil
	if shoot, decoded := cluster.Spec.Shoot.Object.(*gardencorev1beta1.Shoot); decoded {
		trimShoot(shoot)
		redact(shoot)
	}
}

func trimShoot(shoot *gardencorev1beta1.Shoot) {
	shoot.ManagedFields, shoot.Finalizers = nil, nil
	seed.TrimAnnotations(shoot)
	spec, status := shoot.Spec, shoot.Status
	shoot.Spec = gardencorev1beta1.ShootSpec{
		Purpose: spec.Purpose, SeedName: spec.SeedName, Hibernation: spec.Hibernation, Maintenance: spec.Maintenance, ControlPlane: spec.ControlPlane,
		CredentialsBindingName: spec.CredentialsBindingName, SecretBindingName: spec.SecretBindingName, //nolint:staticcheck // Older Shoots still use it.
		Kubernetes: gardencorev1beta1.Kubernetes{Version: spec.Kubernetes.Version, VerticalPodAutoscaler: spec.Kubernetes.VerticalPodAutoscaler},
		Provider:   gardencorev1beta1.Provider{Type: spec.Provider.Type},
		Extensions: slices.DeleteFunc(spec.Extensions, func(e gardencorev1beta1.Extension) bool { return e.Type != v1alpha1.ExtensionType }),
	}
	for _, pool := range spec.Provider.Workers {
		shoot.Spec.Provider.Workers = append(shoot.Spec.Provider.Workers, trimPool(pool))
	}
	shoot.Status = gardencorev1beta1.ShootStatus{
		Conditions: status.Conditions, IsHibernated: status.IsHibernated, LastOperation: status.LastOperation, LastErrors: status.LastErrors,
		ObservedGeneration: status.ObservedGeneration, SeedName: status.SeedName, TechnicalID: status.TechnicalID, UID: status.UID,
		Constraints: status.Constraints, RetryCycleStartTime: status.RetryCycleStartTime,
	}
}

func trimPool(pool gardencorev1beta1.Worker) gardencorev1beta1.Worker {
	kept := gardencorev1beta1.Worker{
		Name: pool.Name, Labels: pool.Labels, Zones: pool.Zones, Minimum: pool.Minimum, Maximum: pool.Maximum, UpdateStrategy: pool.UpdateStrategy,
		Machine:                          gardencorev1beta1.Machine{Type: pool.Machine.Type, Architecture: pool.Machine.Architecture},
		MachineControllerManagerSettings: pool.MachineControllerManagerSettings,
	}
	if pool.Kubernetes != nil {
		kept.Kubernetes = &gardencorev1beta1.WorkerKubernetes{Version: pool.Kubernetes.Version}
	}
	if pool.ControlPlane != nil {
		kept.ControlPlane = &gardencorev1beta1.WorkerControlPlane{}
	}
	if image := pool.Machine.Image; image != nil {
		kept.Machine.Image = &gardencorev1beta1.ShootMachineImage{Name: image.Name, Version: image.Version}
	}
	return kept
}
