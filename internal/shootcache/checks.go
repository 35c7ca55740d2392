package shootcache

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

type judgement = snapshot.Part[[]v1alpha1.Finding]

// startChecks polls the checks of one origin, so that an owner's slow checks cannot make the operator's go stale.
func (s *Shoot) startChecks(ctx context.Context, wants source.Wants, origin v1alpha1.Origin, early *trigger) {
	checks := slices.DeleteFunc(slices.Clone(wants.Checks), func(c *customcheck.Check) bool { return c.Origin != origin })
	if len(checks) > 0 {
		budget := newCheckBudget()
		go s.loop(ctx, "checks", early, func() (time.Duration, error) { return s.cache.Period, s.pollChecks(ctx, checks, budget) })
	}
}

// pollChecks runs the checks one after another, which bounds what one shoot can have in memory.
func (s *Shoot) pollChecks(ctx context.Context, checks []*customcheck.Check, budget *checkBudget) error {
	var first error
	for _, check := range budget.inOrder(checks) {
		s.mutex.Lock()
		into := s.findings[check.Key()]
		s.mutex.Unlock()
		if into == nil {
			return nil
		}
		judged := read(ctx, s, into, "", listTimeout, equal, func(ctx context.Context, c *source.Connection) judgement {
			return budget.judge(check, time.Now(), func() (judgement, time.Duration) { return s.reader(c).Check(ctx, check) })
		})
		// One check that can never be read must not make the others run more often.
		if source.Denied(judged.Err) && s.inAccessGrace() || errors.Is(judged.Err, errNoToken) {
			first = cmp.Or(first, judged.Err)
		}
	}
	return first
}
