package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// A Mirror lists and watches the seeds, the garden or the saved objects once, and answers from memory. So however many ask it,
// the clusters get the same requests. It may be used by several goroutines, none of which may change an answer's shoots.
type Mirror struct {
	scope Scope
	// savedAt is when saved objects are judged, and zero for live clusters.
	savedAt time.Time
	// withPast is true if it keeps the histories and repairs too.
	withPast bool
	// changed is called after the shoots in those namespaces have changed, or with none after the seed's state has. The caller
	// holds the mutex. It may be nil.
	changed func(seed *mirroredSeed, namespaces ...string)

	mutex sync.RWMutex
	// seeds are in the order of their names. A garden is one.
	seeds []*mirroredSeed
}

// Origin says what a Mirror follows, and how well.
type Origin struct {
	Scope Scope
	Saved bool
	// Now is the present, or the time at which saved objects are judged.
	Now   time.Time
	Seeds []SeedState
}

// SeedState says whether what a Mirror has of a seed, or of the garden, is current.
type SeedState struct {
	Name string
	// Loading is true until its first answer or failure.
	Loading bool
	// Problem says why it is unread.
	Problem string
	// ReadAt is when it last answered.
	ReadAt time.Time
	// Warning is set if it answers, but its verdicts may be out of date.
	Warning string
}

var errLoading = errors.New("it has not answered yet")

// mirroredSeed is guarded by the Mirror's mutex.
type mirroredSeed struct {
	name string
	// unread is nil while the seed answers, and errLoading at first.
	unread error
	readAt time.Time
	// The rest stays as it was last read.
	beat  heartbeat
	named patterns
	notes Notes
	// shoots are by namespace, as they may be shown. A seed has them as they are stored too.
	shoots map[string]*Shoot
	stored map[string]*v1alpha1.ShootHealth
	keptPast
}

// Mirror follows the source until ctx ends. It fails if the source is one cluster that cannot be read. For many seeds it returns
// before they have answered.
func (s Source) Mirror(ctx context.Context) (*Mirror, Notes, error) {
	m, notes := &Mirror{withPast: true}, Notes{}
	err := s.follow(ctx, m, Filter{}, &notes)
	return m, notes, err
}

func (m *Mirror) now() time.Time { return cmp.Or(m.savedAt, time.Now()) }

// Origin returns the state of each seed.
func (m *Mirror) Origin() Origin {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	return Origin{Scope: m.scope, Saved: !m.savedAt.IsZero(), Now: m.now(), Seeds: lo.Map(m.seeds, func(seed *mirroredSeed, _ int) SeedState {
		state := SeedState{Name: seed.name, Loading: errors.Is(seed.unread, errLoading), ReadAt: seed.readAt}
		if seed.unread == nil {
			state.Warning = seed.warning()
		} else if !state.Loading {
			state.Problem = seed.unread.Error()
		}
		return state
	})}
}

func (s *mirroredSeed) warning() string { return lo.Ternary(len(s.shoots) > 0, s.beat.warning(), "") }

// chosenSeeds returns those that the filter chooses. The seeds of a garden, or of one saved list, are known only by its shoots.
func (m *Mirror) chosenSeeds(filter Filter) []*mirroredSeed {
	return lo.Filter(m.seeds, func(seed *mirroredSeed, _ int) bool { return m.scope != ManySeeds || filter.onSeed(seed.name) })
}

// Status is Source.Status. The shoots of an unread seed are Unknown, and keep their last causes.
func (m *Mirror) Status(filter Filter) (*Listing, Notes, error) {
	m.mutex.RLock()
	l, notes := m.listing(filter)
	m.mutex.RUnlock()
	err := l.finish(&notes)
	return l, notes, err
}

// listing needs the mutex. Its result is not sorted.
func (m *Mirror) listing(filter Filter) (l *Listing, notes Notes) {
	l = newListing(filter)
	l.Scope, l.Now = m.scope, m.now()
	var shoots []*Shoot
	for _, seed := range m.chosenSeeds(filter) {
		shoots, notes = slices.AppendSeq(shoots, maps.Values(seed.shoots)), append(notes, seed.notes...)
		if seed.unread != nil {
			l.Unreachable = withProblem(l.Unreachable, seed.name, seed.unread.Error())
		} else if seed.warning() != "" {
			l.Unchecked = withProblem(l.Unchecked, seed.name, seed.beat.unchecked)
		}
		if m.scope == OneSeed {
			l.onlySeed = seed.name
		}
	}
	if m.scope == ManySeeds {
		shoots = once(shoots, copyOfHealth, surelySame, nil)
	} else if m.scope == Garden && filter.AtRisk && !slices.Contains(notes, gardenRisksNote) {
		notes.Addf("%s", gardenRisksNote)
	}
	l.named = filter.search(shoots, noLookup)
	for _, seed := range m.seeds {
		l.named.merge(seed.named)
	}
	l.add(shoots...)
	return l, notes
}

