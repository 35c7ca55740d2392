// Package causes_test breaks a control plane whose Pods are made and placed by Kubernetes' own controllers, and reads the
// root cause on the Shoot.
package causes_test

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/codes"
	"github.com/gardener/machine-controller-manager/pkg/util/provider/machinecodes/status"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/gardenlet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/workloads"
)

// The default target, without thresholds.
const configuration = `
syncPeriod: 3s
conditions:
  thresholds: {APIServerAvailable: 0s, ControlPlaneHealthy: 0s, ObservabilityComponentsHealthy: 0s, SystemComponentsHealthy: 0s, EveryNodeReady: 0s}
`

var (
	land     *landscape.Landscape
	seed     client.Client
	pods     *workloads.Seed
	operator *landscape.Operator
	// stopGardenlet ends the one that runs, which has no thresholds unless a test gives it some.
	stopGardenlet func() error
	// ha is highly available, and web is not.
	web, ha *landscape.Shoot
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, func(ctx context.Context, l *landscape.Landscape) (err error) {
		land, seed = l, l.Seed.Client
		if pods, err = l.StartWorkloads(ctx); err != nil {
			return err
		}
		if err = createAccount(ctx); err != nil {
			return err
		}
		if ha, err = l.AddShoot(ctx, landscape.ShootOptions{Name: "ha", Workerless: true, HighlyAvailable: true, KubernetesVersion: "1.34.3"}); err != nil {
			return err
		}
		if web, err = l.AddShoot(ctx, landscape.ShootOptions{Name: "web", Full: true, Pools: []landscape.Pool{{Name: "general", Nodes: 2}}}); err != nil {
			return err
		}
		startGardenlet(0)
		operator, err = l.StartOperator(ctx, landscape.OperatorOptions{Config: configuration, SeedKubeconfig: seedKubeconfig})
		return errors.Join(err, l.StartWorkerHealthCheck(time.Second))
	}, func() error { return errors.Join(operator.Stop(context.Background()), stopGardenlet()) })
}

func startGardenlet(threshold time.Duration) {
	stopGardenlet = land.StartGardenlet(gardenlet.Options{Period: time.Second, Thresholds: gardenlet.ShortThresholds(threshold)})
}

// scene is a test's view of one shoot.
type scene struct {
	*WithT
	ctx   context.Context
	shoot *landscape.Shoot
}

func newScene(t *testing.T, shoot *landscape.Shoot) scene {
	s := scene{NewWithT(t), context.Background(), shoot}
	s.SetDefaultEventuallyTimeout(2 * time.Minute)
	s.SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	return s
}

// begin waits until web is healthy, and fails unless it is healthy again once the test has mended its fault.
func begin(t *testing.T) scene {
	s := newScene(t, web)
	s.expectHealthy()
	t.Cleanup(s.expectHealthy)
	return s
}

func (s scene) expectHealthy() {
	s.Eventually(func(g Gomega) {
		g.Expect(s.causes(g)).To(BeEmpty())
		g.Expect(s.onShoot(g)).To(And(Not(BeEmpty()), HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue))))
	}).Should(Succeed())
}

