//go:build kubelet

package kubelet_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// watchFor is the least time for which a cause is watched. A fault that restarts a container is watched for two restarts too.
const watchFor = 30 * time.Second

// check strikes, and expects that the right cause comes, is the only one, and stays as it is. The scene's clean-ups mend the
// fault and expect the cause to go.
func (f fault) check(t *testing.T) {
	s := begin(t)
	f.strike(s)
	struck := time.Now()
	defer func() {
		s.save("during")
		t.Logf("It is mended at %s", time.Now().Format(clockTime))
	}()

	reason := strings.Fields(f.want)[0]
	first, published := -1, time.Time{}
	s.Eventually(func(g Gomega) {
		history := s.history()
		first = slices.IndexFunc(history, f.isNamedBy)
		g.Expect(first).NotTo(Equal(-1), "the cause is not %q, but %s", f.want, history[len(history)-1])
		var cause string
		cause, published = s.causeOnShoot()
		g.Expect(cause).To(Equal(reason))
	}).Should(Succeed())
	t.Logf("%s was on the Shoot %.1f s after the fault%s", f.want, time.Since(struck).Seconds(), s.sinceExit(f.restarts, struck))

	named, restarts := time.Now(), int32(0)
	if f.restarts != "" {
		restarts = s.restarts(f.restarts) + 2
	}
	done := func() bool {
		return time.Since(named) > watchFor && (f.restarts == "" || s.restarts(f.restarts) >= restarts)
	}
	onShoot := []string{reason}
	s.Eventually(func() bool {
		cause, judged := s.causeOnShoot()
		// gardenlet writes without a lock. A slow sync of its own may put back an older verdict, until the operator writes again.
		// A condition's times are whole seconds.
		if !judged.After(published) {
			return cause == reason && done()
		}
		onShoot = slices.Compact(append(onShoot, cause))
		return done()
	}).Should(BeTrue(), "%q was not restarted twice, or an old verdict stayed on the Shoot", f.restarts)

	since := s.history()[first:]
	for _, v := range since {
		s.Expect(v.names).To(Equal(since[0].names), "the cause changed at %s", v)
	}
	s.Expect(onShoot).To(Equal([]string{reason}), "the cause on the Shoot changed")
	// The words may change once, as when a first exit turns out to be a loop.
	s.Expect(len(since)).To(BeNumerically("<=", 2), "the cause's text keeps changing")
}

func (f fault) isNamedBy(v verdict) bool {
	return len(v.names) == 1 && (v.names[0] == f.want || strings.HasPrefix(v.names[0], f.want+" "))
}

// sinceExit says how long ago the workload's container last ended, if it has since that time. The kubelet drops parts of a second.
func (s *scene) sinceExit(workload string, since time.Time) string {
	if workload == "" {
		return ""
	}
	pods, err := s.podsOf(s.ctx, workload)
	s.Expect(err).NotTo(HaveOccurred())
	for _, pod := range pods {
		for _, container := range pod.Status.ContainerStatuses {
			end := cmp.Or(container.State.Terminated, container.LastTerminationState.Terminated)
			if end != nil && end.FinishedAt.After(since.Add(-time.Second)) {
				return fmt.Sprintf(", and at most %.1f s after the last exit of %s, which had %d restarts",
					time.Since(end.FinishedAt.Time).Seconds(), workload, container.RestartCount)
			}
		}
	}
	return ""
}
