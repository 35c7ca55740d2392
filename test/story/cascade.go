package story

import (
	"context"
	"errors"
	"fmt"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// etcdTakesEverythingWithIt comes last: from here on Kubernetes' controllers write the status of the Deployments.
func (s *Stage) etcdTakesEverythingWithIt(ctx context.Context) error {
	s.say("Giving the control plane Pods, by Kubernetes' own controllers and scheduler")
	pods, err := s.Landscape.StartWorkloads(ctx)
	if err != nil {
		return err
	}
	if err := s.awaitEach(ctx, step{"They run", s.podsRun}, step{"The Shoot is healthy", s.healthy}); err != nil {
		return err
	}
	changes, err := s.watchShoot(ctx)
	if err != nil {
		return err
	}
	defer changes.Stop()

	s.say("Letting %s need more memory than its limit", brokenEtcd)
	pods.SetMemoryNeed(s.Shoot.Namespace, brokenEtcd, "3Gi")
	if err := s.awaitEach(ctx,
		step{"The API server and its clients fail too, and all of it is one cause", s.oneCause},
		step{"The Shoot begins with that cause", changes.until(gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ConditionFalse, `[OutOfMemory] Etcd "etcd-main"`)},
	); err != nil {
		return err
	}
	s.say("Letting it need less again")
	pods.SetMemoryNeed(s.Shoot.Namespace, brokenEtcd, "1Gi")
	return s.await(ctx, "The Shoot is healthy again", s.healthy)
}

func (s *Stage) podsRun(ctx context.Context) (string, error) {
	pods := &corev1.PodList{}
	if err := s.Landscape.Seed.Client.List(ctx, pods, client.InNamespace(s.Shoot.Namespace)); err != nil {
		return "", err
	}
	if !slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return pod.Spec.Containers[0].Name == "kube-apiserver" }) ||
		slices.ContainsFunc(pods.Items, func(pod corev1.Pod) bool { return !health.IsPodReady(&pod) }) {
		return "", errors.New("not every Pod is ready")
	}
	return fmt.Sprintf("%d Pods are ready", len(pods.Items)), nil
}

func (s *Stage) oneCause(ctx context.Context) (string, error) {
	health, err := s.Shoot.Health(ctx)
	if err != nil {
		return "", err
	}
	causes := health.Status.Causes
	if len(causes) != 1 || causes[0].Reason != carev1alpha1.CauseOutOfMemory ||
		!slices.ContainsFunc(causes[0].Explains, func(f carev1alpha1.FindingReference) bool { return f.Name == "kube-scheduler" }) {
		return "", fmt.Errorf("the causes are %+v", causes)
	}
	return fmt.Sprintf("%d findings: %s %s. %s Next: %s", len(causes[0].Explains), causes[0].Reason, causes[0].Name, causes[0].Message, causes[0].Next), nil
}
