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

func TestANodesProjectionChangesOnlyWithWhatMatters(t *testing.T) {
	for name, tc := range map[string]struct {
		edit    func(*corev1.Node)
		matters bool
	}{
		"a heartbeat": {func(n *corev1.Node) {
			n.ResourceVersion, n.Status.Conditions[0].LastHeartbeatTime = "2", fixture.Ago(time.Hour)
		}, false},
		"a foreign annotation": {func(n *corev1.Node) { n.Annotations["x"] = "y" }, false},
		"a new UID":            {func(n *corev1.Node) { n.UID = "new" }, true},
		"its deletion":         {func(n *corev1.Node) { n.DeletionTimestamp = new(fixture.Ago(0)) }, true},
		"a label":              {func(n *corev1.Node) { n.Labels["x"] = "y" }, true},
		"a taint":              {func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "x"}} }, true},
		"a transition":         {func(n *corev1.Node) { n.Status.Conditions[0].LastTransitionTime = fixture.Ago(0) }, true},
	} {
		t.Run(name, func(t *testing.T) {
			before := fixture.Node("a", "general", "a", "v1.33.4")
			after := before.DeepCopy()
			tc.edit(after)
			same, err := Equal(source.ProjectNode(before)).Match(source.ProjectNode(after))
			NewWithT(t).Expect(same, err).To(Equal(!tc.matters))
		})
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
