package limits_test

import (
	"context"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// panicky panics over the first shoot that it is given, each time, and counts its calls.
type panicky struct {
	victim atomic.Pointer[string]
	panics atomic.Int32
	others atomic.Int32
}

func (p *panicky) Forget(string) {}

func (p *panicky) Reconcile(_ context.Context, namespace string) (time.Duration, error) {
	if p.victim.CompareAndSwap(nil, &namespace); *p.victim.Load() == namespace {
		p.panics.Add(1)
		panic("injected")
	}
	p.others.Add(1)
	return 50 * time.Millisecond, nil
}

// reconcilerPanics has a controller of one worker, wired as the operator's are, panic over one of the shoots.
func (s *stage) reconcilerPanics() {
	mgr, err := manager.New(s.land.Seed.Config, manager.Options{Scheme: observe.Scheme, Metrics: metricsserver.Options{BindAddress: "0"}})
	s.Expect(err).NotTo(HaveOccurred())
	config, err := config.DecodeOperator(nil)
	s.Expect(err).NotTo(HaveOccurred())
	view, err := garden.New(s.ctx, s.land.Garden.Config, landscape.SeedName, period)
	s.Expect(err).NotTo(HaveOccurred())
	reconciler := &panicky{}
	s.Expect(mgr.Add(view)).To(Succeed())
	s.Expect((&scope.Scope{Cache: mgr.GetCache(), Watches: &watchguard.Guard{}, Garden: view, Config: config}).Add(mgr, scope.Controller{Name: "panicky", Workers: 1}, reconciler)).To(Succeed())
	go func() { _ = mgr.Start(s.ctx) }()

	s.Eventually(reconciler.panics.Load).Should(BeNumerically(">=", 3), "the shoot is retried")
	s.Eventually(reconciler.others.Load).Should(BeNumerically(">", reconciler.others.Load()+3), "the other goes on")
}
