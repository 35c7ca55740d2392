package notify_test

import (
	"io"
	"strings"
	"testing"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestARiskReachesItsOwnerAndTheChannelsThatAsk(t *testing.T) {
	const (
		ours  = "groupWait: 0s, shootSelector: {matchLabels: {story: risks}}"
		found = "Shoot garden-demo/keys: risk OperationFailing keys found"
		gone  = "Shoot garden-demo/keys: risk OperationFailing keys has gone"
		left  = "Shoot garden-demo/keys: risk OperationFailing keys is no longer checked"
	)
	g := begin(t)
	tickets, pager := g.newHook("tickets"), g.newHook("pager")
	g.startOperator(notifications(webhook("tickets", "risks: true, conditions: [CustomChecksHealthy], "+ours), webhook("pager", ours)))
	keys, err := land.AddShoot(g.ctx, landscape.ShootOptions{Name: "keys", Workerless: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(keys.Stop)
	g.Eventually(keys.Health).WithArguments(g.ctx).Should(HaveField("Status.Conditions", HaveEach(HaveField("Status", gardencorev1beta1.ConditionTrue))))
	g.Expect(keys.SyncGardenlet(g.ctx, nil)).To(Succeed())
	setOperation := func(state gardencorev1beta1.LastOperationState, errors ...gardencorev1beta1.LastError) {
		g.Expect(keys.Update(g.ctx, func(s *gardencorev1beta1.Shoot) {
			s.Labels["story"] = "risks"
			s.Status.LastOperation.State, s.Status.LastOperation.LastUpdateTime, s.Status.LastErrors = state, metav1.Now(), errors
		})).To(Succeed())
	}
	badKey := gardencorev1beta1.LastError{
		Description: "AuthFailure: the access key is not valid", Codes: []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorInfraUnauthenticated},
	}
	constraints := func() ([]gardencorev1beta1.Condition, error) {
		current, err := keys.Get(g.ctx)
		return current.Status.Constraints, err
	}
	reported := func() (*report.Report, error) {
		configMap := &corev1.ConfigMap{}
		if err := keys.API.Client.Get(g.ctx, client.ObjectKey{Namespace: report.Namespace, Name: report.Name}, configMap); err != nil {
			return nil, err
		}
		return report.Read(configMap)
	}

	watched, watch := gbytes.NewBuffer(), cli.NewCommand()
	watch.SetArgs([]string{"status", "demo/keys", "--at-risk", "--watch", "--kubeconfig", land.Seed.Kubeconfig})
	watch.SetOut(watched)
	watch.SetErr(io.Discard)
	ended := make(chan error, 1)
	go func() { ended <- watch.ExecuteContext(g.ctx) }()
	t.Cleanup(func() { g.Expect(<-ended).To(Succeed()) })

	unaware, err := keys.Get(g.ctx)
	g.Expect(err).NotTo(HaveOccurred())
	setOperation(gardencorev1beta1.LastOperationStateError, badKey)
	g.Eventually(tickets.titles).Should(HaveExactElements(found))
	g.Eventually(reported).Should(HaveField("Risks", ConsistOf(HaveField("Reason", "OperationFailing"))))
	g.Eventually(constraints).Should(ConsistOf(And(
		HaveField("Type", v1alpha1.RisksAcceptable), HaveField("Status", gardencorev1beta1.ConditionFalse), HaveField("Codes", BeEmpty()))))
	written, err := constraints()
	g.Expect(err).NotTo(HaveOccurred())

	t.Log("gardenlet writes its constraints as its care controller does, from a Shoot that it read before our write")
	patch := client.StrategicMergeFrom(unaware.DeepCopy())
	theirs := gardencorev1beta1.Condition{Type: gardencorev1beta1.ShootHibernationPossible, Status: "True"}
	unaware.Status.Constraints = v1beta1helper.BuildConditions(unaware.Status.Constraints,
		[]gardencorev1beta1.Condition{theirs}, []gardencorev1beta1.ConditionType{theirs.Type})
	g.Expect(land.Garden.Client.Status().Patch(g.ctx, unaware, patch)).To(Succeed())
	g.Expect(unaware.Status.Constraints).To(ConsistOf(theirs, written[0]))

	t.Log("The operator and the owner see it once, with its error")
	for _, args := range [][]string{
		{"status", "demo/keys", "--at-risk", "--kubeconfig", land.Seed.Kubeconfig},
		{"status", "demo/keys", "--at-risk", "--kubeconfig", land.Garden.Kubeconfig},
		{"describe", "demo/keys", "--kubeconfig", land.Seed.Kubeconfig},
		{"describe", "demo/keys", "--kubeconfig", land.Garden.Kubeconfig},
		{"describe", "demo/keys", "--kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", keys.API.Kubeconfig},
	} {
		output, command := &strings.Builder{}, cli.NewCommand()
		command.SetArgs(args)
		command.SetOut(output)
		command.SetErr(t.Output())
		g.Expect(command.ExecuteContext(g.ctx)).To(Succeed())
		g.Expect(output.String()).To(MatchRegexp(`(?s)demo/keys .*Degraded .*OperationFailing.*the access key is not valid`), "%v", args)
		g.Expect(strings.Count(output.String(), "OperationFailing")).To(Equal(1), output.String())
	}

	g.Eventually(watched).Should(gbytes.Say(`demo/keys +Degraded .* 1 +OperationFailing: `))

	t.Log("A restart repeats nothing")
	g.Eventually(story{test: g}.stored(keys)).ShouldNot(holds("outbox"))
	g.Expect(g.operator.Restart(g.ctx)).To(Succeed())
	g.Expect(constraints()).To(ConsistOf(theirs, written[0]))
	setOperation(gardencorev1beta1.LastOperationStateSucceeded)
	g.Eventually(tickets.titles).Should(HaveExactElements(found, gone))
	g.Eventually(constraints).Should(ConsistOf(theirs))
	g.Eventually(reported).Should(HaveField("Risks", BeEmpty()))
	g.Eventually(watched).Should(gbytes.Say(`demo/keys +Healthy .* -\n`))

	t.Log("The constraint goes with the extension")
	setOperation(gardencorev1beta1.LastOperationStateError, badKey)
	g.Eventually(constraints).Should(HaveLen(2))
	g.Eventually(tickets.titles).Should(HaveLen(3))
	g.Expect(keys.DeleteExtension(g.ctx)).To(Succeed())
	g.Eventually(constraints).Should(ConsistOf(theirs))
	g.Eventually(tickets.titles).Should(HaveExactElements(found, gone, found, left))
	g.Expect(pager.Accepted()).To(BeEmpty())
}
