package shootcache

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/rest"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

func TestShootsThatHangInTheirFirstListLetOthersHaveATurn(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	answers := func() bool { return true }
	for range cap(firstLists) {
		awaitTurn(ctx, answers)
	}
	awaitTurn(ctx, answers)()
	if ctx.Err() != nil {
		t.Fatal("no turn came")
	}
}

func TestANewLeaderConnectsToItsShootsAtASteadyRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g, cache := NewWithT(t), &Cache{Clusters: fixture.Cluster{}, Seed: fixture.Cluster{}, Period: 30 * time.Second}
		connection, err := shootclient.Connect(&rest.Config{Host: "http://shoot.invalid", Transport: &fixture.APIServer{}})
		g.Expect(err).NotTo(HaveOccurred())
		var shoots []*Shoot
		for i := range 250 {
			s := cache.Ensure(fmt.Sprint(i))
			defer cache.Drop(fmt.Sprint(i))
			s.link.current.Store(connection)
			s.Want(shoot.Wants{}, true)
			shoots = append(shoots, s)
		}
		for second := range 13 {
			synctest.Wait()
			silent := slices.DeleteFunc(slices.Clone(shoots), (*Shoot).Answers)
			g.Expect(len(silent)).To(BeNumerically("~", max(0, 230-20*second), 1))
			time.Sleep(time.Second)
		}
	})
}
