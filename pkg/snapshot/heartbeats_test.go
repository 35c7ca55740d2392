package snapshot

import (
	"maps"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

func TestHeartbeatsAnswerLikeAMap(t *testing.T) {
	name := rapid.StringMatching(`[ab-]{1,3}`)
	rapid.Check(t, func(t *rapid.T) {
		leases := rapid.MapOf(name, rapid.Bool()).Draw(t, "leases")
		var beats Heartbeats
		for _, node := range rapid.Permutation(slices.Sorted(maps.Keys(leases))).Draw(t, "order") {
			beats = append(beats, Heartbeat{Node: node, Live: leases[node]})
		}
		beats = SortByName(beats)
		rest := beats
		for _, node := range slices.Sorted(slices.Values(rapid.SliceOf(name).Draw(t, "nodes"))) {
			wantLive, wantExists := leases[node]
			live, exists := rest.Advance(node)
			NewWithT(t).Expect([]bool{live, exists, beats.Live(node)}).To(Equal([]bool{wantLive, wantExists, wantLive}), node)
		}
	})
}

func TestALeaseFromTheFutureIsLiveOnlyWhileItIsRenewed(t *testing.T) {
	const year = 365 * 24 * time.Hour
	// Each read comes 30 seconds after the one before. An expiry is relative to the first read.
	for name, tc := range map[string]struct {
		expiries []time.Duration
		want     []bool
	}{
		"a right clock":           {[]time.Duration{40 * time.Second, 70 * time.Second, 70 * time.Second, 70 * time.Second}, []bool{true, true, true, false}},
		"a little ahead":          {[]time.Duration{4 * time.Minute, 4 * time.Minute}, []bool{true, true}},
		"never renewed":           {[]time.Duration{year, year, year}, []bool{false, false, false}},
		"renewed, and then dead":  {[]time.Duration{year, year + 1, year + 2, year + 2, year + 2}, []bool{false, true, true, true, false}},
		"one jump ahead":          {[]time.Duration{40 * time.Second, year, year, year}, []bool{true, true, true, false}},
		"time catches up with it": {[]time.Duration{390 * time.Second, 390 * time.Second, 390 * time.Second}, []bool{false, false, false}},
		"the clock is put right":  {[]time.Duration{year, 70 * time.Second}, []bool{false, true}},
	} {
		var (
			start = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
			beats Heartbeats
			got   []bool
		)
		for i, expiry := range tc.expiries {
			beats = Heartbeats{beats.Next("a", start.Add(expiry-40*time.Second), start.Add(expiry), start.Add(time.Duration(i)*30*time.Second))}
			got = append(got, beats.Live("a"))
		}
		NewWithT(t).Expect(got).To(Equal(tc.want), name)
	}
}

func TestALongLeaseIsNoSignOfAWrongClock(t *testing.T) {
	now := time.Unix(1e9, 0)
	NewWithT(t).Expect(Heartbeats{}.Next("a", now.Add(-time.Second), now.Add(240*time.Hour), now)).To(Equal(Heartbeat{Node: "a", Live: true}))
}
