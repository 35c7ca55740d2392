package history

import (
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
)

// note does what the care controller does for a shoot with that version of Gardener.
func (r *rig) note(version string) []string {
	s, err := r.recorder.cached.Collect(r.ctx, fixture.Namespace, seed.ForConditions)
	r.Expect(err).NotTo(HaveOccurred())
	s.Shoot = s.Shoot.DeepCopy()
	s.Shoot.Status.Gardener.Version = version
	return steps(r.recorder.NoteState(fixture.Namespace, new(change.Observer).Observe(s, nil), r.clock.Now()))
}

func (r *rig) recorded() []string {
	return steps(r.stored[v1alpha1.ShootHealthName].(*v1alpha1.ShootHistory).Status.Changes)
}

func steps(changes []v1alpha1.Change) []string {
	return lo.Map(changes, func(c v1alpha1.Change, _ int) string {
		return c.From + ">" + c.To + lo.Ternary(c.FoundLate, " late", "")
	})
}

func TestAChangeIsKnownBeforeItIsWrittenAndIsRecordedOnce(t *testing.T) {
	r := newRig(t)
	r.Expect(r.note("v1")).To(BeEmpty())
	r.Expect(r.recorder.lease.backlogs.starts()).To(BeEmpty(), "no time is in doubt because a state waits")
	r.run(1, true)
	r.Expect(r.requests).To(Equal(2), "the baseline goes with the first write")
	r.Expect(r.note("v1")).To(BeEmpty())
	r.run(3, true)
	r.Expect(r.requests).To(Equal(2))

	r.writeErr, r.onlyAnswerLost = errUnavailable, true
	r.Expect(r.note("v2")).To(Equal([]string{"v1>v2"}))
	r.run(2, true)
	r.Expect(r.note("v3")).To(Equal([]string{"v1>v2", "v2>v3"}))
	r.writeErr = nil
	r.run(1, true)
	r.Expect(r.recorded()).To(Equal([]string{"v1>v2", "v2>v3"}))

	r.restart()
	r.readErr = errUnavailable
	for _, version := range []string{"v4", "v4", "v5"} {
		r.Expect(r.note(version)).To(BeEmpty(), "the history has not been read")
		r.run(1, true)
	}
	r.readErr = nil
	r.run(1, true)
	r.Expect(r.recorded()).To(Equal([]string{"v1>v2", "v2>v3", "v3>v4 late", "v4>v5"}))
	r.Expect(r.note("v5")).To(Equal(r.recorded()))
}

func TestAChangeThatACrashKeptFromTheHistoryIsFoundAgain(t *testing.T) {
	r := newRig(t)
	r.note("v1")
	r.run(1, true)
	r.writeErr = errUnavailable
	r.note("v2")
	r.run(1, true)
	r.restart()
	r.writeErr = nil
	r.note("v2")
	r.run(1, true)
	r.Expect(r.recorded()).To(Equal([]string{"v1>v2 late"}))
}
