package notify_test

import (
	"fmt"
	"net/http"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	notifycontroller "github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	apiServer    = gardencorev1beta1.ShootAPIServerAvailable
	controlPlane = gardencorev1beta1.ShootControlPlaneHealthy
	workload     = "kube-controller-manager"
)

// A story is a test with a channel of its own, which hears of the shoots that have the story's label.
type story struct {
	*test
	hook
	host *landscape.Shoot
}

func TestAChannelHearsHowEachFailureBeginsAndEnds(t *testing.T) {
	g := begin(t)
	hooks, channels := map[string]hook{}, []string{}
	for name, condition := range map[string]gardencorev1beta1.ConditionType{"pardoned": apiServer, "ignored": controlPlane, "moved-on": controlPlane, "switched-off": controlPlane} {
		hooks[name] = g.newHook(name)
		channels = append(channels, webhook(name, fmt.Sprintf("conditions: [%s], shootSelector: {matchLabels: {story: %s}}, groupWait: 2s", condition, name)))
	}
	g.startOperator(notifications(channels...))
	host, err := land.AddShoot(g.ctx, landscape.ShootOptions{Name: "host", Workerless: true, NoExtension: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(host.Stop)
	in := func(t *testing.T, name string) story { return story{begin(t), hooks[name], host} }

	t.Run("together", func(t *testing.T) {
		for name, tell := range map[string]func(story){"pardoned": story.pardoned, "ignored": story.ignored, "moved-on": story.movedOn} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				tell(in(t, name))
			})
		}
	})
	// This one restarts the operator, and takes away the other shoots' access.
	t.Run("switched-off", func(t *testing.T) { in(t, "switched-off").switchedOff(g.operator) })
}

// add returns a shoot once it has been found healthy.
func (s story) add(name string) *landscape.Shoot {
	added, err := land.AddShoot(s.ctx, landscape.ShootOptions{Name: name, ShareWith: s.host, Workerless: true, Customize: func(object client.Object) {
		if inGarden, ok := object.(*gardencorev1beta1.Shoot); ok {
			inGarden.Labels["story"] = s.name
		}
	}})
	s.Expect(err).NotTo(HaveOccurred())
	s.awaitStatus(added, apiServer, gardencorev1beta1.ConditionTrue)
	return added
}

func (s story) awaitStatus(of *landscape.Shoot, condition gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus) {
	s.t.Helper()
	s.Eventually(of.Health).WithArguments(s.ctx).Should(HaveField("Status.Conditions", ContainElement(And(HaveField("Type", condition), HaveField("Status", status)))))
}

// stored polls the ConfigMap with the shoot's delivery state.
func (s story) stored(of *landscape.Shoot) func() (*corev1.ConfigMap, error) {
	return func() (*corev1.ConfigMap, error) {
		stored := &corev1.ConfigMap{}
		return stored, land.Seed.Client.Get(s.ctx, client.ObjectKey{Namespace: of.Namespace, Name: notifycontroller.ConfigMapName}, stored)
	}
}

func holds(text string) OmegaMatcher {
	return HaveField("Data", HaveKeyWithValue("ledger.json", ContainSubstring(text)))
}

func (s story) pardoned() {
	const down = "[critical] Shoot garden-demo/pardoned: APIServerAvailable is False"
	const up = "Shoot garden-demo/pardoned: APIServerAvailable has recovered"
	reconciled := s.add("pardoned")
	setOperation := func(state gardencorev1beta1.LastOperationState) {
		s.Expect(reconciled.Update(s.ctx, func(inGarden *gardencorev1beta1.Shoot) { inGarden.Status.LastOperation.State = state })).To(Succeed())
	}
	setOperation(gardencorev1beta1.LastOperationStateProcessing)
	reconciled.Proxy.Refuse()
	s.Eventually(s.titles).Should(Equal([]string{down}))
	s.awaitStatus(reconciled, apiServer, gardencorev1beta1.ConditionProgressing)

	// Neither the pardon's end nor the next pardon is news.
	setOperation(gardencorev1beta1.LastOperationStateError)
	s.awaitStatus(reconciled, apiServer, gardencorev1beta1.ConditionFalse)
	setOperation(gardencorev1beta1.LastOperationStateProcessing)
	s.awaitStatus(reconciled, apiServer, gardencorev1beta1.ConditionProgressing)
	s.Expect(s.titles()).To(Equal([]string{down}))
	s.Expect(reconciled.Proxy.Pass()).To(Succeed())
	s.Eventually(s.titles).Should(Equal([]string{down, up}))
}

