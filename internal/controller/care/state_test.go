package care

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestOnlyNewsOrARunOfEvaluationsIsFollowedByARest(t *testing.T) {
	const ms = time.Millisecond
	for name, tc := range map[string]struct {
		sinceLast, took time.Duration
		news            bool
		want            time.Duration
	}{
		"a periodic one":             {30 * time.Second, ms, false, 0},
		"even if it was slow":        {30 * time.Second, 80 * ms, false, 0},
		"news":                       {30 * time.Second, ms, true, 50 * ms},
		"the second in a row":        {2 * ms, ms, false, 50 * ms},
		"the first after a rest":     {51 * ms, ms, false, 50 * ms},
		"a costly one rests longer":  {301 * ms, 30 * ms, false, 300 * ms},
		"but not for above a second": {time.Second, 500 * ms, false, time.Second},
	} {
		began := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
		p := shootState{evaluatedAt: began.Add(-tc.sinceLast), took: tc.took}
		p.evaluated(began, tc.took, tc.news)
		NewWithT(t).Expect(max(p.restUntil.Sub(began), 0)).To(Equal(tc.want), name)
	}
}

func TestOneSlowEvaluationDoesNotLengthenTheRest(t *testing.T) {
	began := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	var p shootState
	p.evaluated(began.Add(-period), time.Millisecond, false)
	p.evaluated(began, 90*time.Millisecond, true)
	NewWithT(t).Expect(p.restUntil.Sub(began)).To(Equal(coalesceFor))
}
