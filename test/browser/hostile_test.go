//go:build browser

package browser_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	druidv1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/proxy"
)

const markup = `<img src=x onerror=pwned=1>`

// showsMarkupAsText also checks that no character reorders the text.
func (b *tab) showsMarkupAsText() {
	b.t.Helper()
	b.shows("main", markup)
	b.Expect(b.eval(`[window.pwned, document.querySelectorAll("body img, body script, [onerror]").length,
		/[\u202a-\u202e\u2066-\u2069\x00-\x08\x1b]/.test(document.documentElement.outerHTML)]`)).To(Equal(",0,false"))
}

func TestHostileTextFromASeedStaysTextWhenItArrivesInAnUpdate(t *testing.T) {
	g := begin(t)
	seeds := g.seedsBehind(map[string]*proxy.Proxy{"seed-" + markup: g.proxyTo(land.Seed.Address)})
	_, address := g.serve("--kubeconfig", seeds, "--context", "seed-*")
	b := g.open(address)
	b.shows("h1", allWell)
	b.showsMarkupAsText()
	b.follow("#seeds a")
	b.shows("#lead", "(?s)Seed seed-"+markup+".*"+allWell)
	b.follow("tbody a[href*=web]")

	t.Cleanup(func() { g.Expect(web.SetBackupHealthy(context.Background(), true)).To(Succeed()) })
	g.Expect(web.SetBackupHealthy(t.Context(), false)).To(Succeed())
	etcd := &druidv1alpha1.Etcd{}
	g.Expect(land.Seed.Client.Get(t.Context(), client.ObjectKey{Namespace: web.Namespace, Name: "etcd-main"}, etcd)).To(Succeed())
	patch := client.MergeFrom(etcd.DeepCopy())
	for i := range etcd.Status.Conditions {
		etcd.Status.Conditions[i].Message = "</p><script>pwned=1</script>\u202e" + markup
	}
	g.Expect(land.Seed.Client.Status().Patch(t.Context(), etcd, patch)).To(Succeed())
	b.shows("#causes", "<script>pwned=1</script>")
	b.showsMarkupAsText()
}

func TestHostileTextStaysTextInEveryViewAndFile(t *testing.T) {
	g := begin(t)
	saved := filepath.Join(root, "internal", "web", "testdata", "hostile.yaml")
	_, address := g.serve("--seed", saved)
	b := g.open(address)
	b.shows("#alerts", "Not live.*2 March 2026, 12:00")
	check := func(b *tab, name string) {
		t.Helper()
		b.showsMarkupAsText()
		b.inspect("hostile-" + name)
	}
	check(b, "now")
	b.follow("#causes a")
	b.shows(".facts", "2 shoots")
	check(b, "cause")
	b.follow("tbody th a")
	b.shows("h1", "^<b>demo/a&seed=b#")
	check(b, "shoot")

	call(b, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.do(chromedp.Focus(chromedp.CSS("#causes button.copy")))
	g.Expect(b.copies()).To(And(Equal("kubectl logs '<script>pwned=1</script>' --tail=5 [2J \u05d0\u05d1"),
		Equal(b.eval(`document.querySelector("#causes code").innerText`))))

	for name, path := range map[string]string{
		"causes": "/causes", "timeline": "/timeline", "availability": "/availability?slo=99.9", "wall": "/wall",
		"missing": "/shoot?shoot=" + markup, "filter": "/timeline?since=" + markup,
	} {
		b.visit(address + path)
		check(b, name)
	}
	for name, args := range map[string][]string{
		"shoot": {"describe", "demo/web"}, "timeline": {"history"}, "shoot-timeline": {"history", "demo/web"}, "availability": {"availability"},
	} {
		file := g.open(g.file(append(args, "--seed", saved)...))
		check(file, "file-"+name)
		g.Expect(file.eval(`[document.scripts.length, document.links.length, document.forms.length, getComputedStyle(document.body).margin]`)).
			To(Equal("0,0,0,0px"), "a file has its style, and nothing that would not work")
	}
}
