package limits_test

import (
	"context"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/shootcache"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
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

// panics runs the shoots' goroutines in this process, because no input is known that makes the binary panic.
func (s *stage) panics() {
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
