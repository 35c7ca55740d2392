package shootcache

import (
	"context"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

const panicking = "shoot--demo--panicking"

// panickingReader panics for one namespace, because no input is known that makes the real readers panic.
type panickingReader struct{ client.Reader }

func (r panickingReader) Get(ctx context.Context, key client.ObjectKey, object client.Object, options ...client.GetOption) error {
	if key.Namespace == panicking {
		panic("injected")
	}
	return r.Reader.Get(ctx, key, object, options...)
}

func TestAPanicWhileOneShootIsReadStopsNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, wants := NewWithT(t), shoot.Wants{Nodes: true}
		cache := &Cache{Clusters: fixture.Cluster{}, Seed: panickingReader{fixture.Cluster{}}, Period: 10 * time.Second}
		connection, err := shootclient.Connect(&rest.Config{Host: "http://shoot.invalid", Transport: &fixture.APIServer{}})
		g.Expect(err).NotTo(HaveOccurred())
		cache.Ensure(fixture.Namespace).link.current.Store(connection)
		for _, namespace := range []string{panicking, fixture.Namespace} {
			cache.Ensure(namespace).Want(wants, true)
			defer cache.Drop(namespace)
		}
		time.Sleep(5 * cache.Period)

		ownFault := MatchError(ContainSubstring("a fault of its own"))
		g.Expect(cache.Get(panicking).View(wants)).To(And(HaveField("Healthz.Err", ownFault), HaveField("Nodes.Err", ownFault)))
		g.Expect(cache.Get(fixture.Namespace).View(wants)).To(And(HaveField("Healthz.Value.StatusCode", http.StatusOK), HaveField("Nodes.Err", Succeed())))
	})
}
