package shootcache

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	secretsutils "github.com/gardener/gardener/pkg/utils/secrets"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const (
	// caVolume is the volume of kube-apiserver's Pods that holds the bundle of the cluster's CAs.
	caVolume = "ca"
	// formerCAGrace is for how long a CA is still trusted after the kubeconfig has dropped it.
	formerCAGrace = time.Hour
)

// trust works out which CAs may have signed the certificate of a shoot's API server. The kubeconfig's are not enough: when
// a rotation completes, Gardener drops the old CA from it first, and rolls kube-apiserver later.
type trust struct {
	current, former string
	changedAt       time.Time
}

// authorities returns the CAs to trust, as PEM, given those of the kubeconfig and those that the API servers have.
func (t *trust) authorities(inKubeconfig string, inPods []string, now time.Time) string {
	if inKubeconfig != t.current {
		*t = trust{current: inKubeconfig, former: t.current, changedAt: now}
	}
	all := append([]string{t.current}, inPods...)
	if t.former != "" && now.Sub(t.changedAt) < formerCAGrace {
		all = append(all, t.former)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(all))), "\n")
}

// bundlesInPods returns the CAs that kube-apiserver's Pods were started with, while a rotation completes. After a restart
// of ours, that is where the old CA is still found.
func bundlesInPods(ctx context.Context, seed client.Reader, cluster *extensionsv1alpha1.Cluster) (bundles []string, _ error) {
	// The cache has decoded the Shoot.
	shoot, decoded := cluster.Spec.Shoot.Object.(*gardencorev1beta1.Shoot)
	if !decoded || v1beta1helper.GetShootCARotationPhase(shoot.Status.Credentials) != gardencorev1beta1.RotationCompleting {
		return nil, nil
	}
	pods := &corev1.PodList{}
	if err := seed.List(ctx, pods, client.InNamespace(cluster.Name), client.MatchingLabels{
		v1beta1constants.LabelApp: v1beta1constants.LabelKubernetes, v1beta1constants.LabelRole: v1beta1constants.LabelAPIServer,
	}); err != nil {
		return nil, fmt.Errorf("listing kube-apiserver's Pods: %w", err)
	}
	for _, pod := range pods.Items {
		for _, volume := range pod.Spec.Volumes {
			if volume.Name != caVolume || volume.Secret == nil {
				continue
			}
			secret := &corev1.Secret{}
			if err := seed.Get(ctx, client.ObjectKey{Namespace: pod.Namespace, Name: volume.Secret.SecretName}, secret); client.IgnoreNotFound(err) != nil {
				return nil, fmt.Errorf("reading kube-apiserver's CAs: %w", err)
			}
			bundles = append(bundles, string(secret.Data[secretsutils.DataKeyCertificateBundle]))
		}
	}
	return bundles, nil
}
