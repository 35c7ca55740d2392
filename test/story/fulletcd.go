package story

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	carev1alpha1 "github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

const (
	// etcdQuota is 8Gi in Gardener.
	etcdQuota = 64 << 20
	// bulkBytes is about the most that an object can hold.
	bulkBytes = 1_000_000
)

// startAPIServer gives the shoot an etcd of its own, so that the garden and the seed go on when it is full.
func (s *Stage) startAPIServer(ctx context.Context) (*cluster.Cluster, error) {
	etcd, err := cluster.StartSmallEtcd(ctx, s.Landscape.Processes, etcdQuota)
	if err != nil {
		return nil, err
	}
	namespace := landscape.Namespace(shootName)
	api, err := etcd.StartCluster(ctx, namespace)
	if err != nil {
		return nil, err
	}
	return api, api.AddServerName(ctx, landscape.ServiceHost(namespace))
}

// etcdFillsUp comes last: from here on Kubernetes' controllers write the status of the Deployments.
func (s *Stage) etcdFillsUp(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	s.say("Giving the control plane Pods, by Kubernetes' own controllers and scheduler")
	pods, err := s.Landscape.StartWorkloads(ctx)
	if err != nil {
		return err
	}
	go s.Shoot.Lead(ctx)
	go s.passLogs(ctx, pods)
	if err := s.awaitEach(ctx, step{"They run", s.podsRun}, step{"The Shoot is healthy", s.healthy}); err != nil {
		return err
	}
	changes, err := s.watchShoot(ctx)
	if err != nil {
		return err
	}
	defer changes.Stop()

	s.say("Rewriting a large ConfigMap in a loop, as a faulty controller does, until %s is full", brokenEtcd)
	if err := s.awaitEach(ctx,
		step{"The shoot refuses a write", s.fill},
		step{"Every Pod is still ready", s.podsRun},
		step{"The Shoot begins with the cause, which is from the logs",
			changes.until(gardencorev1beta1.ShootControlPlaneHealthy, gardencorev1beta1.ConditionFalse, `[EtcdFull] Etcd "etcd-main"`)},
		step{"The nodes' Leases expire too, and all of it is one cause", s.oneCause},
		step{"Repairs are held", s.repairsHeld},
	); err != nil {
		return err
	}
	s.say("Compacting, defragmenting and disarming etcd, as the runbook says")
	if err := s.Shoot.API.DefragmentEtcd(ctx); err != nil {
		return err
	}
	return s.awaitEach(ctx, step{"The Shoot is healthy again", s.healthy}, step{"No other Machine was deleted", s.machineDeleted})
}

// passLogs has the seed's kubelets serve what the real programs print from now on.
func (s *Stage) passLogs(ctx context.Context, pods *workloads.Seed) {
	etcdBefore, apiServerBefore := s.Shoot.API.Logs()
	wait.UntilWithContext(ctx, func(context.Context) {
		etcd, apiServer := s.Shoot.API.Logs()
		pods.SetLog(s.Shoot.Namespace, brokenEtcd, strings.TrimPrefix(etcd, etcdBefore))
		pods.SetLog(s.Shoot.Namespace, v1beta1constants.DeploymentNameKubeAPIServer, strings.TrimPrefix(apiServer, apiServerBefore))
	}, time.Second)
}

// fill relies on etcd keeping each version of an object until it is compacted.
func (s *Stage) fill(ctx context.Context) (string, error) {
	bulk := &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "bulk-"},
		BinaryData: map[string][]byte{"bulk": make([]byte, bulkBytes)},
	}
	if err := s.Shoot.API.Client.Create(ctx, bulk); err != nil {
		return "", err
	}
	for writes := range 2 * etcdQuota / bulkBytes {
		bulk.Data = map[string]string{"version": strconv.Itoa(writes)}
		if err := s.Shoot.API.Client.Update(ctx, bulk); err != nil && strings.Contains(err.Error(), "database space exceeded") {
			return fmt.Sprintf("After %d updates: %v", writes, err), nil
		} else if err != nil {
			return "", err
		}
	}
	return "", errors.New("etcd has taken twice its quota")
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
	if len(causes) != 1 || causes[0].Reason != reason.EtcdFull ||
		!slices.ContainsFunc(causes[0].Explains, func(f carev1alpha1.FindingReference) bool {
			return f.Condition == gardencorev1beta1.ShootEveryNodeReady
		}) {
		return "", fmt.Errorf("the causes are %+v", causes)
	}
	return fmt.Sprintf("%d findings: %s %s. %s Next: %s", len(causes[0].Explains), causes[0].Reason, causes[0].Name, causes[0].Message, causes[0].Next), nil
}

func (s *Stage) repairsHeld(ctx context.Context) (string, error) {
	health, err := s.Shoot.Health(ctx)
	if err != nil {
		return "", err
	}
	state := health.Status.Remediation
	if state == nil || state.Reason != reason.ControlPlaneUnhealthy {
		return "", fmt.Errorf("remediation is %+v", state)
	}
	return state.Message, nil
}