// shootsIn returns each shoot that has the namespace. It needs the mutex.
func (m *Mirror) shootsIn(namespace string) []*Shoot {
	copies := lo.FilterMap(m.seeds, func(seed *mirroredSeed, _ int) (*Shoot, bool) {
		return seed.shoots[namespace], seed.shoots[namespace] != nil
	})
	return once(copies, copyOfHealth, surelySame, nil)
}

// Describe is Source.Describe for the shoot with that control-plane namespace. If the seed does not have it, another may: an
// address outlasts a migration.
func (m *Mirror) Describe(seed, namespace string) (_ *Description, notes Notes, _ error) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	shoots := m.shootsIn(namespace)
	if len(shoots) == 0 {
		return nil, nil, notFound(fmt.Sprintf("there is no shoot %s", summary.ShortName(namespace)))
	}
	shoot := lo.FindOrElse(shoots, shoots[0], func(s *Shoot) bool { return s.Seed == seed })
	from, _ := lo.Find(m.seeds, func(s *mirroredSeed) bool { return s.shoots[namespace] == shoot })
	d := shoot.Description(m.now())
	if m.scope == Garden {
		d.InGarden, d.Pauses = true, d.Status.Pauses
		d.addAdvice()
		notes.Addf("A garden does not show nodes and repairs.")
		return d, append(notes, from.notes...), nil
	}
	d.Repairs = slices.SortedFunc(maps.Values(from.repairs[namespace]), func(a, b v1alpha1.NodeRemediation) int {
		return strings.Compare(a.Name, b.Name)
	})
	if from.repairsUnread != nil {
		notes.Addf("Repairs are not shown: %v", from.repairsUnread)
	}
	if kept := from.histories[namespace]; kept != nil {
		d.addPast(kept.whole())
	} else if from.historiesUnread != nil && !errors.Is(from.historiesUnread, ErrNoHistory) {
		notes.Addf("Outages are not shown: %v", from.historiesUnread)
	}
	return d, notes, nil
}

// History is Source.History. An unread seed is a gap, and its shoots have what was last read.
func (m *Mirror) History(q HistoryQuestion) (t Timeline, notes Notes, err error) {
	p, err := m.past(q.Filter)
	if err == nil {
		t, err = p.history(context.Background(), q, &notes)
	}
	return t, notes, err
}

// Availability is Source.Availability. For many shoots it has only the API server's.
func (m *Mirror) Availability(q AvailabilityQuestion) (a Availability, notes Notes, err error) {
	p, err := m.past(q.Filter)
	if err == nil {
		a, err = p.availability(context.Background(), q, need{sums: true, brief: !p.namesOne()}, &notes)
	}
	return a, notes, err
}

func (m *Mirror) past(filter Filter) (past, error) {
	m.mutex.RLock()
	defer m.mutex.RUnlock()
	p := past{scope: m.scope, now: m.now().UTC().Truncate(time.Second), filter: filter, mirrored: true}
	if m.scope == Garden {
		return p, errGardenHasNoHistory
	}
	for _, seed := range m.chosenSeeds(filter) {
		if errors.Is(seed.historiesUnread, ErrNoHistory) {
			return p, seed.historiesUnread
		}
		reader := keptHistories{histories: maps.Clone(seed.histories), covered: seed.covered, uncovered: seed.uncovered}
		if seed.unread == nil && m.savedAt.IsZero() {
			reader.age = max(p.now.Sub(seed.readAt), 0) + time.Second
		} else if !m.savedAt.IsZero() {
			p.now = cmp.Or(seed.pastSavedAt, p.now).UTC().Truncate(time.Second)
		}
		p.seeds = append(p.seeds, pastSeed{
			name: seed.name, open: func() (historyReader, error) { return reader, nil }, unread: cmp.Or(seed.unread, seed.historiesUnread),
		})
	}
	if len(p.seeds) == 0 {
		return p, notFound("no seed matches " + strings.Join(filter.Seeds, " or "))
	}
	return p, nil
}

// allTime is every time that a history can have.
var allTime = history.Span{From: time.Unix(0, 0), To: time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)}
