package present

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

func TestAnOwnersFiguresSayWhatTheyRestOn(t *testing.T) {
	g := NewWithT(t)
	g.Expect(OwnersAvailability(nil)).To(BeEmpty())
	g.Expect(OwnersAvailability(&report.Availability{
		MeasuredFrom: "inside the seed", Until: metav1.Date(2026, 3, 2, 0, 0, 0, 0, time.UTC),
		Months: []report.Month{
			{Month: "2026-03", APIServer: report.Figures{GoodSeconds: 35964, DownSeconds: 36, NotCountedSeconds: 7200, UnobservedSeconds: 43200}},
			{Month: "2026-02", APIServer: report.Figures{Availability: new(1.0), UnobservedSeconds: 28 * 86400}},
		},
	})).To(Equal([]string{
		"API server: 99.900% available in March (50.0% observed, 120m not counted); no figure in February (0.0% observed).",
		"Measured from inside the seed, up to Mar 2 00:00 UTC.",
	}))
}
