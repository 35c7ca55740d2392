package notify_test

import (
	"encoding/json"
	"fmt"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

func TestAnOwnerHearsOfTheirShootInTheirOwnWords(t *testing.T) {
	const (
		owner  = "dev@example.com"
		advice = "Whose to mend: the Gardener operator"
		filter = "conditions: [ControlPlaneHealthy], shootSelector: {matchLabels: {story: owners}}"
	)
	g, mail := begin(t), notifytest.NewMailServer(t, v1alpha1.SMTPPlainText)
	mail.Config.To, mail.Config.ToOwner = nil, true
	server, err := json.Marshal(mail.Config)
	g.Expect(err).NotTo(HaveOccurred())
	g.startOperator(notifications(fmt.Sprintf("{name: owners, type: smtp, smtp: %s, %s}", server, filter), "{name: on-shoot, type: event, "+filter+"}"))
	host, err := land.AddShoot(g.ctx, landscape.ShootOptions{Name: "owners-host", Workerless: true, NoExtension: true})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(host.Stop)
	add := func(name string, receivers ...string) *landscape.Shoot {
		added := story{g, hook{name: "owners"}, host}.add(name)
		// Only the garden has the addresses, as it is until the next reconciliation.
		inGarden, err := added.Get(g.ctx)
		g.Expect(err).NotTo(HaveOccurred())
		patch := client.MergeFrom(inGarden.DeepCopy())
		inGarden.Spec.Monitoring = &gardencorev1beta1.Monitoring{Alerting: &gardencorev1beta1.Alerting{EmailReceivers: receivers}}
		g.Expect(land.Garden.Client.Patch(g.ctx, inGarden, patch)).To(Succeed())
		return added
	}
	setHealthy := func(of *landscape.Shoot, healthy bool) {
		g.Expect(of.SetDeploymentHealthy(g.ctx, workload, healthy)).To(Succeed())
	}
	deferred, mailed := add("deferred", notifytest.BusyRecipient), add("mailed", owner, "no address@example.com")

	t.Log("One owner's mail is deferred, and the other's arrives")
	setHealthy(deferred, false)
	g.Eventually(g.operator.Log).Should(ContainSubstring("Could not deliver a mail to a shoot's owner"))
	setHealthy(mailed, false)
	g.Eventually(mail.Mails).Should(HaveExactElements(And(
		HaveField("Recipients", ConsistOf(owner)), HaveField("Subject", HavePrefix("Shoot garden-demo/mailed: ")),
		HaveField("Body", And(MatchRegexp(`What is wrong: .*kube-controller-manager`), ContainSubstring(advice))))))

	t.Log("The Event gives the same advice")
	g.Eventually(func() ([]corev1.Event, error) {
		events := &corev1.EventList{}
		err := land.Garden.Client.List(g.ctx, events, client.MatchingFields{"involvedObject.name": mailed.Name})
		return events.Items, err
	}).Should(ContainElement(HaveField("Message", ContainSubstring(advice))))

	t.Log("The recovery follows, and no mail has anything of the seed or the other owner")
	setHealthy(mailed, true)
	g.Eventually(mail.Mails).Should(HaveExactElements(Not(BeZero()), HaveField("Subject", HaveSuffix("has recovered"))))
	g.Expect(json.Marshal(mail.Mails())).NotTo(MatchRegexp("%s|%s|deferred|busy|kubectl", landscape.SeedName, mailed.Namespace))
}
