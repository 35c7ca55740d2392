package web

import (
	"fmt"
	"strings"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// choice is one of a few links, of which one leads to this page.
type choice struct {
	Text, To string
	Chosen   bool
}

// maxSearched is how many shoots a part of a name may stand for in a view of the past.
const maxSearched = 50

// pastFilter lets a search find the same shoots as in the present, since a question about the past takes only whole names.
func (s *site) pastFilter(f *frame) (query.Filter, error) {
	filter := query.Filter{Texts: f.filter.Texts, Labels: f.filter.Labels, Seeds: f.filter.Seeds}
	if !f.At.Has("q") || strings.HasSuffix(f.At.Get("q"), "/") {
		return filter, nil
	}
	l, _, _ := s.mirror.Status(filter)
	if l == nil || len(l.Shoots) == 0 {
		// A history may have been saved without its ShootHealth.
		return filter, nil
	}
	found := lo.Uniq(lo.Map(l.Shoots, func(shoot *query.Shoot, _ int) string { return shoot.Namespace }))
	if lo.SomeBy(found, func(namespace string) bool { return summary.ShortName(namespace) == summary.ShortName(filter.Texts[0]) }) {
		return filter, nil
	}
	if filter.Texts = found; len(found) > maxSearched {
		return filter, fmt.Errorf("%d shoots match %q; type more of the name, or choose by project, labels or seed", len(found), f.At.Get("q"))
	}
	return filter, nil
}
