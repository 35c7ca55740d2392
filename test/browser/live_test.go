//go:build browser

package browser_test

import (
	"context"
	"maps"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const allWell = "All 2 shoots are well"

// breakScheduler returns what mends it.
func (g *test) breakScheduler() (mend func()) {
	mend = func() { g.Expect(web.SetDeploymentHealthy(context.Background(), "kube-scheduler", true)).To(Succeed()) }
	g.t.Cleanup(mend)
	g.Expect(web.SetDeploymentHealthy(g.t.Context(), "kube-scheduler", false)).To(Succeed())
	return mend
}

func TestAFaultAppearsLeadsToItsCauseAndGoes(t *testing.T) {
	g := begin(t)
	_, address := g.serve("--kubeconfig", land.Seed.Kubeconfig)
	now, wall := g.open(address), g.open(address+"/wall")
	now.shows("h1", allWell)
	now.inspect("now-well")
	wall.shows(".is-healthy h1", allWell)
	wall.inspect("wall-well")
	now.eval("window.sameDocument = true")

	mend := g.breakScheduler()
	now.shows("h1", "1 of 2 shoots needs attention")
	now.shows("#causes", `kube-scheduler\s+in demo/web`)
	wall.shows(".is-unhealthy h1", "needs attention")
	g.Expect(now.eval("document.title")).To(HavePrefix("(1) "))

	shoot := g.open(address)
	shoot.follow("#causes a")
	shoot.shows("h1", "demo/web")
	shoot.shows("#causes", `(?s)Deployment kube-scheduler.*Run in seed .*kubectl -n shoot--demo--web`)
	shoot.shows("#conditions", `ControlPlaneHealthy\s+False`)
	shoot.shows("#recent", `(?s)Outage\s+ongoing.*kube-scheduler`)
	shoot.shows("#month", `APIServer\s+[\d.]+%`)

	shoot.eval(`getSelection().selectAllChildren(document.querySelector("h1"))`)
	mend()
	now.shows("h1", allWell)
	shoot.shows("#recent", "recovered after")
	g.Eventually(shoot.text("#causes")).Should(BeEmpty())
	g.Expect(shoot.eval("getSelection()")).To(Equal("demo/web"))
	g.Expect(now.eval("window.sameDocument + ' ' + document.title")).To(Equal("true Now · shootcare"))
}

func TestAnUpdateKeepsWhatTheReaderIsDoing(t *testing.T) {
	g := begin(t)
	_, address := g.serve("--kubeconfig", land.Seed.Kubeconfig)
	b := g.open(address)
	b.shows("h1", allWell)
	b.do(chromedp.EmulateViewport(360, 400), chromedp.Click(chromedp.CSS(".filters summary")),
		chromedp.SendKeys(chromedp.CSS("[name=project]"), "half typed"))
	b.eval(`window.link = document.querySelector("tbody a"), document.activeElement.setSelectionRange(0, 4), scrollTo(0, 150)`)
	g.breakScheduler()
	b.shows("h1", "needs attention")
	g.Expect(b.eval(`[document.activeElement.value, document.activeElement.selectionEnd, document.querySelector(".filters details").open,
		scrollY > 0, link.isConnected && link.textContent]`)).To(Equal("half typed,4,true,true,demo/db"))
}

func TestTheKeyboardAloneLeadsToACommand(t *testing.T) {
	g := begin(t)
	_, address := g.serve("--kubeconfig", land.Seed.Kubeconfig)
	g.breakScheduler()
	b := g.open(address)
	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.shows("#causes", "kube-scheduler")
	tabTo := func(selector string) {
		t.Helper()
		for presses := 0; b.eval(`document.activeElement.matches("`+selector+`")`) != "true"; presses++ {
			g.Expect(presses).To(BeNumerically("<", 25), "%s is not reached", selector)
			b.do(chromedp.KeyEvent(kb.Tab))
			g.Expect(b.eval("getComputedStyle(document.activeElement).outlineStyle")).To(Equal("solid"), "the focus must show")
		}
	}
	b.do(chromedp.KeyEvent(kb.Tab))
	g.Expect(b.eval("[document.activeElement.textContent, document.activeElement.offsetWidth > 50]")).To(Equal("Skip to the content,true"))
	b.do(chromedp.KeyEvent(kb.Enter))
	g.Eventually(b.value("document.activeElement.id")).Should(Equal("main"))

	tabTo("[name=q]")
	b.do(chromedp.KeyEvent("web" + kb.Enter))
	b.shows("h1", "1 of 1 shoot needs")
	g.Eventually(b.value("document.readyState")).Should(Equal("complete"))
	tabTo("#causes a")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.shows("button.copy", "Copy")
	tabTo("button.copy")
	g.Expect(b.copies()).To(HavePrefix("kubectl -n shoot--demo--web "))
}

// copies presses the focused button, and returns what that has put on the clipboard.
func (b *tab) copies() string {
	b.t.Helper()
	b.eval(`new MutationObserver(() => window.said ||= document.getElementById("said").textContent)
		.observe(document.getElementById("said"), {childList: true})`)
	b.eval("window.said = ''")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.Eventually(b.value("window.said")).Should(Equal("Copied"))
	_, err := chromedp.CallBrowser(b.ctx, browser.SetPermission, browser.SetPermissionParams{
		Permission: &browser.PermissionDescriptor{Name: "clipboard-read"}, Setting: browser.PermissionSettingGranted,
	})
	b.Expect(err).NotTo(HaveOccurred())
	return b.eval("navigator.clipboard.readText()")
}

// seedsBehind writes a kubeconfig with a context for each proxy.
func (g *test) seedsBehind(proxies map[string]*proxy.Proxy) string {
	all := clientcmdapi.NewConfig()
	for name, p := range proxies {
		one := land.Seed.KubeconfigFor(p.Address, clientcmdapi.AuthInfo{Token: land.Seed.Config.BearerToken})
		maps.Copy(all.AuthInfos, one.AuthInfos)
		all.Clusters[name], all.Contexts[name] = one.Clusters[one.CurrentContext], &clientcmdapi.Context{Cluster: name, AuthInfo: one.CurrentContext}
	}
	path := filepath.Join(g.t.TempDir(), "kubeconfig")
	g.Expect(clientcmd.WriteToFile(*all, path)).To(Succeed())
	return path
}

func (g *test) proxyTo(address string) *proxy.Proxy {
	p, err := proxy.Start(address)
	g.Expect(err).NotTo(HaveOccurred())
	g.t.Cleanup(p.Refuse)
	return p
}

func TestASeedThatStopsAnsweringShowsAndComesBack(t *testing.T) {
	g := begin(t)
	way := g.proxyTo(land.Seed.Address)
	g.Expect(way.Hang()).To(Succeed())
	_, address := g.serve("--kubeconfig", g.seedsBehind(map[string]*proxy.Proxy{"seed-a": way}), "--context", "seed-*", "--request-timeout", "10s")
	now, wall, month := g.open(address), g.open(address+"/wall"), g.open(address+"/availability")
	now.shows("#alerts", "Seed seed-a is (still loading|unread)")
	now.shows("h1", "Nothing is known yet")
	now.inspect("now-loading")

	for name, stop := range map[string]func(){"refusing": way.Refuse, "hanging": func() { g.Expect(way.Hang()).To(Succeed()) }} {
		g.Expect(way.Pass()).To(Succeed())
		now.shows("h1", allWell)
		wall.shows(".is-healthy h1", allWell)
		month.shows("h1", "% available")

		stop()
		now.shows("#alerts", "Seed seed-a is unread")
		now.shows("#seeds", `seed-a\s+Unread`)
		now.shows("tbody", `demo/web\s+Unknown`)
		wall.shows("header.is-unknown", "Seed seed-a is unread")
		month.shows("h1", "no overall figure, with 1 seed unread")
		if name == "hanging" {
			now.inspect("now-unread")
			wall.inspect("wall-unread")
		}
	}
	g.Expect(way.Pass()).To(Succeed())
	now.shows("h1", allWell)
	g.Eventually(now.text("#alerts")).Should(BeEmpty())
}

func TestAPageSaysWhenItIsOld(t *testing.T) {
	g := begin(t)
	server, address := g.serve("--kubeconfig", land.Seed.Kubeconfig)
	// As through an SSH tunnel, the page is opened on another port.
	tunnel := g.proxyTo(strings.TrimPrefix(address, "http://"))
	now, wall := g.open("http://"+tunnel.Address), g.open(address+"/wall")
	now.shows("h1", allWell)

	g.Expect(tunnel.Hang()).To(Succeed())
	now.shows("#old", "This page is old")
	g.Expect(now.eval("document.title")).To(HavePrefix("Old: "))
	now.inspect("now-old")
	g.Expect(tunnel.Pass()).To(Succeed())
	g.Eventually(now.text("#old")).Should(BeEmpty())

	wall.shows(".is-healthy h1", allWell)
	g.Expect(syscall.Kill(server.PID(), syscall.SIGINT)).To(Succeed())
	g.Eventually(server.Exited()).Should(BeClosed())
	g.Expect(server.Stop(t.Context())).To(Succeed(), "Ctrl-C ends it cleanly")
	wall.shows("#old", "This page is old")
	g.Expect(wall.eval("getComputedStyle(document.getElementById('page')).filter")).To(Equal("grayscale(1)"))
	wall.inspect("wall-old")
	g.serve("--kubeconfig", land.Seed.Kubeconfig, "--listen", strings.TrimPrefix(address, "http://"))
	g.Eventually(wall.text("#old")).Should(BeEmpty())
}

func TestManyTabsCostTheSeedNoMoreThanOne(t *testing.T) {
	g := begin(t)
	counter, kubeconfig, err := httpfault.ForCluster(land, land.Seed)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(counter.Close)
	_, address := g.serve("--kubeconfig", kubeconfig)
	g.open(address).shows("h1", allWell)
	for _, kind := range []string{"shoothealths", "shoothistories", "noderemediations"} {
		g.Eventually(counter.Requests).WithArguments(httpfault.Watches(kind)).ShouldNot(BeEmpty())
	}

	began, before := time.Now(), len(counter.Requests(httpfault.Any("")))
	// These are more than the six connections that a browser has for one host.
	var tabs []*tab
	for _, path := range []string{"/", "/", "/?q=db", "/wall", "/timeline", "/timeline?since=7d", "/availability", "/shoot?shoot=" + db.Namespace} {
		tabs = append(tabs, g.open(address+path))
	}
	for _, b := range tabs {
		b.awaitPolls(1)
	}
	// With or without a tab, it lists two Leases every 5 s, and renews its watches each minute.
	renewals, lists := lo.FilterReject(counter.Requests(httpfault.Any(""))[before:], func(r httpfault.Request, _ int) bool { return r.IsWatch() })
	g.Expect(lists).To(Or(BeEmpty(), HaveEach(HaveField("Path", HaveSuffix("/leases")))))
	g.Expect(len(lists)).To(BeNumerically("<=", 2*(time.Since(began)/(5*time.Second)+2)))
	g.Expect(len(renewals)).To(BeNumerically("<=", 3*(time.Since(began)/time.Minute+1)))
}

func TestAGardenHasSeedsButNoHistory(t *testing.T) {
	g := begin(t)
	_, address := g.serve("--kubeconfig", land.Garden.Kubeconfig)
	g.breakScheduler()
	b := g.open(address)
	b.shows("tbody", `demo/web\s+Unhealthy`)
	b.inspect("garden")
	b.follow("#seeds a")
	b.shows(".kicker", "^Seed ")
	b.follow("tbody th a")
	b.shows("#conditions", `ControlPlaneHealthy\s+False`)
	b.inspect("garden-shoot")
	b.follow("nav a[href^='/timeline']")
	b.shows("#lead", "(?s)No history here.*kept in the seeds")
	b.inspect("garden-timeline")
}
