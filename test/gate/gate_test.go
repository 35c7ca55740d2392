// Package gate_test rolls images out to control planes with real Pods, and asks the command line whether to go on.
package gate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

const (
	controllerManager = "kube-controller-manager"
	resourceManager   = "gardener-resource-manager"
	// A stand-in that lags under load puts nothing on record. A rejected flag does not wait for the threshold.
	config = `
syncPeriod: 2s
conditions: {thresholds: {ControlPlaneHealthy: 10m}}
`
)

var (
	land   *landscape.Landscape
	pods   *workloads.Seed
	shoots = make([]*landscape.Shoot, 12)
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land = l
		pods, err = l.StartWorkloads(ctx)
		for i := 0; i < len(shoots) && err == nil; i++ {
			shoots[i], err = l.AddShoot(ctx, landscape.ShootOptions{Name: fmt.Sprint("s", i), ShareWith: shoots[0], Workerless: true})
		}
		return err
	})
}

type test struct {
	*WithT
	t     *testing.T
	since string
}

func TestABadImageInThreeShootsOfTwelve(t *testing.T) {
	g := &test{WithT: NewWithT(t), t: t}
	g.SetDefaultEventuallyTimeout(3 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(300 * time.Millisecond)
	g.Eventually(func(g Gomega) { allPodsRun(t.Context(), g) }).Should(Succeed())
	operator, err := land.StartOperator(t.Context(), landscape.OperatorOptions{Config: config})
	g.Expect(err).NotTo(HaveOccurred())
	defer operator.Kill()
	for _, shoot := range shoots {
		g.Eventually(g.history(shoot)).Should(HaveField("Status", And(
			HaveField("Baseline", Not(BeNil())), HaveField("Conditions", HaveEach(HaveField("State", v1alpha1.TimeGood))))))
	}
	g.beginRollout()
	_, err = g.gate()
	g.Expect(err).To(MatchError(cli.ErrUndecided))

	g.rollOut(shoots[9:], resourceManager, "v2", appsv1.RollingUpdateDeploymentStrategyType)
	output, err := g.gate("--wait", "--timeout", "2m", "--soak", "2s", "--min-shoots", "3")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(output).To(ContainSubstring("Image gardener-resource-manager:v2: 0 of 3 shoots failed since, and 0 of 9 without it."))

	g.rollOut(shoots[:3], controllerManager, workloads.BadTag, appsv1.RecreateDeploymentStrategyType)
	for _, shoot := range shoots[:3] {
		g.Eventually(g.history(shoot)).Should(HaveField("Status.Incidents", ContainElement(HaveField("Causes", ContainElement(And(
			HaveField("Reason", "ConfigurationRejected"),
			HaveField("Changes", ContainElement(HaveField("To", "registry.example/kube-controller-manager:bad"))),
		))))))
	}
	output, err = g.gate()
	g.Expect(err).To(MatchError(cli.ErrUnhealthy))
	g.Expect(output).To(HavePrefix(
		"Stop  Image kube-controller-manager:bad: 3 of 3 shoots failed since, and 0 of 9 without it. " +
			"Most: ConfigurationRejected kube-controller-manager."))
	g.Expect(output).To(ContainSubstring("emergency-stop-reconciliations=true"))

	// In a rolling update the old Pods go on serving, so there is a risk and no incident.
	g.beginRollout()
	g.rollOut(shoots[3:6], resourceManager, workloads.BadTag, appsv1.RollingUpdateDeploymentStrategyType)
	output, err = g.gate("--wait", "--timeout", "2m")
	g.Expect(err).To(MatchError(cli.ErrUnhealthy))
	g.Expect(output).To(HavePrefix("Stop  Image gardener-resource-manager:bad: 3 of 3 shoots failed since"))
	g.Expect(g.history(shoots[3])()).To(HaveField("Status.Incidents", BeEmpty()))
}

// allPodsRun goes by the Pods, because a new control plane claims to be healthy before it has any.
func allPodsRun(ctx context.Context, g Gomega) {
	running, deployments, etcds := &corev1.PodList{}, &appsv1.DeploymentList{}, &druidv1alpha1.EtcdList{}
	for _, list := range []client.ObjectList{running, deployments, etcds} {
		g.Expect(land.Seed.Client.List(ctx, list)).To(Succeed())
	}
	ready := lo.CountBy(running.Items, func(pod corev1.Pod) bool { return health.IsPodReady(&pod) })
	g.Expect(ready).To(And(Equal(len(running.Items)), BeNumerically(">=", len(deployments.Items)+len(etcds.Items))))
	for _, deployment := range deployments.Items {
		g.Expect(health.CheckDeployment(&deployment)).To(Succeed())
	}
	for _, etcd := range etcds.Items {
		g.Expect(health.CheckEtcd(&etcd)).To(Succeed())
	}
}

func (g *test) history(shoot *landscape.Shoot) func() (*v1alpha1.ShootHistory, error) {
	return func() (*v1alpha1.ShootHistory, error) {
		stored := &v1alpha1.ShootHistory{}
		return stored, land.Seed.Client.Get(g.t.Context(), client.ObjectKey{Namespace: shoot.Namespace, Name: v1alpha1.ShootHealthName}, stored)
	}
}

// beginRollout waits for a new second. Histories have whole seconds, so a failure earlier in this one would count as a failure since.
func (g *test) beginRollout() {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	time.Sleep(time.Until(next))
	g.since = next.UTC().Format(time.RFC3339)
}

// rollOut gives the shoots' workload the image with that tag.
func (g *test) rollOut(to []*landscape.Shoot, name, tag string, strategy appsv1.DeploymentStrategyType) {
	for _, shoot := range to {
		pods.SetLog(shoot.Namespace, name, "Error: unknown flag: --colour\n")
		deployment := &appsv1.Deployment{}
		g.Expect(land.Seed.Client.Get(g.t.Context(), client.ObjectKey{Namespace: shoot.Namespace, Name: name}, deployment)).To(Succeed())
		patch := client.MergeFrom(deployment.DeepCopy())
		deployment.Spec.Strategy = appsv1.DeploymentStrategy{Type: strategy}
		deployment.Spec.Template.Spec.Containers[0].Image = "registry.example/" + name + ":" + tag
		g.Expect(land.Seed.Client.Patch(g.t.Context(), deployment, patch)).To(Succeed())
	}
}

// gate returns what the command prints on stdout, and how it ends.
func (g *test) gate(args ...string) (string, error) {
	var out, notes strings.Builder
	command := cli.NewCommand()
	command.SetArgs(append([]string{"gate", "--kubeconfig", land.Seed.Kubeconfig, "--since", g.since}, args...))
	command.SetOut(&out)
	command.SetErr(&notes)
	err := command.ExecuteContext(g.t.Context())
	g.t.Logf("shootcare gate %s\n%s%s", strings.Join(args, " "), notes.String(), out.String())
	return out.String(), err
}
