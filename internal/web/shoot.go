package web

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// A shoot's page looks this far back, and lists so many events.
const (
	recently     = 7 * 24 * time.Hour
	recentEvents = 8
)

type shootView struct {
	Name, Seed, SeedTo string
	Health             []present.Span
	Caveats            []string
	Causes             []block
	Conditions         block
	Sections           []block
	// These are nil in a file, and where no history is kept.
	Timeline     *timelineView
	Availability *availabilityView
}

// block is a branch as a page shows it.
type block struct {
	present.Branch
	Blocks []block
	// Cluster is where its command runs.
	Cluster string
}

// blocks needs the shoot only for branches that have commands.
func blocks(branches []present.Branch, d *query.Description) []block {
	return lo.Map(branches, func(branch present.Branch, _ int) block {
		b := block{Branch: branch, Blocks: blocks(branch.Children, d)}
		if b.Command == "" {
			return b
		}
		cluster := cmp.Or(b.RunIn, lo.Ternary(d.InGarden, v1alpha1.InGarden, v1alpha1.InSeed))
		if b.Cluster = "the " + strings.ToLower(string(cluster)); cluster == v1alpha1.InSeed && d.Seed != "" {
			b.Cluster = "seed " + d.Seed
		}
		return b
	})
}

func newShootView(f *frame, d *query.Description) shootView {
	f.Title = d.Name
	s := present.Shoot{Description: d}
	v := shootView{
		Name: d.Name, Seed: d.Seed, SeedTo: f.At.Fresh(pathNow, "seed", d.Seed), Health: present.HealthLine(d.Summary),
		Caveats: slices.Concat(s.Caveats(), present.OwnersAvailability(d.Availability)),
		Causes:  blocks(s.Causes(), d), Conditions: blocks([]present.Branch{s.Conditions()}, d)[0],
	}
	sections := []present.Branch{s.Risks(), s.Mutes(), s.Remediation()}
	if f.File == nil {
		sections = append(sections, s.RepairTree())
	} else {
		sections = append(sections, s.AllRepairs(), present.Outages(d.Outages, d.Now))
	}
	v.Sections = blocks(slices.DeleteFunc(sections, func(b present.Branch) bool { return len(b.Children)+len(b.Notes) == 0 }), d)
	return v
}

func (s *site) shoot(f *frame) (page, error) {
	if f.Section = pathNow; !f.At.Has("shoot") {
		return nil, errNoPage
	}
	d, notes, err := s.mirror.Describe(f.At.Get("seed"), f.At.Get("shoot"))
	if f.addNotes(notes); err != nil {
		return nil, err
	}
	v := newShootView(f, d)
	f.Tally[d.Health]++
	if err := s.addPast(f, &v); err != nil && !errors.Is(err, query.ErrNoHistory) {
		f.Notes.Addf("The history is not shown: %v", err)
	}
	return newPage("shoot", f, v), nil
}

func (s *site) addPast(f *frame, v *shootView) error {
	filter := query.Filter{Texts: []string{f.At.Get("shoot")}}
	since := func(now time.Time) time.Time { return now.Add(-recently) }
	t, notes, err := s.mirror.History(query.HistoryQuestion{Filter: filter, Since: since})
	if f.addNotes(notes); err != nil {
		return err
	}
	f.alertToHistories(t.Gaps)
	v.Timeline = new(newTimelineView(f.At, t, recentEvents))
	a, notes, err := s.mirror.Availability(query.AvailabilityQuestion{Filter: filter})
	if f.addNotes(notes); err == nil {
		v.Availability = new(newAvailabilityView(f.At, a))
	}
	return err
}

func titleFor(view, namespace string) string {
	return lo.Ternary(namespace == "", view, view+" of "+summary.ShortName(namespace))
}
