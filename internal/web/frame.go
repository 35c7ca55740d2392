package web

import (
	"fmt"
	"html/template"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// silentAfter is several times the period in which a seed is asked something.
const silentAfter = 30 * time.Second

// frame is what surrounds every view: where it is, how current it is, and what it lacks.
type frame struct {
	Title string
	At    address
	// Section is the path of the view in the navigation that this page belongs to.
	Section string
	// Now is the time of the answers, and Saved is true if that is not the present.
	Now   time.Time
	Saved bool
	// Source says what is read, and Seeds are the names among which a form chooses.
	Source string
	Seeds  []string
	// Tally counts the chosen shoots.
	Tally  tally
	Alerts []alert
	Notes  query.Notes
	// File is set for a file.
	File *file

	origin query.Origin
	filter query.Filter
}

// file is what a page that stands alone carries with it.
type file struct {
	Style  template.CSS
	Policy string
	Made   time.Time
}

// alert says that a part of the page is missing or old.
type alert struct {
	Heading, Effect string
	Seeds           []query.SeedProblem
}

// frameAt returns a frame also with an error, for the page that shows it.
func (s *site) frameAt(u *url.URL) (f *frame, err error) {
	origin := s.mirror.Origin()
	f = &frame{At: address{Path: u.Path, values: u.Query()}, Now: origin.Now, Saved: origin.Saved, origin: origin}
	f.addNotes(s.Notes)
	switch {
	case origin.Saved:
		f.Source = "Saved objects"
	case origin.Scope == query.Garden:
		f.Source = "Garden"
	case origin.Scope == query.OneSeed:
		f.Source = strings.TrimSpace("Seed " + origin.Seeds[0].Name)
	default:
		f.Source = text.Count(len(origin.Seeds), "seed")
		f.Seeds = lo.Map(origin.Seeds, func(seed query.SeedState, _ int) string { return seed.Name })
	}
	if i := slices.Index(f.Seeds, f.At.Get("seed")); i >= 0 {
		// Another seed's trouble takes nothing away from this one's page.
		f.origin.Seeds = origin.Seeds[i : i+1]
	}
	f.alertToSeeds()
	f.filter, err = f.At.filter()
	return f, err
}

// shoots returns the chosen shoots, and counts them. A search that finds none gives an empty listing.
func (s *site) shoots(f *frame) (*query.Listing, error) {
	l, notes, err := s.mirror.Status(f.filter)
	if f.addNotes(notes); l == nil {
		return nil, err
	}
	f.Tally = tallyOf(l.Shoots)
	return l, nil
}

// countForTitle is for a view of the past. It spares sorting the shoots that are well, as long as any is not.
func (s *site) countForTitle(f *frame) {
	filter := f.filter
	for _, filter.Unhealthy = range []bool{true, false} {
		if l, _, _ := s.mirror.Status(filter); l != nil && len(l.Shoots) > 0 {
			f.Tally = tallyOf(l.Shoots)
			return
		}
	}
}

func (f *frame) alertToSeeds() {
	var unread, loading, doubtful []query.SeedProblem
	for i := range f.origin.Seeds {
		seed := &f.origin.Seeds[i]
		// Only the wall clock has gone on while a laptop slept.
		if !f.Saved && seed.Warning == "" && f.Now.Round(0).Sub(seed.ReadAt) > silentAfter {
			seed.Warning = "It last answered at " + present.Clock(seed.ReadAt, f.Now) + "."
		}
		switch {
		case seed.Problem != "":
			last := lo.Ternary(seed.ReadAt.IsZero(), "It has never answered.", "It last answered at "+present.Clock(seed.ReadAt, f.Now)+".")
			unread = append(unread, query.SeedProblem{Seed: seed.Name, Error: sentence(seed.Problem) + " " + last})
		case seed.Loading:
			loading = append(loading, query.SeedProblem{Seed: seed.Name, Error: "It has not answered yet."})
		case seed.Warning != "" && f.Saved:
			f.Notes = append(f.Notes, seed.Warning)
		case seed.Warning != "":
			doubtful = append(doubtful, query.SeedProblem{Seed: seed.Name, Error: seed.Warning})
		}
	}
	f.alert(unread, "unread", "What is shown from there is old, or missing.")
	f.alert(loading, "still loading", "Shoots are missing until then.")
	f.alert(doubtful, "in doubt", "The verdicts from there may be out of date.")
}

// alertToHistories is for the seeds that answer, but not with their histories.
func (f *frame) alertToHistories(gaps query.Gaps) {
	f.alert(lo.Reject(gaps.Unreachable, func(gap query.SeedProblem, _ int) bool {
		return slices.ContainsFunc(f.origin.Seeds, func(s query.SeedState) bool { return s.Name == gap.Seed && (s.Loading || s.Problem != "") })
	}), "partly unread", "The history from there is old, or missing.")
}

func (f *frame) alert(seeds []query.SeedProblem, state, effect string) {
	a := alert{Heading: fmt.Sprint(len(seeds), " seeds are ", state), Effect: effect, Seeds: seeds}
	switch {
	case len(seeds) == 0:
		return
	case f.origin.Scope == query.Garden:
		a.Heading = "The garden is " + state
	case len(seeds) == 1:
		a.Heading = lo.Ternary(seeds[0].Seed == "", "The seed", "Seed "+seeds[0].Seed) + " is " + state
	}
	f.Alerts = append(f.Alerts, a)
}

// addNotes leaves out what the page already says.
func (f *frame) addNotes(notes query.Notes) {
	for _, note := range notes {
		if !slices.Contains(f.Notes, note) && !slices.ContainsFunc(f.origin.Seeds, func(s query.SeedState) bool { return s.Warning == note }) {
			f.Notes = append(f.Notes, note)
		}
	}
}

// State is "well" only if all is known to be. It names the page's icon.
func (f *frame) State() string {
	switch {
	case f.Tally.Unwell() > 0:
		return "unwell"
	case len(f.Alerts) > 0 || f.Saved || f.Tally.Total() == 0:
		return "unknown"
	}
	return "well"
}
