package web

import (
	"cmp"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

var (
	hostile = query.Source{Saved: []string{"testdata/hostile.yaml"}}
	example = query.Source{Saved: []string{"../../example/history.yaml"}}
	noon    = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)
)

func handlerOf(t *testing.T, source query.Source) http.Handler {
	mirror, notes, err := source.Mirror(t.Context())
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return New(mirror, Options{Notes: notes, ParseSpan: func(typedSince, typedUntil string) (since, until query.When, _ error) {
		since, sinceErr := parseTime(typedSince)
		until, untilErr := parseTime(typedUntil)
		return since, until, cmp.Or(sinceErr, untilErr)
	}})
}

// parseTime knows only what the pages' own links have.
func parseTime(typed string) (query.When, error) {
	if day, err := time.Parse(time.DateOnly, typed); typed == "" || err == nil {
		return lo.Ternary[query.When](typed == "", nil, func(time.Time) time.Time { return day }), nil
	}
	length, err := time.ParseDuration(strings.Replace(typed, "d", "h", 1))
	if strings.HasSuffix(typed, "d") {
		length *= 24
	}
	return func(now time.Time) time.Time { return now.Add(-length) }, err
}

// manyShoots are 120 of two projects. The first three have one cause, and every tenth has a label.
func manyShoots(t *testing.T) query.Source {
	saved := &strings.Builder{}
	for i := range 120 {
		health := v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Name: "shoot", Namespace: fmt.Sprintf("shoot--p%d--s%03d", i%2, i)}}
		health.SetGroupVersionKind(query.HealthKind)
		health.Status.Conditions = []gardencorev1beta1.Condition{{Type: "ControlPlaneHealthy", Status: "True", LastUpdateTime: metav1.NewTime(noon)}}
		if health.Status.Shoot = (&v1alpha1.ShootIdentity{}); i%10 == 0 {
			health.Status.Shoot.Labels = map[string]string{"tier": "gold"}
		}
		if i < 3 {
			health.Status.Conditions[0].Status, health.Status.Causes = "False", []v1alpha1.Cause{{Reason: "NodeDown", Root: "node-7", Next: "kubectl get nodes"}}
		}
		NewWithT(t).Expect(json.NewEncoder(saved).Encode(health)).To(Succeed())
	}
	return query.Source{Saved: []string{"-"}, Stdin: strings.NewReader(saved.String())}
}

func get(h http.Handler, address string, headers ...string) *httptest.ResponseRecorder {
	request, answer := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:7420"+address, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	h.ServeHTTP(answer, request)
	return answer
}

