package shootcache

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestACAThatTheKubeconfigDropsIsTrustedForAWhile(t *testing.T) {
	g, now, seen := NewWithT(t), time.Now(), &trust{}
	after := func(wait time.Duration, inKubeconfig string, inPods ...string) []string {
		now = now.Add(wait)
		return strings.Fields(seen.authorities(inKubeconfig, inPods, now))
	}
	g.Expect(after(0, "old")).To(ConsistOf("old"))
	g.Expect(after(time.Minute, "new")).To(ConsistOf("old", "new"))
	g.Expect(after(formerCAGrace-time.Second, "new")).To(ConsistOf("old", "new"))
	g.Expect(after(time.Second, "new", "old", "old")).To(ConsistOf("old", "new"), "an API server still has it")
	g.Expect(after(time.Minute, "new")).To(ConsistOf("new"))
}
