package snapshot

import (
	"maps"
	"slices"
	"testing"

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
