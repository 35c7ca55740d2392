// Package risks_test brings a shoot near to failures, with a real etcd, API server and controllers.
package risks_test

import (
	"context"
	"errors"
	"testing"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

const etcdQuota = 64 << 20

var (
	land *landscape.Landscape
	web  *landscape.Shoot
	pods *workloads.Seed
)

func TestMain(m *testing.M) {
	var operator *landscape.Operator
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		// The real API server says that 1.37 removes networking.k8s.io/v1beta1.
		if web, err = l.AddShoot(ctx, landscape.ShootOptions{
			Name: "web", KubernetesVersion: "1.36.0", Pools: []landscape.Pool{{Name: "general", Nodes: 1}}, APIServer: startAPIServer,
		}); err != nil {
			return err
		}
		etcd := &druidcorev1alpha1.Etcd{ObjectMeta: metav1.ObjectMeta{Namespace: web.Namespace, Name: "etcd-main"}}
		if err := l.Seed.Client.Patch(ctx, etcd, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"etcd":{"quota":"64Mi"}}}`))); err != nil {
			return err
		}
		if pods, err = l.StartWorkloads(ctx); err != nil {
			return err
		}
		operator, err = l.StartOperator(ctx, landscape.OperatorOptions{Config: "syncPeriod: 2s"})
		return err
	}, func() error { return operator.Stop(context.Background()) })
}

func startAPIServer(ctx context.Context) (*cluster.Cluster, error) {
	etcd, err := cluster.StartSmallEtcd(ctx, land.Processes, etcdQuota)
	if err != nil {
		return nil, err
	}
	api, err := etcd.StartCluster(ctx, landscape.Namespace("web"), "--runtime-config=networking.k8s.io/v1beta1=true")
	if err != nil {
		return nil, err
	}
	return api, errors.Join(api.StartStatusControllers(), api.AddServerName(ctx, landscape.ServiceHost(landscape.Namespace("web"))))
}

// scene is one test's view of the shoot. The tests share it, since each waits for reads that are rare.
type scene struct {
	*WithT
	ctx context.Context
}

func begin(t *testing.T) scene {
	t.Parallel()
	s := scene{NewWithT(t), t.Context()}
	s.SetDefaultEventuallyTimeout(3 * time.Minute)
	s.SetDefaultEventuallyPollingInterval(250 * time.Millisecond)
	s.Eventually(s.status).Should(beHealthy)
	return s
}

var beHealthy = HaveField("Conditions", And(Not(BeEmpty()), HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue))))

func (s scene) status() (v1alpha1.ShootHealthStatus, error) {
	health, err := web.Health(s.ctx)
	return health.Status, err
}

// expectRisk waits for the risk, in a shoot that is healthy and has every risk checked.
func (s scene) expectRisk(reason, name string) (risk v1alpha1.Risk) {
	s.Eventually(s.status).Should(And(beHealthy, HaveField("UncheckedRisks", BeEmpty()),
		HaveField("Risks", ContainElement(And(HaveField("Reason", reason), HaveField("Name", name)), &risk))))
	return risk
}

func (s scene) expectNoRisk(reason string) {
	s.Eventually(s.status).Should(And(HaveField("UncheckedRisks", BeEmpty()), HaveField("Risks", Not(ContainElement(HaveField("Reason", reason))))))
}
