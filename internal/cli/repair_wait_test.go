package cli

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestWaitingEndsWithTheRepairThatWasAskedFor(t *testing.T) {
	type look struct {
		after  time.Duration
		asked  bool
		repair string
		phase  v1alpha1.RepairPhase
	}
	for name, c := range map[string]struct {
		looks           []look
		done, succeeded bool
	}{
		"it succeeds":                      {[]look{{0, true, "new", "Running"}, {time.Hour, false, "new", "Succeeded"}}, true, true},
		"it is exhausted":                  {[]look{{0, false, "new", "Exhausted"}}, true, false},
		"it is aborted":                    {[]look{{0, false, "new", "Aborted"}}, true, false},
		"it runs for long":                 {[]look{{time.Hour, false, "new", "Running"}}, false, false},
		"the request is held for long":     {[]look{{time.Hour, true, "old", "Succeeded"}}, false, false},
		"the report lags behind the Node":  {[]look{{time.Hour, true, "old", "Succeeded"}, {time.Hour + reportLag/2, false, "old", "Succeeded"}}, false, false},
		"the request is withdrawn":         {[]look{{reportLag, false, "old", "Succeeded"}}, true, false},
		"another repair ends before it is": {[]look{{0, true, "other", "Succeeded"}, {time.Second, false, "other", "Succeeded"}}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			var (
				start           = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
				p               = &progress{node: &snapshot.Node{UID: "uid"}, earlier: sets.New("old"), lastSeen: start}
				done, succeeded bool
			)
			for _, l := range c.looks {
				NewWithT(t).Expect(done).To(BeFalse())
				_, done, succeeded = p.describe(&report.Report{Repairs: []v1alpha1.NodeRemediation{{
					ObjectMeta: metav1.ObjectMeta{Name: l.repair}, Spec: v1alpha1.NodeRemediationSpec{NodeUID: "uid"}, Status: v1alpha1.NodeRemediationStatus{Phase: l.phase},
				}}}, l.asked, start.Add(l.after))
			}
			NewWithT(t).Expect([]bool{done, succeeded}).To(Equal([]bool{c.done, c.succeeded}))
		})
	}
}
