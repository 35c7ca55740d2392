package notify

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// failFor fails the messages about the shoot "typo" with the error.
func (r *rig) failFor(failure *channel.Error) {
	r.answerWith(func(_ context.Context, m notify.Message) error {
		return lo.Ternary[error](m.Changes[0].Shoot.Name == "typo", failure, nil)
	})
}

func TestOneOwnersMailKeepsNoOtherWaiting(t *testing.T) {
	withRig(t, func(r *rig) {
		r.failFor(&channel.Error{OfOneShoot: true})
		r.report("typo", "False")
		r.report("typo", "True")
		r.report("other", "False")
		r.Expect(r.deliveredAfter(0)).To(HaveExactElements(ContainSubstring("p/other")))
		r.Expect(lo.Map(r.callsAfter(10*time.Minute), func(c call, _ int) time.Duration { return c.at })).
			To(Equal([]time.Duration{0, 0, time.Minute, 3 * time.Minute, 7 * time.Minute}))

		r.answerWith(nil)
		r.Expect(r.deliveredAfter(maxDeferral)).To(HaveExactElements(ContainSubstring("p/other"), ContainSubstring("is False"), ContainSubstring("recovered")))
		r.Expect(count(outcomeFailed) + count(outcomeDropped)).To(BeZero())
	})
}

func TestAnOwnersMailIsGivenUp(t *testing.T) {
	for after, failure := range map[time.Duration]*channel.Error{
		0: {OfOneShoot: true, Rejected: true}, maxDeferredAge: {OfOneShoot: true},
	} {
		withRig(t, func(r *rig) {
			r.failFor(failure)
			r.report("typo", "False")
			calls := r.callsAfter(24 * time.Hour)
			r.Expect(calls[len(calls)-1].at).To(Equal(after))
			r.Expect(count(outcomeDropped)).To(BeEquivalentTo(1))
			pending, _ := r.sender.store.pending("ops")
			r.Expect(pending).To(BeEmpty())
		})
	}
}
