//go:build browser

// Package browser_test drives the pages of the built shootcare in a real Chromium. Its tests take turns on one landscape.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/process"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// patience bounds every wait.
const patience = 3 * time.Minute

const operatorConfig = `
kind: ControllerConfiguration
syncPeriod: 2s
conditions:
  target: shoot
  thresholds: {ControlPlaneHealthy: 0s, EveryNodeReady: 0s}
`

// A repair starts at once, and does not get to deleting a Machine.
const ownerConfig = `
remediation:
  policies:
  - name: restart
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    steps: [{restartServices: {}, timeout: 1h}]
    stormCooldown: 0s
`

var (
	root, binary string
	land         *landscape.Landscape
	web, db      *landscape.Shoot
	chromium     context.Context
)

func TestMain(m *testing.M) {
	landscape.RunSuite(m, setUp, func() error { return chromedp.Cancel(chromium) })
}

func setUp(ctx context.Context, l *landscape.Landscape) (err error) {
	land = l
	if root, err = repo.Root(); err != nil {
		return err
	}
	binary = filepath.Join(root, "bin", "test", "shootcare")
	if _, err = repo.Go(ctx, "build", "-buildvcs=false", "-o", binary, "./cmd/shootcare"); err != nil {
		return err
	}
	if web, err = land.AddShoot(ctx, landscape.ShootOptions{Name: "web", ProviderConfig: ownerConfig}); err != nil {
		return err
	}
	if db, err = land.AddShoot(ctx, landscape.ShootOptions{Name: "db", Workerless: true}); err != nil {
		return err
	}
	if _, err = land.StartOperator(ctx, landscape.OperatorOptions{Config: operatorConfig}); err != nil {
		return err
	}
	return startChromium(ctx)
}

func startChromium(ctx context.Context) error {
	path, err := exec.LookPath("chromium")
	if err != nil {
		return fmt.Errorf("%w; install it, on Debian with apt-get install chromium", err)
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.UserDataDir(filepath.Join(land.Processes.Dir, "chromium")), chromedp.WSURLReadTimeout(patience),
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("hide-scrollbars", true),
		// Whatever a page or Chromium itself may ask for, nothing leaves this machine.
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("no-proxy-server", true),
	)
	// Cancelling chromium ends both.
	allocator, _ := chromedp.NewExecAllocator(ctx, options...)
	chromium, _ = chromedp.NewContext(allocator)
	return chromedp.Do(chromium)
}

type test struct {
	*WithT
	t *testing.T
}

func begin(t *testing.T) *test {
	g := &test{NewWithT(t), t}
	g.SetDefaultEventuallyTimeout(patience)
	g.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	return g
}

// serve runs shootcare serve until the test ends, and returns its address without the last slash.
func (g *test) serve(args ...string) (*process.Process, string) {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), patience)
	defer cancel()
	server, address, err := land.Serve(ctx, binary, append([]string{"--request-timeout", patience.String()}, args...)...)
	g.Expect(err).NotTo(HaveOccurred())
	g.t.Cleanup(server.Kill)
	return server, address[:len(address)-1]
}

// file runs shootcare with -o html, and returns the address of what it wrote.
func (g *test) file(args ...string) string {
	g.t.Helper()
	html, err := exec.CommandContext(g.t.Context(), binary, append(args, "-o", "html")...).Output()
	g.Expect(html).NotTo(BeEmpty(), "%v: %v", args, err)
	path := filepath.Join(g.t.TempDir(), "page.html")
	g.Expect(os.WriteFile(path, html, 0o600)).To(Succeed())
	return "file://" + path
}
