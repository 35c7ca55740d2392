package limits_test

import (
	"context"
	"sync/atomic"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const cursed = "shoot--demo--cursed"

// cursedReader panics for one namespace.
type cursedReader struct{ client.Reader }

func (r cursedReader) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if key.Namespace == cursed {
		panic("injected")
	}
	return r.Reader.Get(ctx, key, object, options...)
}

// readerPanics runs the shoots' goroutines in this process, because no input is known that makes the binary panic.
func (s *stage) readerPanics() {
	seed, wants := s.land.Seed.Client, source.Wants{Nodes: true}
	cache := &shootcache.Cache{Clusters: seed, Seed: cursedReader{seed}, Period: time.Second}
	for _, namespace := range []string{cursed, s.bystander.Namespace} {
		cache.Ensure(namespace).Want(wants, true)
		defer cache.Drop(namespace)
	}
	ownFault := MatchError(ContainSubstring("a fault of its own"))
	s.Eventually(cache.Get(cursed).View).WithArguments(wants).Should(And(HaveField("Healthz.Err", ownFault), HaveField("Nodes.Err", ownFault)))
	s.Eventually(cache.Get(s.bystander.Namespace).View).WithArguments(wants).Should(HaveField("Nodes.Value", HaveLen(6)))
}

// panicky panics over the first shoot that it is given, each time, and counts its calls.
type panicky struct {
	cursed atomic.Pointer[string]
	panics atomic.Int32
	others atomic.Int32
}

func (p *panicky) Forget(string) {}

func (p *panicky) Reconcile(_ context.Context, namespace string) (time.Duration, error) {
	if p.cursed.CompareAndSwap(nil, &namespace); *p.cursed.Load() == namespace {
		p.panics.Add(1)
		panic("injected")
	}
	p.others.Add(1)
	return 50 * time.Millisecond, nil
}

// reconcilerPanics has a controller of one worker, wired as the operator's are, panic over one of the shoots.
func (s *stage) reconcilerPanics() {
	mgr, err := manager.New(s.land.Seed.Config, manager.Options{Scheme: source.Scheme, Metrics: metricsserver.Options{BindAddress: "0"}})
	s.Expect(err).NotTo(HaveOccurred())
	config, err := settings.DecodeOperator(nil)
	s.Expect(err).NotTo(HaveOccurred())
	view, err := garden.New(s.ctx, s.land.Garden.Config, landscape.SeedName, period)
	s.Expect(err).NotTo(HaveOccurred())
	reconciler := &panicky{}
	s.Expect(mgr.Add(view)).To(Succeed())
	s.Expect((&scope.Scope{Cache: mgr.GetCache(), Garden: view, Config: config}).Add(mgr, scope.Controller{Name: "panicky", Workers: 1}, reconciler)).To(Succeed())
	go func() { _ = mgr.Start(s.ctx) }()

	s.Eventually(reconciler.panics.Load).Should(BeNumerically(">=", 3), "the shoot is retried")
	s.Eventually(reconciler.others.Load).Should(BeNumerically(">", reconciler.others.Load()+3), "the other goes on")
}
