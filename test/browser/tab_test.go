//go:build browser

package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"
)

// tab is one page. The test fails if it ever breaks the content security policy, throws, or asks another host for anything.
type tab struct {
	*test
	ctx context.Context

	mutex    sync.Mutex
	offences []string
	// polls counts the answers that the page's script has got.
	polls int
}

func (g *test) open(address string) *tab {
	g.t.Helper()
	ctx, closeTab := chromedp.NewContext(chromium)
	b := &tab{test: g, ctx: ctx}
	g.t.Cleanup(func() {
		closeTab()
		b.mutex.Lock()
		defer b.mutex.Unlock()
		g.Expect(b.offences).To(BeEmpty())
	})
	g.Expect(chromedp.Do(ctx)).To(Succeed())
	own := strings.Join(strings.SplitAfter(address+"/", "/")[:3], "")
	g.Expect(chromedp.Listen(ctx, func(event any) {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		switch e := event.(type) {
		case *log.EventEntryAdded:
			if e.Entry.Source == "security" {
				b.offences = append(b.offences, e.Entry.Text)
			}
		case *runtime.EventExceptionThrown:
			b.offences = append(b.offences, fmt.Sprint(e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
		case *network.EventRequestWillBeSent:
			// Chromium draws some controls with data: images of its own.
			if url := e.Request.URL; !strings.HasPrefix(url, own) && !strings.HasPrefix(url, "data:") {
				b.offences = append(b.offences, "a request for "+url)
			}
		case *network.EventResponseReceived:
			if e.Type == network.ResourceTypeFetch {
				b.polls++
			}
		}
	})).To(Succeed())
	b.do(chromedp.EmulateViewport(1360, 900))
	b.visit(address)
	return b
}

func run[T any](b *tab, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := run(b, chromedp.Steps(steps...))
	b.Expect(err).NotTo(HaveOccurred())
}

func call[P any](b *tab, command cdp.Command[P, cdp.Empty], parameters P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, parameters)
	b.Expect(err).NotTo(HaveOccurred())
}

func (b *tab) visit(address string) {
	b.t.Helper()
	b.do(chromedp.Navigate(address))
}

// value is for Eventually. It gives the expression's value as a string.
func (b *tab) value(expression string) func() (string, error) {
	return func() (string, error) {
		return run(b, chromedp.Evaluate[string]("(async () => String(await ("+expression+")))()", chromedp.EvalAwaitPromise))
	}
}

func (b *tab) eval(expression string) string {
	b.t.Helper()
	value, err := b.value(expression)()
	b.Expect(err).NotTo(HaveOccurred(), expression)
	return value
}

// text is what can be seen of the elements.
func (b *tab) text(selector string) func() (string, error) {
	return b.value(`[...document.querySelectorAll(` + strconv.Quote(selector) + `)].filter(e => e.checkVisibility()).map(e => e.innerText).join("\n")`)
}

func (b *tab) shows(selector, pattern string) {
	b.t.Helper()
	b.Eventually(b.text(selector)).Should(MatchRegexp(pattern))
}

// follow clicks a link with the mouse, and waits for the next page.
func (b *tab) follow(selector string) {
	b.t.Helper()
	_, err := run(b, chromedp.Evaluate[bool]("window.left = true"))
	b.Expect(err).NotTo(HaveOccurred())
	b.do(chromedp.Click(chromedp.CSS(selector)))
	b.Eventually(b.value(`!window.left && document.readyState`)).Should(Equal("complete"))
}

// awaitPolls waits until the page has asked the server that many times more.
func (b *tab) awaitPolls(count int) {
	b.t.Helper()
	polls := func() int {
		b.mutex.Lock()
		defer b.mutex.Unlock()
		return b.polls
	}
	b.Eventually(polls).Should(BeNumerically(">=", polls()+count))
}

type screen struct {
	name          string
	width, height int64
	scheme        string
}

var screens = []screen{
	{"wide", 1360, 900, "light"}, {"wide", 1360, 900, "dark"}, {"narrow", 360, 740, "light"}, {"narrow", 360, 740, "dark"},
}

// inspect checks the page on each screen, and saves its pictures if SCREENSHOTS names a directory.
func (b *tab) inspect(name string) {
	b.t.Helper()
	isWall := b.eval("location.pathname") == "/wall"
	for _, s := range slices.Backward(screens) {
		call(b, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: s.scheme}},
		})
		if isWall && s.name == "wide" {
			s.width, s.height = 1920, 1080
		}
		b.do(chromedp.EmulateViewport(s.width, s.height))
		b.Eventually(b.value("innerWidth")).Should(Equal(fmt.Sprint(s.width)))
		b.Expect(b.eval("document.documentElement.scrollWidth")).To(Equal(fmt.Sprint(s.width)), "%s scrolls sideways at %d px", name, s.width)
		if isWall {
			b.Expect(b.eval(`[...document.querySelectorAll("html, main, section, .seeds")].filter(e => e.scrollHeight > e.clientHeight + 1).map(e => e.tagName)`)).
				To(BeEmpty(), "%s does not fit at %d px", name, s.width)
		}
		b.save(fmt.Sprint(name, "-", s.name, "-", s.scheme), chromedp.FullScreenshot(100))
	}
}

func (b *tab) save(name string, screenshot chromedp.Action[[]byte]) {
	b.t.Helper()
	if directory := os.Getenv("SCREENSHOTS"); directory != "" {
		png, err := run(b, screenshot)
		b.Expect(err).NotTo(HaveOccurred())
		b.Expect(os.MkdirAll(directory, 0o750)).To(Succeed())
		b.Expect(os.WriteFile(filepath.Join(directory, name+".png"), png, 0o600)).To(Succeed())
	}
}
