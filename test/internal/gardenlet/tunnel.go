package gardenlet

import (
	"context"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// TunnelBrokenAnnotation set to "true" on the tunnel's Pod stands for a port forward to that Pod that fails.
// gardenlet makes a real one, which needs a kubelet.
const TunnelBrokenAnnotation = "landscape.test/tunnel-broken"

// tunnel makes gardenlet's two lists of Pods.
func (r *round) tunnel(ctx context.Context, c condition) (*condition, error) {
	pods := r.api.CoreV1().Pods(metav1.NamespaceSystem)
	tunnels, err := pods.List(ctx, metav1.ListOptions{LabelSelector: "type=tunnel"})
	if err != nil {
		return nil, err
	}
	if len(tunnels.Items) == 0 {
		return r.failed(c, "NoTunnelDeployed", "The shoot has no tunnel Pod."), nil
	}
	vpn, err := pods.List(ctx, metav1.ListOptions{LabelSelector: v1beta1constants.LabelApp + "=" + v1beta1constants.VPNTunnel})
	if err != nil || !slices.ContainsFunc(vpn.Items, forwardsPorts) {
		return r.failed(c, "TunnelConnectionBroken", "No port can be forwarded through the tunnel."), nil
	}
	return nil, nil
}

func forwardsPorts(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.Annotations[TunnelBrokenAnnotation] != "true"
}
