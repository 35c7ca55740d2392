//go:build browser

package browser_test

import (
	"context"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

func TestAShootShowsItsNodesAndRepairs(t *testing.T) {
	g := begin(t)
	_, address := g.serve("--kubeconfig", land.Seed.Kubeconfig)
	b := g.open(address + "/shoot?shoot=" + web.Namespace)
	b.shows(".facts", "Healthy")
	b.inspect("shoot-well")
	g.breakScheduler()
	t.Cleanup(func() { g.Expect(web.Nodes.SetFault(context.Background(), "general-1", fleet.None)).To(Succeed()) })
	g.Expect(web.Nodes.SetFault(t.Context(), "general-1", fleet.Wedged)).To(Succeed())
	b.shows("main", `(?s)kube-scheduler.*5 of 6 nodes healthy.*general-1.*Repairs.*restartServices\s+Running`)
	b.inspect("shoot")
	g.open(g.file("describe", "demo/web", "--kubeconfig", land.Seed.Kubeconfig)).inspect("file-shoot")
}
