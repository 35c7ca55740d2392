package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// healthPageSize keeps an answer small even if every shoot lists all the findings that it may.
const healthPageSize = 50

// sortingWait is how long the first seed's shoots wait for those of the others, to be sorted with them.
const sortingWait = 2 * time.Second

// Status lists the shoots of a seed, of many seeds or of a garden. A seed among many that cannot be read is no error, but one of
// the listing's Gaps. If one of the filter's texts names no shoot, Status returns the listing as well as an error.
//
// While it waits for slow seeds, part is given what has come so far, which is then left out of later parts and of the answer. Its
// error ends Status. It may be nil.
func (s Source) Status(ctx context.Context, filter Filter, part func(*Listing, Notes) error) (_ *Listing, notes Notes, err error) {
	l := newListing(filter)
	seeds, err := s.manySeeds(ctx, filter, &notes)
	if seeds != nil {
		err = s.listSeeds(ctx, seeds, l, part, &notes)
	} else if err == nil {
		err = s.listOne(ctx, l, &notes)
	}
	if err != nil {
		return nil, notes, err
	}
	err = l.finish(&notes)
	return l, notes, err
}

// listSeeds reads the seeds at the same time, until each has answered or timed out.
func (s Source) listSeeds(ctx context.Context, seeds []namedSeed, l *Listing, part func(*Listing, Notes) error, notes *Notes) error {
	type seedAnswer struct {
		seedStatus
		name string
		now  time.Time
		err  error
	}
	answers := askEach(namesOf(seeds), s.Slow, func(i int) seedAnswer {
		from, err := seeds[i].open()
		a := seedAnswer{name: seeds[i].name, now: from.now, err: err}
		if err == nil {
			a.seedStatus, a.err = s.oneOfManySeeds(ctx, from, l.filter)
		}
		return a
	})
	var (
		arrived []*Shoot
		partDue <-chan time.Time
		allRead = true
		shown   = map[types.UID]bool{}
	)
	addArrived := func() {
		for _, shoot := range once(arrived, copyOfHealth, surelySame, nil) {
			if !shown[shoot.UID] {
				shown[shoot.UID] = shoot.UID != ""
				l.add(shoot)
			}
		}
		arrived = nil
	}
	for l.Scope = ManySeeds; ; {
		select {
		case a, more := <-answers:
			if !more {
				addArrived()
				return lo.Ternary(allRead, l.checkNamespace(s.Namespace), nil)
			}
			if l.Now = lo.Ternary(s.readsSaved(), a.now, time.Now()); a.err != nil {
				l.Unreachable, allRead = withProblem(l.Unreachable, a.name, a.err.Error()), false
			} else if warning := a.beat.warning(); warning != "" && len(a.shoots) > 0 {
				notes.Addf("Seed %s: %s", a.name, warning)
				l.Unchecked = withProblem(l.Unchecked, a.name, a.beat.unchecked)
			}
			l.named.merge(a.named)
			if arrived = append(arrived, a.shoots...); partDue == nil && part != nil {
				partDue = time.After(sortingWait)
			}
		case <-partDue:
			addArrived()
			sortWorstFirst(l.Shoots)
			if err := part(new(*l), *notes); err != nil {
				return err
			}
			l.Shoots, l.Gaps, *notes, partDue = []*Shoot{}, Gaps{}, nil, nil
		}
	}
}

// listOne lists one seed, or a garden.
func (s Source) listOne(ctx context.Context, l *Listing, notes *Notes) error {
	from, err := s.openHealths(ctx, notes)
	if l.Now = from.now; err != nil {
		return err
	} else if from.isGarden() {
		return s.listGarden(ctx, from.live, l, notes)
	}
	seed, err := s.onlySeed(ctx, from, l.filter)
	l.ResourceVersion, l.onlySeed, l.named = seed.version, from.contextName, seed.named
	if l.add(seed.shoots...); l.read > 0 {
		seed.beat.note(from, notes)
		l.Unchecked = withProblem(nil, "", seed.beat.unchecked)
	}
	return err
}

