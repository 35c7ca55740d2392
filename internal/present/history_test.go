package present

import (
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestARowSaysForHowLongTheAPIServerWasDown(t *testing.T) {
	at := func(minute int) *metav1.Time { return new(metav1.Date(2026, time.March, 2, 0, minute, 0, 0, time.UTC)) }
	down := func(from int, to *metav1.Time, relapses int32) history.ConditionSpan {
		return history.ConditionSpan{Condition: gardencorev1beta1.ShootAPIServerAvailable, Start: *at(from), End: to, Relapses: relapses}
	}
	for want, spans := range map[string][]history.ConditionSpan{
		"DiskFull": {down(0, nil, 0)},
		"DiskFull; API server down for 10m so far":         {down(50, nil, 0)},
		"DiskFull; API server down 2 times for 10m in all": {down(0, at(5), 0), down(30, at(35), 0)},
		"DiskFull; API server down on and off for 15m":     {down(0, at(15), 2)},
	} {
		e := history.Entry{Spans: spans, Incident: &v1alpha1.Incident{Start: *at(0), Causes: []v1alpha1.IncidentCause{{Reason: "DiskFull"}}}}
		NewWithT(t).Expect(LeadingCause(e, at(60).Time)).To(Equal(want))
	}
}
