//go:build browser

package browser_test

import (
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/seeds"
)

func (g *test) mockSeeds(options seeds.Options) (*seeds.Landscape, []string) {
	mocks, err := seeds.Start(options)
	g.Expect(err).NotTo(HaveOccurred())
	g.t.Cleanup(mocks.Stop)
	return mocks, []string{"--kubeconfig", mocks.Kubeconfig, "--context", "seed-*"}
}

func TestEveryViewOfALargeLandscape(t *testing.T) {
	g := begin(t)
	mocks, flags := g.mockSeeds(seeds.Options{Seeds: 40, Shoots: 36})
	_, address := g.serve(flags...)
	b := g.open(address + "/availability?slo=99.9")
	b.shows("#lead", `(?s)% available.*1440 shoots.*Objective 99.9%`)
	b.inspect("availability")
	b.follow(".choices a:nth-last-child(2)")
	b.inspect("availability-last-month")
	b.follow("tbody th a")
	b.shows("#month", "APIServer")

	b.visit(address + "/timeline")
	b.shows("#chart", "(?s)Gardener.*longest of")
	b.inspect("timeline")
	b.follow("a[href*='since=90d']")
	b.shows(".pager", `1–50 of \d{5}`)
	b.inspect("timeline-90d")
	b.follow(".pager [rel=next]")
	b.shows(".pager", "51–100")

	b.follow(".brand")
	b.shows("h1", "of 1440 shoots need attention")
	b.do(chromedp.EmulateViewport(1360, 860))
	b.save("readme", chromedp.CaptureScreenshot())
	mocks.Seeds[6].SetState(seeds.Failing)
	b.shows("#seeds", `seed-07\s+Unread`)
	b.inspect("now")
	b.follow("#causes a[href*=NodeDown]")
	b.shows(".facts", `4 shoots\s+in seed seed-03`)
	b.inspect("cause")
	b.follow("tbody th a")
	b.shows("#causes", "Run in seed seed-03")
	b.inspect("shoot-down")
	b.follow(".kicker a")
	b.shows("#lead", "(?s)Seed seed-03.* of 36 shoots")
	b.inspect("seed")
	b.visit(address + "/wall")
	b.shows("header", "Seed seed-07 is unread")
	b.inspect("wall")
	g.Expect(b.eval(`getComputedStyle(document.querySelector(".is-healthy .mark"), "::before").backgroundColor`)).
		To(Equal(b.eval(`getComputedStyle(document.querySelector("footer a")).color`)), "with a seed unread, nothing is green")

	b.visit(address)
	b.do(chromedp.SendKeys(chromedp.CSS("[name=labels]"), "tier=gold"+kb.Enter))
	b.shows("h1", "of 360 shoots")

	for name, args := range map[string][]string{"timeline": {"history"}, "availability": {"availability", "--slo", "99.9"}} {
		file := g.open(g.file(append(append(args, "payments/"), flags...)...))
		file.shows("#alerts", "Seed seed-07 is unread")
		file.inspect("file-" + name)
	}
}

func TestEveryViewOfAnEmptyLandscape(t *testing.T) {
	g := begin(t)
	mocks, flags := g.mockSeeds(seeds.Options{Seeds: 1})
	mocks.Seeds[0].SetState(seeds.Answering)
	_, address := g.serve(flags...)
	b := g.open(address)
	for name, view := range map[string]struct{ path, words string }{
		"now": {"/", "No shoot has the extension"}, "timeline": {"/timeline", "No history here"},
		"availability": {"/availability", "No history here"}, "wall": {"/wall", "No shoots"}, "404": {"/nowhere", "no page at this address"},
	} {
		b.visit(address + view.path)
		b.shows("main", view.words)
		g.Expect(b.text(".healthy, .is-healthy")()).To(BeEmpty())
		b.inspect("empty-" + name)
	}
}
