package seed_test

import (
	"context"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

type withoutDeployments struct{ client.Reader }

func (r withoutDeployments) List(ctx context.Context, list client.ObjectList, options ...client.ListOption) error {
	if _, ok := list.(*appsv1.DeploymentList); ok {
		return context.DeadlineExceeded
	}
	return r.Reader.List(ctx, list, options...)
}

func TestAPartThatFailsLeavesTheOthers(t *testing.T) {
	g := NewWithT(t)
	s, err := seed.Collector{Seed: withoutDeployments{fixture.HealthyShoot().SeedWithCluster(t)}}.Collect(t.Context(), fixture.Namespace, seed.ForConditions)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(s.Deployments.Err).To(MatchError("no answer in time"))
	g.Expect(s.Etcds.Value).To(HaveLen(2))
}

func TestOnlyTheShootsNamespaceIsRead(t *testing.T) {
	g, neighbour := NewWithT(t), fixture.Deployment("neighbour", "controlplane")
	neighbour.Namespace = "shoot--demo--other"
	shoot := fixture.HealthyShoot().InSeed(neighbour)
	s, _ := shoot.Read(t)
	g.Expect(s.Deployments.Value).NotTo(ContainElement(HaveField("Name", "neighbour")))
	g.Expect(seed.Collector{Seed: shoot.SeedWithCluster(t)}.Collect(t.Context(), neighbour.Namespace, seed.ForConditions)).Error().To(MatchError(ContainSubstring(`Cluster "shoot--demo--other"`)))
}

// The parts are found by reflection, so that a new field of the Snapshot that no row fills fails this test.
func TestAPartThatWasNotCollectedSaysSo(t *testing.T) {
	g, collector := NewWithT(t), seed.Collector{Seed: fixture.HealthyShoot().SeedWithCluster(t)}
	notCollected := func(s *snapshot.Snapshot, err error) (names []string, all int) {
		g.Expect(err).NotTo(HaveOccurred())
		for _, parts := range []reflect.Value{reflect.ValueOf(*s), reflect.ValueOf(s.Inside)} {
			for field, part := range parts.Fields() {
				if !strings.HasPrefix(field.Type.Name(), "Part[") {
					continue
				}
				if all++; part.FieldByName("Err").Interface() == any(snapshot.ErrNotCollected) {
					names = append(names, field.Name)
				}
			}
		}
		return names, all
	}
	names, all := notCollected(collector.Collect(t.Context(), fixture.Namespace, seed.ForIdentity))
	g.Expect(names).To(HaveLen(all))
	names, _ = notCollected(collector.Collect(t.Context(), fixture.Namespace, seed.ForRepair))
	g.Expect(names).To(And(ContainElements("Etcds", "Reports", "Nodes"), Not(ContainElement(BeElementOf("Machines", "Deployments", "Repairs")))))
	names, _ = notCollected(collector.Collect(t.Context(), fixture.Namespace, seed.ForConditions))
	g.Expect(names).To(HaveLen(len(shoot.Inputs)), "only the inside of the shoot, which has a row for each part")
}
