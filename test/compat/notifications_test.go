package compat_test

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/notifytest"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

func TestADeliveryStateStillOwesTheEndOfWhatIsOpen(t *testing.T) {
	g, configMap := NewWithT(t), &corev1.ConfigMap{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "notifications-owed.yaml"), configMap)).To(Succeed())
	stored := configMap.Data["ledger.json"]
	ledger, err := notify.DecodeLedger([]byte(stored))
	g.Expect(ledger, err).To(holdAllOf(g, stored))
	ledger.Settle("incidents", "4be1")
	g.Expect(ledger.OwesMessages()).To(BeTrue())
}

func TestFailuresThatWereAnnouncedOneByOneAreNoNewsAndEachEnds(t *testing.T) {
	g, configMap := NewWithT(t), &corev1.ConfigMap{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "notifications-conditions.yaml"), configMap)).To(Succeed())
	ledger, err := notify.DecodeLedger([]byte(configMap.Data["ledger.json"]))
	g.Expect(ledger, err).To(holdAllOf(g, configMap.Data["ledger.json"]))
	route, err := notify.NewRoute(v1alpha1.Notification{Name: "incidents"})
	g.Expect(err).NotTo(HaveOccurred())

	o := notify.Observation{Shoot: &gardencorev1beta1.Shoot{}, Health: &v1alpha1.ShootHealth{}, Now: ledger.Since.Time}
	observe := func(troubles ...notifytest.Trouble) []notify.Change {
		o.Now = o.Now.Add(time.Hour)
		o.Health.Status = notifytest.Verdict(o.Health.Status, o.Now, troubles...)
		ledger.Observe(o, []notify.Route{route})
		return ledger.Pending("incidents")
	}
	for range 3 {
		g.Expect(observe(notifytest.EtcdOutage)).To(BeEmpty())
	}
	ends := notify.Summary(observe()).Changes
	g.Expect(ends).To(HaveEach(HaveField("Type", notify.ConditionRecovered)))
	g.Expect(lo.Map(ends, func(c notify.Change, _ int) string { return string(c.Condition.Type) })).To(
		ConsistOf("APIServerAvailable", "ControlPlaneHealthy", "EveryNodeReady"))
}

func TestAnOutageIsReadWholeAndEndsWithItsKey(t *testing.T) {
	g, configMap := NewWithT(t), &corev1.ConfigMap{}
	g.Expect(yaml.UnmarshalStrict(sample(g, "notifications-outages.yaml"), configMap)).To(Succeed())
	ledger, err := notify.DecodeLedger([]byte(configMap.Data["ledger.json"]))
	g.Expect(ledger, err).To(holdAllOf(g, configMap.Data["ledger.json"]))
	ledger.Close(notify.Observation{Health: &v1alpha1.ShootHealth{ObjectMeta: configMap.ObjectMeta}, RoutesIncomplete: true}, "It has left.", nil)
	// A repair's key is not stored, so the way in which it is made must stay.
	g.Expect(ledger.Pending("pager")).To(HaveExactElements(HaveField("Key", "7d1e"), HaveField("Key", "d29284a5cdf1b13ea7224f76ce3cae4d")))
}
