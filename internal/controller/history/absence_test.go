package history

import (
	"testing"
	"time"

	"github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestSinceWhenTheExtensionHasBeenRunning(t *testing.T) {
	const day, never = 24 * 3600, -1
	start := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time { return start.Add(time.Duration(seconds) * time.Second) }
	for name, tc := range map[string]struct {
		runs      [][2]int
		now, want int
	}{
		"a Lease that is missing": {nil, 100, 100},
		"a new one":               {[][2]int{{0, 100}}, 105, 0},
		"days without a gap":      {[][2]int{{0, 2 * day}}, 2 * day, never},
		"a failover":              {[][2]int{{0, 2 * day}, {2*day + 26, 2*day + 100}}, 2*day + 100, never},
		"an absence":              {[][2]int{{0, 100}, {140, 200}}, 200, 140},
		"and a failover after it": {[][2]int{{0, 100}, {140, 200}, {220, 300}}, 300, 140},
		"one that goes on":        {[][2]int{{0, 100}}, 140, 140},
	} {
		var coverage history.Coverage
		for _, run := range tc.runs {
			coverage = coverage.Renewed(at(run[0]), at(run[1]).Sub(at(run[0]))).Renewed(at(run[1]), 10*time.Second)
		}
		r := &Recorder{clock: testingclock.NewFakeClock(at(tc.now)), lease: &lease{}}
		r.lease.stored.Store(&coverage)
		want := at(tc.want)
		if tc.want == never {
			want = time.Time{}
		}
		gomega.NewWithT(t).Expect(r.RunningSince(t.Context())).To(gomega.Equal(want), name)
	}
}
