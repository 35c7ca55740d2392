package web

import (
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	pathNow          = "/"
	pathCauses       = "/causes"
	pathCause        = "/cause"
	pathShoot        = "/shoot"
	pathTimeline     = "/timeline"
	pathAvailability = "/availability"
	pathWall         = "/wall"
)

// choosers are the parameters that choose shoots. They are kept from one view to the next.
var choosers = []string{"q", "project", "labels", "seed", "reason"}

// address is where a page is, with its filters. A file has the zero address, which leads nowhere: its links are all empty.
type address struct {
	Path   string
	values url.Values
}

// Get returns a parameter.
func (a address) Get(name string) string { return strings.TrimSpace(a.values.Get(name)) }

// Has reports whether any of the parameters is given.
func (a address) Has(names ...string) bool {
	return lo.SomeBy(names, func(name string) bool { return a.Get(name) != "" })
}

// Narrowed reports whether only some shoots are chosen.
func (a address) Narrowed() bool { return a.Has(choosers...) }

// Choice says in words which shoots are chosen.
func (a address) Choice() string {
	return strings.Join(lo.FilterMap(choosers, func(name string, _ int) (string, bool) {
		return lo.Ternary(name == "q", "shoot", name) + " " + a.Get(name), a.Has(name)
	}), ", ")
}

// With is this view's first page, with some parameters changed. They come as pairs of a name and a value, which may be empty.
func (a address) With(pairs ...string) string {
	return a.link(a.Path, lo.OmitByKeys(a.values, []string{"page"}), pairs)
}

// To is another view of the same shoots.
func (a address) To(path string, pairs ...string) string {
	return a.link(path, lo.PickByKeys(a.values, choosers), pairs)
}

// Fresh is a view with no other parameters than these.
func (a address) Fresh(path string, pairs ...string) string { return a.link(path, url.Values{}, pairs) }

// Shoot is a shoot's page.
func (a address) Shoot(seed, namespace string) string {
	return a.Fresh(pathShoot, "shoot", namespace, "seed", seed)
}

func (a address) link(path string, values url.Values, pairs []string) string {
	if a.Path == "" {
		return ""
	}
	for i := 0; i < len(pairs); i += 2 {
		values.Set(pairs[i], pairs[i+1])
	}
	maps.DeleteFunc(values, func(name string, _ []string) bool { return values.Get(name) == "" })
	return (&url.URL{Path: path, RawQuery: values.Encode()}).String()
}

func (a address) filter() (query.Filter, error) {
	f := query.Filter{Reason: a.Get("reason")}
	switch search, project := a.Get("q"), strings.TrimSuffix(a.Get("project"), "/"); {
	case project != "":
		f.Texts = []string{project + "/" + strings.TrimPrefix(summary.ShortName(search), project+"/")}
	case search != "":
		f.Texts = []string{search}
	}
	if seed := a.Get("seed"); seed != "" {
		f.Seeds = []string{seed}
	}
	if typed := a.Get("labels"); typed != "" {
		selector, err := labels.Parse(typed)
		if err != nil {
			return f, fmt.Errorf("the labels must be a selector such as tier=gold,region!=eu: %w", err)
		}
		f.Labels = selector
	}
	return f, nil
}

const rowsPerPage = 50

// pager leads to the rows before and after those that are shown.
type pager struct {
	First, Last, Total int
	Previous, Next     string
}

// paged returns the rows of the page, or of the last one if there have become too few. A file has all rows.
func paged[T any](a address, rows []T, perPage int) ([]T, pager) {
	if a.Path == "" || len(rows) <= perPage {
		return rows, pager{}
	}
	number, _ := strconv.Atoi(a.Get("page"))
	number = lo.Clamp(number, 1, (len(rows)+perPage-1)/perPage)
	p := pager{First: (number-1)*perPage + 1, Last: min(number*perPage, len(rows)), Total: len(rows)}
	if number > 1 {
		p.Previous = a.With("page", strconv.Itoa(number-1)) + "#list"
	}
	if p.Last < p.Total {
		p.Next = a.With("page", strconv.Itoa(number+1)) + "#list"
	}
	return rows[p.First-1 : p.Last], p
}
