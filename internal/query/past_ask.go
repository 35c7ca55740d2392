package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// seedReading is what is known of one seed's histories as a whole.
type seedReading struct {
	name string
	// stored is the Lease's content, and covered reaches up to now.
	stored, covered history.Coverage
	uncovered, err  error
	// listed counts the shoots before any was chosen.
	listed int
	named  patterns
}

// shootAnswer is a question's answer for one shoot.
type shootAnswer[T any] struct {
	shootCopy
	answer T
}

// pastAnswers is a question's answer for each chosen shoot, in the order of their namespaces.
type pastAnswers[T any] struct {
	shoots []*shootAnswer[T]
	seeds  []*seedReading
	Gaps
}

// askPast puts a question to each chosen history. ask is called for many seeds at the same time. A seed among many that cannot
// be read is no error, but a gap.
func askPast[T any](ctx context.Context, p past, n need, notes *Notes, ask func(*shootPast, *seedReading) T) (all pastAnswers[T], _ error) {
	type seedAnswer struct {
		*seedReading
		shoots []*shootAnswer[T]
		// unlabelled are the shoots that a selector cannot judge.
		unlabelled []string
	}
	if err := p.filter.checkLabelsInSeeds(); err != nil {
		return all, err
	}
	names := lo.Map(p.seeds, func(seed pastSeed, _ int) string { return seed.name })
	var unlabelled []string
	for a := range askEach(names, lo.Ternary(p.scope == ManySeeds, p.slow, nil), func(i int) seedAnswer {
		a := seedAnswer{seedReading: &seedReading{name: names[i]}}
		err := p.read(ctx, p.seeds[i], a.seedReading, n, func(stored *shootPast) {
			if p.filter.hasLabels(stored.Status.Shoot) {
				a.shoots = append(a.shoots, &shootAnswer[T]{copyOfHistory(stored.ShootHistory, a.name, lo.Earliest(a.covered.LastRenewal(), p.now)), ask(stored, a.seedReading)})
			} else if stored.Status.Shoot == nil {
				a.unlabelled = append(a.unlabelled, stored.Namespace)
			}
		})
		a.err = cmp.Or(err, p.seeds[i].unread)
		return a
	}) {
		all.shoots, all.seeds = append(all.shoots, a.shoots...), append(all.seeds, a.seedReading)
		unlabelled = append(unlabelled, a.unlabelled...)
	}
	slices.SortFunc(all.seeds, func(a, b *seedReading) int { return strings.Compare(a.name, b.name) })
	slices.SortFunc(all.shoots, func(a, b *shootAnswer[T]) int {
		if a.namespace == b.namespace {
			return strings.Compare(a.seed, b.seed)
		}
		return strings.Compare(a.namespace, b.namespace)
	})
	var moved []string
	all.shoots = once(all.shoots, func(a *shootAnswer[T]) shootCopy { return a.shootCopy }, likelySame, func(kept, old shootCopy) {
		moved = append(moved, fmt.Sprintf("%s in %s, not in %s", summary.ShortName(kept.namespace), kept.seed, old.seed))
	})
	if len(moved) > 0 {
		notes.Addf("A shoot with a history in two seeds has migrated, and counts once: %s.", text.Enumerate(moved, "; "))
	}
	noteUnlabelled(unlabelled, notes)

	listed, named := 0, patterns{}
	for _, seed := range all.seeds {
		switch {
		case seed.err != nil && p.scope == OneSeed && !p.mirrored, seed.err != nil && ctx.Err() != nil:
			return all, seed.err
		case seed.err != nil:
			all.Unreachable = withProblem(all.Unreachable, seed.name, seed.err.Error())
		case seed.uncovered != nil && seed.listed > 0:
			notes.Addf("%sIt is not known when the extension ran, so some time counts as unobserved: %v",
				aboutSeed(p.scope, seed.name), seed.uncovered)
		}
		listed += seed.listed
		named.merge(seed.named)
	}
	switch {
	case len(all.Unreachable) > 0:
		// What was not found may be there.
	case listed == 0:
		return all, errNoHistoryYet
	case named.unmatched(listed) != nil:
		return all, named.unmatched(listed)
	case len(all.shoots) == 0:
		return all, notFound(fmt.Sprintf("no shoot matches, out of %d", listed))
	}
	return all, named.ambiguous()
}

// read visits the histories of one seed that the filter's texts choose.
func (p past) read(ctx context.Context, seed pastSeed, r *seedReading, n need, visit func(*shootPast)) error {
	from, err := seed.open()
	if err != nil {
		return err
	}
	var age time.Duration
	r.stored, age, r.uncovered = from.coverage(ctx)
	r.covered = r.stored.At(p.now, age)
	if p.only != "" || len(p.filter.Texts) == 0 {
		return from.each(ctx, p.only, n, func(stored *shootPast) {
			r.listed++
			visit(stored)
		})
	}
	namespaces, lookup, err := from.namespaces(ctx)
	if err != nil {
		return err
	}
	r.listed, r.named = len(namespaces), p.filter.spelled(namespaces, lookup)
	chosen := r.named.all()
	if chosen.Len() > fewShoots {
		return from.each(ctx, "", n, func(stored *shootPast) {
			if chosen.Has(stored.Namespace) {
				visit(stored)
			}
		})
	}
	for _, namespace := range slices.Sorted(maps.Keys(chosen)) {
		if err := from.each(ctx, namespace, n, visit); err != nil {
			return err
		}
	}
	return nil
}

// fewShoots is how many histories are read one by one sooner than a whole seed's.
const fewShoots = 10

func aboutSeed(scope Scope, name string) string {
	return lo.Ternary(scope == ManySeeds, "Seed "+name+": ", "")
}
