package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// ErrNoHistory is in the error for a source that has no history at all.
var ErrNoHistory = errors.New("there is no ShootHistory")

// noHistory is ErrNoHistory in other words.
type noHistory string

func (e noHistory) Error() string { return string(e) }
func (noHistory) Unwrap() error   { return ErrNoHistory }

const (
	errGardenHasNoHistory noHistory = "this is a garden, and histories are kept in the seeds; " +
		"an owner sees the last outages and the availability with shootcare describe --shoot-kubeconfig"
	errNoHistorySaved noHistory = "the saved objects have no ShootHistory; save them with kubectl get shoothistories -A -o yaml"
	errNoHistoryYet   noHistory = "there is no ShootHistory; check that a Shoot enables " + v1alpha1.ExtensionType
)

// past is the histories of one or many seeds, ready to be read as of one time.
type past struct {
	scope Scope
	now   time.Time
	// filter chooses the shoots. If only is set, that has been done.
	filter Filter
	only   string
	seeds  []pastSeed
	slow   func(seeds []string)
	// savedLater is true for saved objects that are judged at a time before they were saved.
	savedLater bool
	// mirrored is true for a Mirror, whose only seed may be a gap too.
	mirrored bool
}

// pastSeed is a seed whose histories have not been asked for yet.
type pastSeed struct {
	name string
	open func() (historyReader, error)
	// unread is why a Mirror has only what it last read.
	unread error
}

// historyReader reads one seed's histories: from the seed, from saved objects or from a Mirror.
type historyReader interface {
	// coverage returns the Lease's content, and how long ago that was read. With an error it returns what could be read.
	coverage(ctx context.Context) (_ history.Coverage, age time.Duration, _ error)
	// namespaces returns those that have a history, and a way to look their Shoots up.
	namespaces(ctx context.Context) ([]string, shootLookup, error)
	// each visits the history in the namespace, or all. With an error it may have visited some.
	each(ctx context.Context, namespace string, n need, visit func(*shootPast)) error
}

// shootPast is a history, or the part of it that was needed.
type shootPast struct {
	*v1alpha1.ShootHistory
	// A Mirror has worked these out for all of the time.
	entries   []history.Entry
	waveParts []history.WavePart
	prepared  bool
}

// namesOne reports whether the question is about a single shoot.
func (p past) namesOne() bool { return p.only != "" || p.filter.namesOne() }

// openPast makes no request for many seeds. Saved objects are read as of the Lease's last renewal.
func (s Source) openPast(ctx context.Context, filter Filter, notes *Notes) (past, error) {
	p := past{now: time.Now(), filter: filter.within(s.Namespace), slow: s.Slow}
	many, err := s.manySeeds(ctx, filter, notes)
	if err != nil {
		return p, err
	}
	// For one shoot of one seed, FindNamespace sees whether the two agree.
	for _, name := range lo.Ternary(s.Namespace != "" && (many != nil || !filter.namesOne()), filter.Texts, nil) {
		if namesShoot(s.Namespace) || strings.Contains(summary.ShortName(name), "/") {
			return p, fmt.Errorf("%q needs no -n %s; give only one", name, s.Namespace)
		}
	}
	for _, seed := range many {
		p.scope = ManySeeds
		p.seeds = append(p.seeds, pastSeed{name: seed.name, open: func() (historyReader, error) { return seed.open() }})
		if s.readsSaved() {
			saved, _ := seed.open()
			p.now, p.savedLater = saved.now, p.savedLater || s.savedLater(ctx, saved)
		}
	}
	if many == nil {
		from, err := s.openHistories(ctx, notes)
		if err != nil {
			return p, err
		} else if err := cmp.Or(filter.checkSeeds([]string{from.contextName}), checkOneLease(ctx, from)); err != nil {
			return p, err
		}
		// Rights in the one shoot's namespace are enough.
		if p.filter.namesOne() {
			if p.only, err = s.FindNamespace(ctx, from.Reader, historyKind, cmp.Or(filter.Texts...)); err != nil {
				return p, err
			}
		}
		p.now, p.savedLater = from.now, s.savedLater(ctx, from)
		p.seeds = []pastSeed{{name: from.contextName, open: func() (historyReader, error) { return from, nil }}}
	}
	p.now = p.now.UTC().Truncate(time.Second)
	return p, nil
}

func (s Source) savedLater(ctx context.Context, from origin) bool {
	if s.Now == nil {
		return false
	}
	coverage, _ := readCoverage(ctx, from)
	return from.now.Before(coverage.LastRenewal())
}
