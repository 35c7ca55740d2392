package shootcache

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/customcheck"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

type judgement = snapshot.Part[[]v1alpha1.Finding]

// The custom checks are polled in three groups. An owner's slow checks cannot make the operator's go stale, and the checks
// of the seed need neither the shoot nor our token for it.
func inSeed(c *customcheck.Check) bool { return c.Spec.Cluster == v1alpha1.CheckClusterSeed }
func operatorsInShoot(c *customcheck.Check) bool {
	return !inSeed(c) && c.Origin == v1alpha1.OriginOperator
}
func ownersInShoot(c *customcheck.Check) bool {
	return !inSeed(c) && c.Origin != v1alpha1.OriginOperator
}

// keepFindingsOf forgets the findings of all other checks. The caller holds the mutex.
func (s *Shoot) keepFindingsOf(checks []*customcheck.Check) {
	findings := map[string]*reading[[]v1alpha1.Finding]{}
	for _, check := range checks {
		findings[check.Key()] = cmp.Or(s.findings[check.Key()], &reading[[]v1alpha1.Finding]{})
	}
	s.findings = findings
}

func (s *Shoot) startChecks(ctx context.Context, wants shoot.Wants, inGroup func(*customcheck.Check) bool, early *trigger) {
	checks := slices.DeleteFunc(slices.Clone(wants.Checks), func(c *customcheck.Check) bool { return !inGroup(c) })
	if len(checks) > 0 {
		budget := newCheckBudget()
		go s.loop(ctx, "checks", early, func() (time.Duration, error) { return s.cache.Period, s.pollChecks(ctx, checks, budget) })
	}
}

// pollChecks runs the checks one after another, which bounds what one shoot can have in memory. It returns an error, which causes
// an early retry, only while our token or our rights may not have arrived yet. A check that can never be read must not make the
// others run more often.
func (s *Shoot) pollChecks(ctx context.Context, checks []*customcheck.Check, budget *checkBudget) error {
	var first error
	for _, check := range budget.inOrder(checks) {
		s.mutex.Lock()
		into := s.findings[check.Key()]
		s.mutex.Unlock()
		judge := func(ctx context.Context, c *shootclient.Connection) judgement {
			return budget.judge(check, time.Now(), func() (judgement, time.Duration) { return s.reader(c).Check(ctx, check) })
		}
		switch {
		case into == nil:
			// The check has just been removed from the configuration.
		case inSeed(check):
			began := time.Now()
			judged := attempt(ctx, s, listTimeout, func(ctx context.Context) judgement { return judge(ctx, nil) })
			s.update(func() bool { return ctx.Err() == nil && into.store("", began, judged, equal) })
		default:
			if err := read(ctx, s, into, "", listTimeout, equal, judge).Err; observe.Denied(err) && s.inAccessGrace() || errors.Is(err, errNoToken) {
				first = cmp.Or(first, err)
			}
		}
	}
	return first
}
