package scope

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestWhichTimeWasSeen(t *testing.T) {
	start := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	at := func(seconds int) time.Time {
		if seconds == 0 {
			return time.Time{}
		}
		return start.Add(time.Duration(seconds) * time.Second)
	}
	for name, tc := range map[string]struct {
		confirmed, withoutNodes, refused []int
		runningSince, now, seenSince     int
		stale                            bool
	}{
		"a verdict in each period":               {confirmed: []int{30, 61, 92}, now: 120},
		"one is a failover late":                 {confirmed: []int{30, 90}, now: 100},
		"none could be stored":                   {confirmed: []int{30}, now: 100, seenSince: 100, stale: true},
		"one could be stored again":              {confirmed: []int{30, 200, 230}, now: 240, seenSince: 200},
		"its writes have just begun to fail":     {confirmed: []int{30}, refused: []int{35, 60}, now: 64},
		"they fail for longer than a failover":   {confirmed: []int{30}, refused: []int{35, 60}, now: 66, seenSince: 66},
		"the Machines take long to list":         {withoutNodes: []int{30, 60, 90}, now: 100, seenSince: 100},
		"the first never comes":                  {now: 100, seenSince: 100, stale: true},
		"the operator was down before its start": {confirmed: []int{30}, runningSince: 1, now: 40, seenSince: 1},
		"the seed has just come back":            {confirmed: []int{30}, runningSince: 300, now: 320, seenSince: 320},
		"and still none can be stored":           {confirmed: []int{30}, runningSince: 300, now: 400, seenSince: 400, stale: true},
	} {
		t.Run(name, func(t *testing.T) {
			p := &Presence{Period: 30 * time.Second, RunningSince: func(context.Context) time.Time { return at(tc.runningSince) }}
			p.Began("a", start)
			for _, seconds := range tc.confirmed {
				p.Confirmed("a", at(seconds), true)
			}
			for _, seconds := range tc.withoutNodes {
				p.Confirmed("a", at(seconds), false)
			}
			for _, seconds := range tc.refused {
				p.Refused("a", at(seconds))
			}
			g := NewWithT(t)
			g.Expect(p.SeenSince(t.Context(), "a", at(tc.now))).To(Equal(at(tc.seenSince)))
			g.Expect(p.Stale(t.Context(), "a", at(tc.now))).To(Equal(tc.stale))
		})
	}
}