func (s story) ignored() {
	const down = "Shoot garden-demo/ignored: DeploymentUnhealthy " + workload + " (ControlPlaneHealthy is False)"
	const up = "Shoot garden-demo/ignored: ControlPlaneHealthy has recovered"
	quiet := s.add("ignored")
	// An annotation starts no reconciliation, so only the garden has it.
	ignoreAlerts := func(value string) {
		inGarden := &gardencorev1beta1.Shoot{ObjectMeta: metav1.ObjectMeta{Namespace: landscape.ProjectNamespace, Name: quiet.Name}}
		patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:%s}}}`, v1beta1constants.AnnotationShootIgnoreAlerts, value)
		s.Expect(land.Garden.Client.Patch(s.ctx, inGarden, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
	}
	turn := func(status gardencorev1beta1.ConditionStatus) {
		s.Expect(quiet.SetDeploymentHealthy(s.ctx, workload, status == gardencorev1beta1.ConditionTrue)).To(Succeed())
		s.awaitStatus(quiet, controlPlane, status)
	}
	turn(gardencorev1beta1.ConditionFalse)
	s.Eventually(s.titles).Should(Equal([]string{down}))

	ignoreAlerts(`"true"`)
	s.Eventually(s.stored(quiet)).Should(holds(`"ignoresAlerts":true`))
	turn(gardencorev1beta1.ConditionTrue)
	s.Eventually(s.titles).Should(Equal([]string{down, up}), "what was announced is closed")
	turn(gardencorev1beta1.ConditionFalse)
	turn(gardencorev1beta1.ConditionTrue)
	turn(gardencorev1beta1.ConditionFalse)
	s.Expect(s.titles()).To(HaveLen(2))

	ignoreAlerts("null")
	s.Eventually(s.titles).Should(Equal([]string{down, up, down}))
}

func (s story) movedOn() {
	const node = "seed-node-7"
	s.Expect(land.Seed.CreateWithStatus(s.ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node}, Status: corev1.NodeStatus{
		Conditions: []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown}},
	}})).To(Succeed())
	shoots := []*landscape.Shoot{s.add("straggler"), s.add("quick-1"), s.add("quick-2")}
	for _, each := range shoots {
		s.Expect(each.PlacePod(s.ctx, workload, node)).To(Succeed())
		s.Expect(each.SetDeploymentHealthy(s.ctx, workload, false)).To(Succeed())
	}
	// How many messages the three make depends on how fast the machine is.
	s.Eventually(s.bodies).Should(And(ContainSubstring("straggler"), ContainSubstring("quick-1"), ContainSubstring("quick-2")))

	s.Expect(shoots[0].SetBackupHealthy(s.ctx, false)).To(Succeed())
	for _, each := range shoots {
		s.Expect(each.SetDeploymentHealthy(s.ctx, workload, true)).To(Succeed())
	}
	for _, each := range shoots[1:] {
		s.Eventually(s.bodies).Should(MatchRegexp(`Shoot garden-demo/%s: ControlPlaneHealthy has recovered`, each.Name))
	}
	s.Expect(s.titles()).NotTo(ContainElement(ContainSubstring("but still")))
}

func (s story) bodies() (all string) {
	for _, request := range s.Accepted() {
		all += string(request.Body)
	}
	return all
}

func (s story) switchedOff(operator *landscape.Operator) {
	const down = "Shoot garden-demo/off: DeploymentUnhealthy " + workload + " (ControlPlaneHealthy is False)"
	const unchecked = "Shoot garden-demo/off: ControlPlaneHealthy is no longer checked"
	off := s.add("off")
	s.Expect(off.SetDeploymentHealthy(s.ctx, workload, false)).To(Succeed())
	s.Eventually(s.titles).Should(Equal([]string{down}))

	// A ShootHealth that is deleted by hand comes back, and its failure is no news.
	health, err := off.Health(s.ctx)
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(land.Seed.Client.Delete(s.ctx, health)).To(Succeed())
	s.awaitStatus(off, controlPlane, gardencorev1beta1.ConditionFalse)
	ledger := s.stored(off)
	s.Eventually(ledger).Should(Not(Or(holds(string(health.UID)), holds("outbox"))))

	s.hook.Fail(notifytest.Answer(http.StatusServiceUnavailable, "", ""))
	s.Expect(off.DeleteExtension(s.ctx)).To(Succeed())
	s.Eventually(ledger).Should(And(holds("Unchecked"), HaveField("OwnerReferences", BeEmpty())))
	operator.Kill()
	s.hook.Fail(nil)
	s.Expect(operator.Restart(s.ctx)).To(Succeed())

	s.Eventually(s.titles).Should(Equal([]string{down, unchecked}))
	s.Expect(s.bodies()).To(ContainSubstring("The extension was switched off."))
	s.Eventually(func() error { _, err := ledger(); return err }).Should(MatchError(apierrors.IsNotFound, "IsNotFound"))
}
