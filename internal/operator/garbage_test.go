package operator

import (
	"runtime"
	"runtime/debug"
	"testing"

	. "github.com/onsi/gomega"
)

func TestTheMemoryLimitFollowsAHeapThatOutgrowsIt(t *testing.T) {
	g := NewWithT(t)
	limit := func() int64 {
		runtime.GC()
		return debug.SetMemoryLimit(-1)
	}
	paceCollector()
	g.Expect(limit()).To(BeEquivalentTo(memoryGoal))
	caches := make([]byte, 2*memoryGoal)
	g.Eventually(limit, "1m").Should(BeNumerically(">=", 3*memoryGoal))
	runtime.KeepAlive(caches)
	g.Eventually(limit, "1m").Should(BeEquivalentTo(memoryGoal))
}
