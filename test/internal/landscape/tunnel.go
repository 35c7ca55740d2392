package landscape

import (
	"context"
	"fmt"
	"maps"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/components"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
)

// tunnelPod is on no node, so no drain touches it, and it names a scheduler that does not exist.
func tunnelPod() *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: v1beta1constants.VPNTunnel, Labels: maps.Clone(components.TunnelPodLabels)},
		Spec:       corev1.PodSpec{SchedulerName: "none", Containers: containers(v1beta1constants.VPNTunnel)},
		Status:     corev1.PodStatus{Phase: corev1.PodRunning, Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}},
	}
}

// SetTunnelHealthy breaks or heals the tunnel from the control plane to the nodes. Only gardenlet can tell.
func (s *Shoot) SetTunnelHealthy(ctx context.Context, healthy bool) error {
	pod := tunnelPod()
	pod.Annotations = map[string]string{gardenlet.TunnelBrokenAnnotation: fmt.Sprint(!healthy)}
	return s.API.Client.Patch(ctx, pod, client.MergeFrom(tunnelPod()))
}
