package web

import (
	"cmp"
	"slices"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// A wall does not scroll, so it has room for this many.
const (
	causesOnWall = 6
	seedsOnWall  = 48
)

type wallView struct {
	Verdict verdict
	// InDoubt takes all green from the wall.
	InDoubt   bool
	Causes    groupList
	Risks     groupList
	Seeds     []seedTile
	MoreSeeds int
}

func (s *site) wall(f *frame) (page, error) {
	f.Title, f.Section = "Wall", pathWall
	l, err := s.shoots(f)
	if err != nil {
		return nil, err
	}
	v := wallView{Causes: causeList(f, l, causesOnWall), Risks: riskList(f, l, causesOnWall)}
	if v.Verdict = f.Tally.verdict(f.Alerts); f.Saved && f.Tally.Unwell() == 0 {
		v.Verdict.Mark = "unknown"
	}
	v.InDoubt = f.Saved || len(f.Alerts) > 0 || f.Tally[summary.Unknown] > 0
	if l.Scope != query.OneSeed {
		v.Seeds = seedTiles(f, l.Shoots)
	}
	if len(v.Seeds) > seedsOnWall {
		rank := func(t seedTile) int { return t.Unwell() + lo.Ternary(t.Mark == "unknown", len(l.Shoots)+1, 0) }
		slices.SortStableFunc(v.Seeds, func(a, b seedTile) int { return cmp.Compare(rank(b), rank(a)) })
		v.Seeds, v.MoreSeeds = v.Seeds[:seedsOnWall-1], len(v.Seeds)-seedsOnWall+1
	}
	return newPage("wall", f, v), nil
}
