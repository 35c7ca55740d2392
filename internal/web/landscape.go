package web

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// groupsShown is how many causes, and how many kinds of risk, come before a link to the rest.
const groupsShown = 7

// landscapeView is the chosen shoots now.
type landscapeView struct {
	Verdict verdict
	Causes  groupList
	Risks   groupList
	// Unchecked counts the shoots whose risks are not known.
	Unchecked int
	InGarden  bool
	Seeds     []seedTile
	Shoots    shootTable
	// Empty stands in for a table without rows.
	Empty string
}

func (s *site) landscape(f *frame) (page, error) {
	f.Title, f.Section = lo.Ternary(f.At.Has("seed"), "Seed "+f.At.Get("seed"), "Now"), pathNow
	l, err := s.shoots(f)
	if err != nil {
		return nil, err
	}
	shown, err := withHealth(l.Shoots, f.At.Get("health"))
	if err != nil {
		return nil, err
	}
	v := landscapeView{
		Causes: causeList(f, l, groupsShown), Risks: riskList(f, l, groupsShown), Shoots: newShootTable(f, l, shown),
		InGarden: l.Scope == query.Garden, Unchecked: lo.CountBy(l.Shoots, func(s *query.Shoot) bool { return !s.Summary.RisksChecked() }),
	}
	if v.Verdict = f.Tally.verdict(f.Alerts); l.Scope != query.OneSeed && !f.At.Has("seed") {
		v.Seeds = seedTiles(f, l.Shoots)
	}
	if len(l.Shoots) == 0 {
		v.Empty = lo.Ternary(len(f.Alerts) > 0 && !f.At.Narrowed(), "Shoots appear here as soon as they can be read.", l.WhyEmpty(false))
	}
	return newPage("landscape", f, v), nil
}

// withHealth narrows the table of shoots, and nothing above it.
func withHealth(shoots []*query.Shoot, health string) ([]*query.Shoot, error) {
	tests := map[string]func(*query.Shoot) bool{
		"":        func(*query.Shoot) bool { return true },
		"unwell":  func(s *query.Shoot) bool { return !s.Health.Well() },
		"at-risk": func(s *query.Shoot) bool { return s.Summary.AtRisk() },
	}
	for h := range summary.Hibernated + 1 {
		tests[strings.ToLower(h.String())] = func(s *query.Shoot) bool { return s.Health == h }
	}
	wanted, known := tests[strings.ToLower(health)]
	if !known {
		return nil, fmt.Errorf("the health must be one of %s", strings.Join(slices.Sorted(slices.Values(lo.Compact(lo.Keys(tests)))), ", "))
	}
	return lo.Filter(shoots, func(s *query.Shoot, _ int) bool { return wanted(s) }), nil
}

// shootTable is one page of shoots.
type shootTable struct {
	Rows               []shootRow
	Pager              pager
	HasSeeds, HasNodes bool
}

type shootRow struct {
	present.Row
	To, SeedTo string
}

func newShootTable(f *frame, l *query.Listing, shoots []*query.Shoot) shootTable {
	t := shootTable{HasSeeds: l.Scope != query.OneSeed, HasNodes: l.Scope != query.Garden}
	options := present.RowOptions{InGarden: l.Scope == query.Garden, RisksFirst: f.At.Get("health") == "at-risk"}
	shoots, t.Pager = paged(f.At, shoots, rowsPerPage)
	for _, shoot := range shoots {
		t.Rows = append(t.Rows, shootRow{
			Row: present.RowOf(shoot, l.Now, options), To: f.At.Shoot(shoot.Seed, shoot.Namespace),
			SeedTo: lo.Ternary(shoot.Seed == "", "", f.At.Fresh(pathNow, "seed", shoot.Seed)),
		})
	}
	return t
}
