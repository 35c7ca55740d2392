package compat_test

import (
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestARiskThatWasAnnouncedIsNotAnnouncedAgain(t *testing.T) {
	g, configMap := NewWithT(t), &corev1.ConfigMap{}
	operator, err := config.DecodeOperator(sample(g, "controllerconfiguration-risks.yaml"))
	g.Expect(operator, err).To(holdAllOf(g, string(sample(g, "controllerconfiguration-risks.yaml"))))
	route, err := notify.NewRoute(operator.Notifications[0])
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(yaml.UnmarshalStrict(sample(g, "notifications-risks.yaml"), configMap)).To(Succeed())
	stored := configMap.Data["ledger.json"]
	ledger, err := notify.DecodeLedger([]byte(stored))
	g.Expect(ledger, err).To(holdAllOf(g, stored))

	health := &v1alpha1.ShootHealth{Status: v1alpha1.ShootHealthStatus{Conditions: []gardencorev1beta1.Condition{{Status: "True"}}}}
	for _, open := range ledger.Risks {
		health.Status.Risks = append(health.Status.Risks, open.Risk)
	}
	ledger.Observe(notify.Observation{Shoot: &gardencorev1beta1.Shoot{}, Health: health}, []notify.Route{route})
	g.Expect(ledger.Pending("tickets")).To(HaveExactElements(HaveField("ID", "71c0"), HaveField("ID", "9a42")))
}

func TestTheOwnersReportIsReadWhole(t *testing.T) {
	for _, name := range []string{"report-risks.yaml", "report-availability.yaml"} {
		g, configMap := NewWithT(t), &corev1.ConfigMap{}
		g.Expect(yaml.UnmarshalStrict(sample(g, name), configMap)).To(Succeed())
		g.Expect(report.Read(configMap)).To(holdAllOf(g, configMap.Data[report.Key]))
	}
}
