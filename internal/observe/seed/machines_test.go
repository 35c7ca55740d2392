package seed_test

import (
	"net/http"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/meta/testrestmapper"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cluster"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/watchguard"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestNoOtherKindWaitsForTheMachines(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, server, watches, changes := NewWithT(t), &fixture.APIServer{}, &watchguard.Guard{Period: 30 * time.Second}, atomic.Int32{}
		server.Set(http.StatusTooManyRequests, "/machines")
		watches.OnChange(func() { changes.Add(1) })
		seedCluster, err := cluster.New(&rest.Config{Host: "http://seed.invalid", Transport: server, QPS: -1}, func(o *cluster.Options) {
			o.Scheme, o.Cache = observe.Scheme, seed.CacheOptions(watches)
			o.MapperProvider = func(*rest.Config, *http.Client) (meta.RESTMapper, error) {
				return testrestmapper.TestOnlyStaticRESTMapper(observe.Scheme), nil
			}
		})
		g.Expect(err).NotTo(HaveOccurred())
		machines, err := seed.NewMachines(seedCluster, watches)
		g.Expect(err).NotTo(HaveOccurred())
		go func() { _ = seedCluster.Start(t.Context()) }()
		go func() { _ = machines.Start(t.Context()) }()
		reader := seed.CacheReader(seedCluster.GetCache(), machines, nil, watches)
		outcomes := func() []error {
			return []error{reader.List(t.Context(), &machinev1alpha1.MachineList{}), machines.Synced(t.Context())}
		}

		time.Sleep(2 * time.Minute)
		g.Expect(reader.List(t.Context(), &appsv1.DeploymentList{})).To(Succeed())
		g.Expect(outcomes()).To(HaveEach(MatchError(snapshot.ErrPending)))
		time.Sleep(2 * time.Minute)
		g.Expect(outcomes()).To(HaveEach(MatchError(watchguard.ErrNeverListed)))

		server.Set(fixture.Well, "")
		time.Sleep(time.Minute)
		g.Expect(outcomes()).To(HaveEach(Succeed()))
		g.Expect(changes.Load()).To(BeEquivalentTo(2))
	})
}
