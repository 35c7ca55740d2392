package operator

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestGarbageGetsWhatTheCachesLeave(t *testing.T) {
	for live, want := range map[uint64]int{0: 100, heapGoal / 2: 100, heapGoal * 2 / 3: 50, heapGoal: 20, 10 * heapGoal: 20} {
		NewWithT(t).Expect(gcPercent(live)).To(Equal(want), "with %d MiB", live>>20)
	}
}
