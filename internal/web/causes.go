package web

import (
	"slices"
	"sort"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// groupList is causes or risks, those with the most shoots first.
type groupList struct {
	Rows []groupRow
	// More counts those that are left out.
	More  int
	Pager pager
}

type groupRow struct {
	Shoots                           int
	Reason, Object, Place, Since, To string
}

// newGroupList has the first few groups or, without a limit, a page of them.
func newGroupList(f *frame, groups []summary.CauseGroup, limit int, link func(summary.CauseGroup) string) (list groupList) {
	if limit == 0 {
		groups, list.Pager = paged(f.At, groups, rowsPerPage)
	} else if len(groups) > limit {
		groups, list.More = groups[:limit], len(groups)-limit
	}
	for _, g := range groups {
		row := groupRow{Shoots: len(g.Shoots), Reason: g.Reason, Object: present.GroupObject(g), Place: present.GroupPlace(g), To: link(g)}
		if g.Since != nil {
			row.Since = present.Clock(g.Since.Time, f.Now)
		}
		list.Rows = append(list.Rows, row)
	}
	return list
}

// causeList leads from a cause to its shoots, or straight to the only one.
func causeList(f *frame, l *query.Listing, limit int) groupList {
	return newGroupList(f, l.ByCause().Groups, limit, func(g summary.CauseGroup) string {
		if len(g.Shoots) > 1 {
			return f.At.To(pathCause, "cause", g.Reason, "root", g.Root, "in", g.Seed)
		}
		shoot := shootsOf(l, g)[0]
		return f.At.Shoot(shoot.Seed, shoot.Namespace)
	})
}

// riskList leaves out what is not checked, of which one stale seed would fill it.
func riskList(f *frame, l *query.Listing, limit int) groupList {
	var shoots []summary.Shoot
	for _, shoot := range l.Shoots {
		if shoot.Summary.RiskCount() > 0 {
			shoots = append(shoots, shoot.Summary)
		}
	}
	groups := slices.DeleteFunc(summary.GroupByRisk(shoots), func(g summary.CauseGroup) bool { return g.Unchecked })
	return newGroupList(f, groups, limit, func(g summary.CauseGroup) string {
		return f.At.To(pathNow, "reason", g.Reason, "health", "at-risk") + "#list"
	})
}

// shootsOf looks at the causes too, since a group has only names, and a migrating shoot is in two seeds.
func shootsOf(l *query.Listing, g summary.CauseGroup) []*query.Shoot {
	names := lo.Keyify(g.Shoots)
	// The shoots are worst first, and those that are well have no cause.
	unwell := l.Shoots[:sort.Search(len(l.Shoots), func(i int) bool { return l.Shoots[i].Health.Well() })]
	return lo.Filter(unwell, func(s *query.Shoot, _ int) bool {
		return (g.Seed == "" || g.Seed == s.Seed) && slices.ContainsFunc(s.Summary.Causes, isCause(g)) &&
			lo.HasKey(names, summary.ShortName(s.Namespace))
	})
}

func isCause(g summary.CauseGroup) func(v1alpha1.Cause) bool {
	return func(c v1alpha1.Cause) bool { return summary.SharedCauseOf(c) == g.SharedCause }
}

// causes is all causes, or all risks.
func (s *site) causes(f *frame) (page, error) {
	f.Title, f.Section = lo.Ternary(f.At.Has("risks"), "Risks", "Causes"), pathNow
	l, err := s.shoots(f)
	if err != nil {
		return nil, err
	}
	list := lo.Ternary(f.At.Has("risks"), riskList, causeList)(f, l, 0)
	return newPage("causes", f, list), nil
}

// causeView is one cause. Without shoots, it has gone.
type causeView struct {
	groupRow
	// Example is the cause in the worst of its shoots.
	Example   []block
	ExampleIn shootRow
	Table     shootTable
}

func (s *site) cause(f *frame) (page, error) {
	wanted := summary.CauseGroup{SharedCause: summary.SharedCause{Reason: f.At.Get("cause"), Root: f.At.Get("root")}, Seed: f.At.Get("in")}
	if f.Title, f.Section = wanted.Reason, pathNow; wanted.Reason == "" {
		return nil, errNoPage
	}
	l, err := s.shoots(f)
	if err != nil {
		return nil, err
	}
	for _, g := range l.ByCause().Groups {
		if g.SharedCause == wanted.SharedCause && (wanted.Seed == "" || g.Seed == wanted.Seed) {
			if wanted.Shoots = append(wanted.Shoots, g.Shoots...); wanted.Since == nil || g.Since.Before(wanted.Since) {
				wanted.Since = g.Since
			}
		}
	}
	shoots := shootsOf(l, wanted)
	v := causeView{
		groupRow: newGroupList(f, []summary.CauseGroup{wanted}, 1, func(summary.CauseGroup) string { return "" }).Rows[0],
		Table:    newShootTable(f, l, shoots),
	}
	if len(shoots) > 0 {
		d := shoots[0].Description(l.Now)
		d.InGarden = l.Scope == query.Garden
		if i := slices.IndexFunc(d.Status.Causes, isCause(wanted)); i >= 0 {
			v.Example, v.ExampleIn = blocks(present.Shoot{Description: d}.Causes()[i:i+1], d), newShootTable(f, l, shoots[:1]).Rows[0]
		}
	}
	return newPage("cause", f, v), nil
}
