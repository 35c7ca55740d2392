package gardenlet

import (
	"context"
	"fmt"
	"time"

	"github.com/Masterminds/semver/v3"
	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	nodeagentv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// nodes makes gardenlet's live reads in gardenlet's order, and like it stops at the first failure.
func (r *round) nodes(ctx context.Context, c condition) (*condition, error) {
	nodes, err := r.api.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	for _, check := range []func(context.Context, condition, []corev1.Node) (*condition, error){r.pools, r.agents, r.scaling, r.kubeletLeases} {
		if failure, err := check(ctx, c, nodes.Items); failure != nil || err != nil {
			return failure, err
		}
	}
	return nil, nil
}

func (r *round) pools(ctx context.Context, c condition, nodes []corev1.Node) (*condition, error) {
	secrets, err := r.api.CoreV1().Secrets(metav1.NamespaceSystem).List(ctx, metav1.ListOptions{
		LabelSelector: v1beta1constants.GardenRole + "=" + v1beta1constants.GardenRoleOperatingSystemConfig,
	})
	if err != nil {
		return nil, err
	}
	controlPlane, err := semver.NewVersion(r.shoot.Spec.Kubernetes.Version)
	if err != nil {
		return nil, err
	}
	byPool := map[string][]corev1.Node{}
	for _, node := range nodes {
		pool := node.Labels[v1beta1constants.LabelWorkerPool]
		byPool[pool] = append(byPool[pool], node)
	}

	for _, pool := range r.shoot.Spec.Provider.Workers {
		version, err := helper.CalculateEffectiveKubernetesVersion(controlPlane, pool.Kubernetes)
		if err != nil {
			return nil, err
		}
		if failure, _ := r.checker.CheckNodes(c, byPool[pool.Name], pool.Name, version, nil); failure != nil {
			return failure, nil
		}
		if len(byPool[pool.Name]) < int(pool.Minimum) {
			return r.failed(c, "MissingNodes", fmt.Sprintf("Pool %q is below its minimum.", pool.Name)), nil
		}
	}
	for _, secret := range secrets.Items {
		wanted := secret.Annotations[nodeagentv1alpha1.AnnotationKeyChecksumDownloadedOperatingSystemConfig]
		for _, node := range byPool[secret.Labels[v1beta1constants.LabelWorkerPool]] {
			if node.Annotations[nodeagentv1alpha1.AnnotationKeyChecksumAppliedOperatingSystemConfig] != wanted {
				return r.failed(c, "OperatingSystemConfigOutdated", fmt.Sprintf("Node %q has an old configuration.", node.Name)), nil
			}
		}
	}
	return nil, nil
}

func (r *round) agents(ctx context.Context, c condition, nodes []corev1.Node) (*condition, error) {
	fresh, err := r.freshLeases(ctx, metav1.NamespaceSystem)
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		if !fresh.Has(gardenerutils.NodeAgentLeaseName(node.Name)) {
			return r.failed(c, "NodeAgentUnhealthy", fmt.Sprintf("The agent of node %q has no fresh lease.", node.Name)), nil
		}
	}
	for _, node := range nodes {
		for _, units := range node.Status.Conditions {
			if units.Type == nodeagentv1alpha1.ConditionTypeSystemdUnitsReady && units.Status != corev1.ConditionTrue {
				return r.failed(c, "SystemdUnitsNotReady", fmt.Sprintf("Node %q: %s", node.Name, units.Message)), nil
			}
		}
	}
	return nil, nil
}

func (r *round) scaling(ctx context.Context, c condition, nodes []corev1.Node) (*condition, error) {
	deployments := &machinev1alpha1.MachineDeploymentList{}
	if err := r.seed.List(ctx, deployments, client.InNamespace(r.namespace)); err != nil {
		return nil, err
	}
	wanted := 0
	for _, deployment := range deployments.Items {
		wanted += int(deployment.Spec.Replicas)
	}
	if len(nodes) == wanted {
		return nil, nil
	}
	reason := "NodesScalingUp"
	if len(nodes) > wanted {
		reason = "NodesScalingDown"
	}
	return r.failed(c, reason, fmt.Sprintf("There are %d nodes for %d machines.", len(nodes), wanted)), nil
}

func (r *round) kubeletLeases(ctx context.Context, c condition, nodes []corev1.Node) (*condition, error) {
	fresh, err := r.freshLeases(ctx, corev1.NamespaceNodeLease)
	if err != nil {
		return nil, err
	}
	expired := 0
	for _, node := range nodes {
		if !fresh.Has(node.Name) {
			expired++
		}
	}
	if expired > 0 && 5*expired >= len(nodes) {
		return r.failed(c, "TooManyExpiredNodeLeases", fmt.Sprintf("%d of %d kubelet leases have expired.", expired, len(nodes))), nil
	}
	return nil, nil
}

func (r *round) freshLeases(ctx context.Context, namespace string) (sets.Set[string], error) {
	leases, err := r.api.CoordinationV1().Leases(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	fresh := sets.New[string]()
	for _, lease := range leases.Items {
		if spec := lease.Spec; spec.RenewTime != nil && spec.LeaseDurationSeconds != nil &&
			time.Since(spec.RenewTime.Time) <= time.Duration(*spec.LeaseDurationSeconds)*time.Second {
			fresh.Insert(lease.Name)
		}
	}
	return fresh, nil
}
