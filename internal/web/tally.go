package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// tally counts shoots by their health.
type tally [summary.Hibernated + 1]int

func tallyOf(shoots []*query.Shoot) (t tally) {
	for _, shoot := range shoots {
		t[shoot.Health]++
	}
	return t
}

// Total counts them all.
func (t tally) Total() int { return lo.Sum(t[:]) }

// Unwell counts those that need attention.
func (t tally) Unwell() int { return lo.Sum(t[:summary.Healthy]) }

// segment is one health's part of a bar, whose length is 1.
type segment struct {
	Health   string
	Count    int
	X, Width float64
}

// Segments has the healths that occur, the worst first. Each gets some length first, so that one shoot of thousands shows.
func (t tally) Segments() (segments []segment) {
	const least = 0.008
	x, rest := 0.0, 1-least*float64(len(lo.Compact(t[:])))
	for health, count := range t {
		if count > 0 {
			width := least + rest*float64(count)/float64(t.Total())
			segments, x = append(segments, segment{summary.Health(health).String(), count, x, width}), x+width
		}
	}
	return segments
}

// verdict is a page's headline. Its mark is a class of the style sheet.
type verdict struct{ Mark, Text string }

// verdict is "healthy" only if nothing is missing or in doubt.
func (t tally) verdict(alerts []alert) verdict {
	switch shoots := text.Count(t.Total(), "shoot"); {
	case t.Unwell() > 0:
		return verdict{t.worst(), fmt.Sprint(t.Unwell(), " of ", shoots, lo.Ternary(t.Unwell() == 1, " needs", " need"), " attention")}
	case len(alerts) > 0 && t.Total() > 0:
		return verdict{"unknown", "Nothing is wrong as far as is known"}
	case len(alerts) > 0:
		return verdict{"unknown", "Nothing is known yet"}
	case t.Total() == 0:
		return verdict{"unknown", "No shoots"}
	case t.Total() == 1:
		return verdict{t.worst(), "The one shoot is well"}
	default:
		return verdict{t.worst(), "All " + shoots + " are well"}
	}
}

func (t tally) worst() string { return strings.ToLower(t.Segments()[0].Health) }

// seedTile is a seed and its chosen shoots.
type seedTile struct {
	Name string
	verdict
	tally
}

// Grave reports whether more is wrong than a large seed has on any day.
func (t seedTile) Grave() bool {
	return t.Mark == "unknown" || t.Unwell() > 0 && t.Unwell()*20 >= t.Total()
}

// seedTiles has the seeds of the shoots and those that may have more, by name, so that each keeps its place.
func seedTiles(f *frame, shoots []*query.Shoot) []seedTile {
	bySeed := lo.GroupBy(shoots, func(s *query.Shoot) string { return s.Seed })
	doubts := map[string]string{}
	for _, seed := range f.origin.Seeds {
		doubt := cmp.Or(lo.Ternary(seed.Problem != "", "Unread", ""), lo.Ternary(seed.Loading, "Loading", ""))
		doubts[seed.Name] = cmp.Or(doubt, lo.Ternary(seed.Warning != "", "In doubt", ""))
		if f.origin.Scope != query.Garden && bySeed[seed.Name] == nil && (doubt != "" || !f.At.Narrowed()) {
			bySeed[seed.Name] = nil
		}
	}
	tiles := lo.MapToSlice(bySeed, func(name string, shoots []*query.Shoot) seedTile {
		tile, doubt := seedTile{Name: name, tally: tallyOf(shoots)}, doubts[name]
		if f.origin.Scope == query.Garden {
			doubt = doubts[f.origin.Seeds[0].Name]
		}
		switch {
		case doubt != "":
			tile.verdict = verdict{"unknown", doubt}
		case tile.Total() == 0:
			tile.verdict = verdict{"hibernated", "No shoots"}
		case tile.Unwell() > 0:
			tile.verdict = verdict{tile.worst(), fmt.Sprint(tile.Unwell(), " of ", tile.Total(), " unwell")}
		default:
			tile.verdict = verdict{tile.worst(), fmt.Sprint(tile.Total(), " well")}
		}
		return tile
	})
	slices.SortFunc(tiles, func(a, b seedTile) int { return strings.Compare(a.Name, b.Name) })
	return tiles
}