// seedStatus is a seed's shoots, as its heartbeat lets them be shown.
type seedStatus struct {
	// namespace is empty if all were listed. A watch starts at version.
	namespace, version string
	// shoots are the stored verdicts, as the heartbeat qualifies them.
	stored []*v1alpha1.ShootHealth
	shoots []*Shoot
	beat   heartbeat
	// chosen reports whether -n names the namespace in one of many seeds. It is true for all without -n.
	chosen func(namespace string) bool
	// named is what a filter's texts name among the shoots, once they have been searched for.
	named patterns
}

// oneOfManySeeds reads the shoots that Namespace names in the seed, which may be none, or else all.
func (s Source) oneOfManySeeds(ctx context.Context, from origin, filter Filter) (seedStatus, error) {
	seed, err := readSeedStatus(ctx, from, "")
	if err != nil {
		return seed, from.live.Advise(err)
	}
	if s.Namespace != "" {
		within := Filter{}.within(s.Namespace)
		found := within.spelled(namespacesOf(seed.shoots), shootsIn(ctx, from)).all()
		// A shoot that comes later is known by its namespace alone.
		seed.chosen = func(id string) bool { return found.Has(id) || within.spelled([]string{id}, noLookup).all().Has(id) }
		seed.shoots = slices.DeleteFunc(seed.shoots, func(shoot *Shoot) bool { return !seed.chosen(shoot.Namespace) })
	}
	seed.named = filter.search(seed.shoots, shootsIn(ctx, from))
	return seed, nil
}

// onlySeed reads the one shoot that Namespace names, or else as many as the user may.
func (s Source) onlySeed(ctx context.Context, from origin, filter Filter) (seed seedStatus, err error) {
	if s.Namespace != "" {
		if s.Namespace, err = s.FindNamespace(ctx, from.Reader, HealthKind, ""); err != nil {
			return seed, err
		}
	}
	seed, err = readSeedStatus(ctx, from, s.Namespace)
	if apierrors.IsForbidden(err) && s.Namespace == "" && len(filter.Texts) == 1 && !s.AllNamespaces {
		// Rights in the one shoot's namespace are enough, as they are for Describe.
		if namespace, notFound := s.FindNamespace(ctx, from.Reader, HealthKind, filter.Texts[0]); notFound == nil {
			seed, err = readSeedStatus(ctx, from, namespace)
		}
	}
	if err == nil && seed.namespace != "" && len(seed.shoots) == 0 {
		return seed, fmt.Errorf("there is no ShootHealth in namespace %s", seed.namespace)
	}
	seed.named = filter.search(seed.shoots, shootsIn(ctx, from))
	if err == nil {
		err = filter.checkSeeds(append(seedsOf(seed.shoots), from.contextName))
	}
	return seed, from.live.Advise(err)
}

func everyShoot(string) bool { return true }

func seedsOf(shoots []*Shoot) []string {
	return lo.Uniq(lo.Map(shoots, func(shoot *Shoot, _ int) string { return shoot.Seed }))
}

func readSeedStatus(ctx context.Context, from origin, namespace string) (seedStatus, error) {
	var stored []*v1alpha1.ShootHealth
	version, err := observe.EachItem(ctx, from, &v1alpha1.ShootHealthList{}, healthPageSize, func(h *v1alpha1.ShootHealth) error {
		h.ManagedFields, stored = nil, append(stored, h)
		return nil
	}, client.InNamespace(namespace))
	if err != nil {
		return seedStatus{namespace: namespace}, fmt.Errorf("listing ShootHealths: %w", err)
	}
	beat := readHeartbeat(ctx, from)
	shoots := lo.Map(stored, func(health *v1alpha1.ShootHealth, _ int) *Shoot { return beat.qualify(*health, from.contextName) })
	return seedStatus{namespace: namespace, version: version, beat: beat, stored: stored, shoots: shoots, chosen: everyShoot}, nil
}
