package compat_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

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
