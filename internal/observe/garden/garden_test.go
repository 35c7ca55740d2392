package garden

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const period = 30 * time.Second

// start runs a view of the server, and counts how often it reports a change.
func start(t *testing.T, server *fixture.APIServer) (*Garden, *atomic.Int32) {
	view, err := New(t.Context(), &rest.Config{Host: "http://garden.invalid", Transport: server, QPS: -1}, "seed", period)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	changes := &atomic.Int32{}
	view.Guard.OnChange(func() { changes.Add(1) })
	go func() { _ = view.Start(t.Context()) }()
	go func() { _ = view.Mutes.Start(t.Context()) }()
	return view, changes
}

func TestAGardenThatIsDownAtTheStartHoldsUpNoReader(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server := NewWithT(t), &fixture.APIServer{}
		server.Set(fixture.Down, "")
		view, changes := start(t, server)
		list := func() error { return view.List(t.Context(), &gardencorev1beta1.ShootList{}) }

		time.Sleep(startGrace - time.Second)
		g.Expect([]error{view.Stale(), list()}).To(HaveEach(MatchError(snapshot.ErrPending)))
		time.Sleep(2 * time.Second)
		g.Expect([]error{view.Stale(), list()}).To(HaveEach(MatchError(watchguard.ErrNeverListed)))

		time.Sleep(10 * period)
		server.Set(fixture.Well, "")
		time.Sleep(period)
		g.Expect([]error{view.Stale(), list()}).To(HaveEach(Succeed()))
		g.Expect(changes.Load()).To(BeEquivalentTo(2))
	})
}

func TestMutesThatMayNotBeReadLeaveTheRestInView(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server := NewWithT(t), &fixture.APIServer{}
		const secrets = "/namespaces/seed-seed/secrets"
		server.Set(http.StatusForbidden, secrets)
		view, changes := start(t, server)
		time.Sleep(time.Second)
		g.Expect(view.Stale()).To(Succeed())
		time.Sleep(10 * period)
		g.Expect(view.Mutes.Read(t.Context()).Err).To(MatchError(watchguard.ErrNeverListed))

		server.Set(fixture.Well, "")
		time.Sleep(period)
		g.Expect(view.Mutes.Read(t.Context())).To(BeZero(), "without the Secret there is no mute")

		server.Set(http.StatusForbidden, secrets)
		time.Sleep(10 * period)
		g.Expect(view.Mutes.Read(t.Context()).Err).To(MatchError(ContainSubstring("403")))
		g.Expect(view.Stale()).To(Succeed())
		g.Expect(changes.Load()).To(BeEquivalentTo(1))
	})
}

func TestTheViewIsStaleAfterThreePeriodsAndBackWithinOne(t *testing.T) {
	for reason, fault := range map[string]fixture.Fault{
		"silent": fixture.SilentWatches, "watch is silent": fixture.Hanging, "connection refused": fixture.Down,
		"403": http.StatusForbidden, "429": http.StatusTooManyRequests, "500": http.StatusInternalServerError, "504": http.StatusGatewayTimeout,
	} {
		for _, path := range []string{"/shoots", "/seeds", "/controllerinstallations", "/controllerregistrations", ""} {
			t.Run(reason+path, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					g, server := NewWithT(t), &fixture.APIServer{}
					view, changes := start(t, server)
					time.Sleep(10*period + time.Second)
					g.Expect(changes.Load()).To(BeEquivalentTo(1), "a quiet garden is filled once, and stays current")

					server.Set(fault, path)
					time.Sleep(2*period - time.Second)
					g.Expect(view.Stale()).To(Succeed(), "a short fault changes nothing")
					time.Sleep(period + time.Second)
					g.Expect(view.Stale()).To(MatchError(ContainSubstring(reason)))
					g.Expect(changes.Load()).To(BeNumerically(">", 1))
					g.Expect(view.List(t.Context(), &gardencorev1beta1.ShootList{})).To(Succeed(), "the old view is still served")

					time.Sleep(10 * period)
					server.Set(fixture.Well, "")
					time.Sleep(period)
					g.Expect(view.Stale()).To(Succeed())
				})
			})
		}
	}
}
