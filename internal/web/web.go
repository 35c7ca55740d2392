// Package web shows the answers of package query as HTML: as pages that keep themselves current, or as one file. It only
// formats, in the words of package present. It changes nothing, and a page costs a cluster no request.
package web

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

// Options are what the pages need from the command line.
type Options struct {
	// ParseSpan reads what --since and --until take. It returns nil for one that is empty.
	ParseSpan func(typedSince, typedUntil string) (since, until query.When, _ error)
	// Notes are shown on every page.
	Notes query.Notes
}

type site struct {
	mirror *query.Mirror
	Options
	renderings *renderings
}

// A view fills in the frame, and returns the page.
type view func(*frame) (page, error)

// New returns the handler of all pages. It answers only requests for a loopback address.
func New(mirror *query.Mirror, options Options) http.Handler {
	s, routes := &site{mirror: mirror, Options: options, renderings: newRenderings(time.Now)}, http.NewServeMux()
	for pattern, v := range map[string]view{
		"/{$}": s.landscape, pathCauses: s.causes, pathCause: s.cause, pathShoot: s.shoot, pathTimeline: s.timeline,
		pathAvailability: s.availability, pathWall: s.wall, "/": noPage,
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.renderings.get(r.URL.RequestURI(), func() rendering { return s.render(v, r) }).serve(w, r)
		})
	}
	for _, name := range []string{"style.css", "live.js", "well.svg", "unwell.svg", "unknown.svg"} {
		routes.HandleFunc("/assets/"+name, func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "assets/"+name) })
	}
	return guard(routes)
}

func (s *site) render(v view, r *http.Request) rendering {
	f, err := s.frameAt(r.URL)
	var p page
	if err == nil {
		p, err = v(f)
	}
	status := http.StatusOK
	if err != nil {
		status, p = problemPage(f, err)
	}
	body := &bytes.Buffer{}
	if err := p(body); err != nil {
		return rendering{status: http.StatusInternalServerError, contentType: "text/plain; charset=utf-8", body: []byte(err.Error())}
	}
	return newRendering(status, body.Bytes())
}

var errNoPage = errors.New("there is no page at this address")

func noPage(*frame) (page, error) { return nil, errNoPage }

// problem stands in for a view that cannot be shown. The page goes on asking, so the view appears once it can.
type problem struct {
	Message string
	// Reset leads to the view without its filters, if those may be at fault.
	Reset string
}

func problemPage(f *frame, err error) (int, page) {
	// A parameter has the name of its flag.
	status, p := http.StatusNotFound, problem{Message: sentence(strings.TrimPrefix(err.Error(), "--"))}
	switch {
	case errors.Is(err, query.ErrNoHistory):
		f.Title, status = "No history here", http.StatusOK
	case errors.Is(err, errNoPage), errors.Is(err, query.ErrNotFound):
		f.Title, p.Reset = "Not found", lo.Ternary(f.Section == pathNow, "", f.Section)
	default:
		f.Title, status, p.Reset = "This cannot be shown", http.StatusBadRequest, cmp.Or(f.Section, "/")
	}
	return status, newPage("problem", f, p)
}