func (s scene) causes(g Gomega) (names []string) {
	health, err := s.shoot.Health(s.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	for _, c := range health.Status.Causes {
		names = append(names, c.Reason+" "+c.Name)
	}
	return names
}

func (s scene) onShoot(g Gomega) []gardencorev1beta1.Condition {
	shoot, err := s.shoot.Get(s.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	return shoot.Status.Conditions
}

// expectOnly waits until this is the one cause, and those conditions of the Shoot are False and begin with it.
func (s scene) expectOnly(want, says string, types ...gardencorev1beta1.ConditionType) {
	s.Eventually(func(g Gomega) {
		g.Expect(s.causes(g)).To(Equal([]string{want}))
		for _, conditionType := range types {
			var condition gardencorev1beta1.Condition
			g.Expect(s.onShoot(g)).To(ContainElement(HaveField("Type", conditionType), &condition))
			g.Expect(condition.Status).To(Equal(gardencorev1beta1.ConditionFalse))
			lead := summary.FromShoot([]gardencorev1beta1.Condition{condition}, nil).Causes[0]
			g.Expect(lead.Reason).To(Equal(strings.Fields(want)[0]), condition.Message)
			g.Expect(lead.Summary).To(ContainSubstring(says))
		}
	}).Should(Succeed())
}

// expectHealthzExplained waits until one cause explains /healthz, the API server and its clients.
func (s scene) expectHealthzExplained() {
	s.Eventually(func() (*v1alpha1.ShootHealth, error) { return s.shoot.Health(s.ctx) }).Should(HaveField("Status.Causes", ConsistOf(HaveField("Explains", ContainElements(
		HaveField("Reason", "HealthzRequestFailed"), HaveField("Name", "kube-apiserver"), HaveField("Name", "kube-controller-manager"))))))
}

func (s scene) deletePodsOf(name string) {
	deployment := &appsv1.Deployment{}
	s.Expect(seed.Get(s.ctx, client.ObjectKey{Namespace: web.Namespace, Name: name}, deployment)).To(Succeed())
	s.Expect(seed.DeleteAllOf(s.ctx, &corev1.Pod{}, client.InNamespace(web.Namespace), client.MatchingLabels(deployment.Spec.Selector.MatchLabels))).To(Succeed())
}

const (
	controlPlane  = gardencorev1beta1.ShootControlPlaneHealthy
	observability = gardencorev1beta1.ShootObservabilityComponentsHealthy
)

func TestAQuota(t *testing.T) {
	s := begin(t)
	quota := &corev1.ResourceQuota{
		ObjectMeta: metav1.ObjectMeta{Namespace: web.Namespace, Name: "few"},
		Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("1")}},
	}
	s.Expect(seed.Create(s.ctx, quota)).To(Succeed())
	defer func() { s.Expect(seed.Delete(s.ctx, quota)).To(Succeed()) }()
	s.Eventually(func() (corev1.ResourceList, error) {
		err := seed.Get(s.ctx, client.ObjectKeyFromObject(quota), quota)
		return quota.Status.Used, err
	}).ShouldNot(BeEmpty())
	s.deletePodsOf("kube-scheduler")
	s.expectOnly("QuotaExceeded kube-scheduler", "ResourceQuota", controlPlane)
}

func TestAFullSeed(t *testing.T) {
	s := begin(t)
	for _, node := range workloads.Nodes {
		neighbour := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: node}, Spec: corev1.PodSpec{NodeName: node, Containers: []corev1.Container{{
			Name: "big", Image: "big", Resources: corev1.ResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceCPU: resource.MustParse(workloads.NodeCPU)}},
		}}}}
		s.Expect(seed.Create(s.ctx, neighbour)).To(Succeed())
		defer func() { s.Expect(seed.Delete(s.ctx, neighbour)).To(Succeed()) }()
	}
	s.deletePodsOf("kube-state-metrics")
	s.expectOnly("InsufficientResources kube-state-metrics", "No node has room", observability)
}

func TestAnAPIServerOutOfMemory(t *testing.T) {
	s := begin(t)
	pods.SetMemoryNeed(web.Namespace, "kube-apiserver", "3Gi")
	defer pods.SetMemoryNeed(web.Namespace, "kube-apiserver", "1Gi")
	s.expectOnly("OutOfMemory kube-apiserver", "limit of 2Gi", controlPlane, observability)
}

func TestEtcdTakesTheAPIServerWithIt(t *testing.T) {
	s := begin(t)
	pods.SetMemoryNeed(web.Namespace, "etcd-main", "3Gi")
	defer pods.SetMemoryNeed(web.Namespace, "etcd-main", "1Gi")
	s.expectOnly("OutOfMemory etcd-main", `Etcd "etcd-main"`, controlPlane, observability)
	s.expectHealthzExplained()

	// The command line finds the same cause by itself, and again in what it saves.
	s.Expect(s.checkDump(s.dump(t))).To(ConsistOf(And(HaveField("Reason", "OutOfMemory"), HaveField("Name", "etcd-main"))))
}

// shootcare returns what the command prints. It ignores the error, because check fails for a shoot that is not healthy.
func shootcare(args ...string) []byte {
	out, command := &bytes.Buffer{}, cli.NewCommand()
	command.SetOut(out)
	command.SetArgs(args)
	_ = command.Execute()
	return out.Bytes()
}

func TestACloudThatRefusesAMachine(t *testing.T) {
	s := begin(t)
	web.SetCloudError(status.Error(codes.ResourceExhausted, "vCPU limit exceeded"))
	machine, err := web.MachineOf(s.ctx, "general-2")
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(seed.Delete(s.ctx, machine)).To(Succeed())
	s.expectOnly("MachineCreationFailed "+machine.Labels["name"], "vCPU limit exceeded", gardencorev1beta1.ShootEveryNodeReady)

	// machine-controller-manager would wait ten minutes before it asks again.
	web.SetCloudError(nil)
	machines := &machinev1alpha1.MachineList{}
	s.Expect(seed.List(s.ctx, machines, client.InNamespace(web.Namespace))).To(Succeed())
	for _, machine := range machines.Items {
		if machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineCrashLoopBackOff {
			s.Expect(seed.Delete(s.ctx, &machine)).To(Succeed())
		}
	}
}
