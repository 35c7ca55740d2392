package shootclient_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
)

func TestNodesThatAreAlikeShareTheirState(t *testing.T) {
	var cluster fixture.Cluster
	for i, zone := range []string{"a", "b", "a"} {
		node := fixture.Node(fmt.Sprint(i), "general", zone, "v1.33.4")
		node.Labels[corev1.LabelHostname], node.Status.Conditions[0].LastTransitionTime = node.Name, fixture.Ago(time.Duration(i)*time.Hour)
		cluster = append(cluster, node)
	}
	g := NewWithT(t)
	nodes, _, err := shootclient.ListNodes(t.Context(), cluster)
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
	g.Expect(shootclient.ListNodes(t.Context(), many[:10_000])).To(HaveLen(10_000))
	g.Expect(shootclient.ListNodes(t.Context(), many)).Error().To(MatchError(ContainSubstring("limit of 10000 nodes")))
	many[0].GetLabels()["x"] = strings.Repeat("x", 48<<20)
	g.Expect(shootclient.ListNodes(t.Context(), many[:1])).Error().To(MatchError(ContainSubstring("limit of 48 MiB")))
}
