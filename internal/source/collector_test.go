package source_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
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
	s, err := source.Collector{Seed: withoutDeployments{fixture.HealthyShoot().SeedWithCluster(t)}}.Collect(t.Context(), fixture.Namespace)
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
	g.Expect(source.Collector{Seed: shoot.SeedWithCluster(t)}.Collect(t.Context(), neighbour.Namespace)).Error().To(MatchError(ContainSubstring(`Cluster "shoot--demo--other"`)))
}

func TestNodesThatAreAlikeShareTheirState(t *testing.T) {
	var cluster fixture.Cluster
	for i, zone := range []string{"a", "b", "a"} {
		node := fixture.Node(fmt.Sprint(i), "general", zone, "v1.33.4")
		node.Labels[corev1.LabelHostname], node.Status.Conditions[0].LastTransitionTime = node.Name, fixture.Ago(time.Duration(i)*time.Hour)
		cluster = append(cluster, node)
	}
	g := NewWithT(t)
	nodes, _, err := source.ReadNodes(t.Context(), cluster)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(nodes[2].NodeState).To(And(BeIdenticalTo(nodes[0].NodeState), Not(BeIdenticalTo(nodes[1].NodeState))))
	for i, node := range nodes {
		first, _ := node.Condition(cluster[i].(*corev1.Node).Status.Conditions[0].Type)
		g.Expect(first.LastTransitionTime).To(Equal(fixture.Ago(time.Duration(i) * time.Hour)))
		g.Expect(node.Matches(labels.SelectorFromSet(labels.Set{corev1.LabelHostname: "2", corev1.LabelTopologyZone: node.Labels[corev1.LabelTopologyZone]}))).To(Equal(i == 2))
	}
}

func TestNodesPastTheLimitsAreRefused(t *testing.T) {
	var many fixture.Cluster
	for i := range 10_001 {
		many = append(many, fixture.Node(fmt.Sprint(i), "general", "a", "v1.33.4"))
	}
	g := NewWithT(t)
	g.Expect(source.ReadNodes(t.Context(), many[:10_000])).To(HaveLen(10_000))
	g.Expect(source.ReadNodes(t.Context(), many)).Error().To(MatchError(ContainSubstring("limit of 10000 nodes")))
	many[0].GetLabels()["x"] = strings.Repeat("x", 48<<20)
	g.Expect(source.ReadNodes(t.Context(), many[:1])).Error().To(MatchError(ContainSubstring("limit of 48 MiB")))
}

func TestTheSameFaultGivesTheSameText(t *testing.T) {
	NewWithT(t).Expect(source.Explain(errors.New("read tcp 127.0.0.1:50123->127.0.0.1:443: no route"))).To(MatchError("read tcp no route"))
}