var (
	tags  = regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`)
	links = regexp.MustCompile(`(?:href|src)="(/[^"]*)`)
)

func wordsOf(page string) string {
	return strings.Join(strings.Fields(html.UnescapeString(tags.ReplaceAllString(page, " "))), " ")
}

func TestWhatEachAddressShows(t *testing.T) {
	now, past := handlerOf(t, manyShoots(t)), handlerOf(t, example)
	for _, c := range []struct {
		handler http.Handler
		address string
		status  int
		words   string
	}{
		{now, "/", 200, `^\(3\) Now .* Not live .* 3 of 120 shoots need attention 3 unhealthy 117 healthy .* NodeDown node-7 .* 1–50 of 120 Next`},
		{now, "/?page=3", 200, `p1/s119 .*101–120 of 120 Previous`},
		{now, "/?page=99999999999999999999", 200, `101–120 of 120`},
		{now, "/?health=unhealthy", 200, `3 of 120 .* Risks p0/s000 [^/]+ p0/s002 [^/]+ p1/s001 [^/]+$`},
		{now, "/?project=p1", 200, `^\(1\) .* 1 of 60 shoots needs`},
		{now, "/?project=p1&q=s00", 200, `1 of 5 shoots needs`},
		{now, "/?labels=tier%3Dgold", 200, `1 of 12 shoots needs`},
		{now, "/?reason=nodedown", 200, `3 of 3 shoots need`},
		{now, "/?q=nothing", 200, `No shoot matches, out of 120`},
		{now, "/?labels=%3D%3D%3D", 400, `The labels must be a selector .* Start again`},
		{now, "/?health=poorly", 400, `must be one of at-risk, degraded,`},
		{now, "/cause?cause=NodeDown&root=node-7", 200, `3 shoots .* Run in the seed kubectl get nodes .* p1/s001`},
		{now, "/cause?cause=NodeDown&root=node-8", 200, `No shoot is known to have this cause now`},
		{now, "/shoot?shoot=shoot--p0--s004", 200, `p0/s004 Healthy`},
		{now, "/shoot?shoot=shoot--p0--gone", 404, `There is no shoot p0/gone`},
		{now, "/wall?project=p0", 200, `2 of 60 shoots need attention Not live.* Only project p0`},
		{now, "/timeline", 200, `No history here`},
		{now, "/nowhere", 404, `There is no page at this address`},
		{now, "/assets/", 404, `There is no page`},
		{past, "/timeline", 200, `outages in 2 shoots .* Monday, 2 March 2026 .* NodeDown seed-node-7 .* 01:05 Unobserved 6m`},
		{past, "/timeline?q=web&only=repair", 200, `^Timeline of demo/web .* 05:45 Repair 4m general-3 Succeeded replaceMachine$`},
		{past, "/timeline?since=2026-02-24&until=2026-02-25", 200, `1 outage in 1 shoot .* PodsRejected coredns`},
		{past, "/timeline?since=2026-02-03&until=2026-02-04", 200, `No outage is on record`},
		{past, "/timeline?since=soon", 400, `invalid duration "soon"`},
		{past, "/availability?month=2026-02&slo=99.9", 200, `API server [\d.]+% available, .* Objective 99.9%: \d missed`},
		{past, "/availability?slo=0.999", 400, `for three nines write 99.9`},
		{past, "/availability?month=2027-01", 400, `2027-01 has not begun`},
		{past, "/availability?month=May", 400, `written as 2026-02`},
	} {
		t.Run(c.address, func(t *testing.T) {
			g, answer := NewWithT(t), get(c.handler, c.address)
			g.Expect(wordsOf(answer.Body.String())).To(MatchRegexp(c.words))
			g.Expect(answer.Code).To(Equal(c.status))
		})
	}
}

func TestEveryLinkLeadsToAPageOnWhichTextIsText(t *testing.T) {
	g, h := NewWithT(t), handlerOf(t, hostile)
	seen, queue := map[string]bool{"/": true}, []string{"/"}
	for ; len(queue) > 0 && len(seen) < 400; queue = queue[1:] {
		answer := get(h, queue[0])
		g.Expect(answer.Code).To(Equal(http.StatusOK), "%s: %s", queue[0], wordsOf(answer.Body.String()))
		if strings.HasPrefix(queue[0], "/assets/") {
			continue
		}
		g.Expect(answer.Body.String()).NotTo(MatchRegexp(`<img|<script>|ZgotmplZ| style=|[\x{202e}\x1b\x00]`), queue[0])
		for _, link := range links.FindAllStringSubmatch(answer.Body.String(), -1) {
			if address, _, _ := strings.Cut(html.UnescapeString(link[1]), "#"); !seen[address] {
				seen[address], queue = true, append(queue, address)
			}
		}
	}
	g.Expect(seen).To(And(HaveKey(HavePrefix("/cause?")), HaveKey(HavePrefix("/shoot?")), HaveKey(HavePrefix("/timeline?"))))
}

func TestOnlyThisMachinesOwnPagesMayRead(t *testing.T) {
	h := handlerOf(t, hostile)
	for name, c := range map[string]struct {
		method, host, site, destination string
		status                          int
	}{
		"the printed address":        {"GET", "127.0.0.1:7420", "none", "document", 200},
		"a tunnel's port":            {"GET", "LOCALHOST:8080", "same-origin", "empty", 200},
		"IPv6":                       {"HEAD", "[::1]:7420", "", "", 200},
		"a link from elsewhere":      {"GET", "localhost", "cross-site", "document", 200},
		"a rebound name":             {"GET", "rebound.example:7420", "same-origin", "empty", 421},
		"a name that begins alike":   {"GET", "127.0.0.1.example", "", "", 421},
		"a name that ends alike":     {"GET", "notlocalhost:7420", "", "", 421},
		"no name":                    {"GET", "", "", "", 421},
		"a frame":                    {"GET", "localhost", "cross-site", "iframe", 403},
		"a script on another port":   {"GET", "localhost", "same-site", "empty", 403},
		"a request that would write": {"POST", "localhost", "same-origin", "document", 405},
	} {
		t.Run(name, func(t *testing.T) {
			g, request, answer := NewWithT(t), httptest.NewRequest(c.method, "/", nil), httptest.NewRecorder()
			request.Host, request.Header = c.host, http.Header{"Sec-Fetch-Site": {c.site}, "Sec-Fetch-Dest": {c.destination}}
			h.ServeHTTP(answer, request)
			g.Expect(answer.Code).To(Equal(c.status))
			g.Expect(strings.Contains(answer.Body.String(), "demo/web")).To(Equal(c.status == 200))
			g.Expect(answer.Header().Get("Content-Security-Policy")).To(And(HavePrefix("default-src 'none'"), Not(ContainSubstring("unsafe"))))
			g.Expect(answer.Header().Get("Cache-Control")).To(Equal("no-store"))
		})
	}
}

func TestAPageThatHasNotChangedIsNotSentAgain(t *testing.T) {
	g, h := NewWithT(t), handlerOf(t, hostile)
	etag := get(h, "/").Header().Get("ETag")
	g.Expect(get(handlerOf(t, hostile), "/", "If-None-Match", etag)).To(HaveHTTPStatus(http.StatusNotModified))
	g.Expect(get(h, "/wall", "If-None-Match", etag)).To(HaveHTTPStatus(http.StatusOK))
}

func TestTabsShareARenderingForASecond(t *testing.T) {
	g, now := NewWithT(t), noon
	shared, rendered := newRenderings(func() time.Time { return now }), atomic.Int32{}
	openTabs := func(address string) int32 {
		var tabs sync.WaitGroup
		for range 20 {
			tabs.Go(func() { shared.get(address, func() rendering { return rendering{status: int(rendered.Add(1))} }) })
		}
		tabs.Wait()
		return rendered.Load()
	}
	g.Expect([]int32{openTabs("/"), openTabs("/"), openTabs("/wall")}).To(Equal([]int32{1, 1, 2}))
	now = now.Add(sharedFor)
	g.Expect(openTabs("/")).To(BeEquivalentTo(3))
	g.Expect(shared.recent).To(HaveLen(1))
}

func TestOnlyWhatIsKnownToBeWellIsGreen(t *testing.T) {
	for name, c := range map[string]struct {
		seed        query.SeedState
		mark, alert string
	}{
		"current":       {query.SeedState{ReadAt: noon}, "healthy", ""},
		"loading":       {query.SeedState{Loading: true}, "unknown", "Seed a is still loading"},
		"unread":        {query.SeedState{Problem: "it refuses", ReadAt: noon}, "unknown", "Seed a is unread"},
		"stale":         {query.SeedState{Warning: "No heartbeat.", ReadAt: noon}, "unknown", "Seed a is in doubt"},
		"after a sleep": {query.SeedState{ReadAt: noon.Add(-time.Hour)}, "unknown", "Seed a is in doubt"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			c.seed.Name = "a"
			f := &frame{Now: noon, origin: query.Origin{Scope: query.ManySeeds, Seeds: []query.SeedState{c.seed}}}
			f.alertToSeeds()
			shoots := []*query.Shoot{{Seed: "a", Health: summary.Healthy}}
			g.Expect([]string{tallyOf(shoots).verdict(f.Alerts).Mark, seedTiles(f, shoots)[0].Mark}).To(HaveEach(c.mark))
			g.Expect(lo.FirstOrEmpty(f.Alerts).Heading).To(Equal(c.alert))
		})
	}
}
