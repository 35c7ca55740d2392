package view

import (
	"fmt"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Request is what would happen if someone asked for a step on a node.
type Request struct {
	Shoot, Policy string
	Node          *snapshot.Node
	Step          v1alpha1.StepKind
	Effect        remediation.Effect
	// Later are the steps that follow if the node is unhealthy after that one.
	Later []v1alpha1.StepKind
	// Ends names the open repair that would end to make way, if there is one.
	Ends  string
	Holds []Hold
	// Instead says what would happen in the place of the step, and Unknown why the holds are not known. Both may be empty.
	Instead, Unknown string
	// Pods are the Pods that a drain of the node would remove. The list is valid only if PodsKnown is true.
	Pods      []metav1.PartialObjectMetadata
	PodsKnown bool
}

// Hold is a reason for which a step may not start.
type Hold struct{ Reason, Message string }

// Request prints the forecast as a tree.
func (p *Printer) Request(r Request) error {
	state := lo.Ternary(r.Node.Is(corev1.NodeReady), span{"ready", good}, span{"not ready", bad})
	tree := branch{heading: []span{{text: "Node " + r.Node.Name}, state, {text: "of " + r.Shoot}, {text: fmt.Sprintf("policy %q", r.Policy)}}}
	tree.children = append(tree.children, branch{heading: []span{{text: "Step"}, {text: string(r.Step)}}, notes: []string{r.Effect.Description}})
	for _, later := range r.Later {
		tree.children = append(tree.children, branch{heading: []span{{text: "Then"}, {text: string(later)}, {text: "only if it is unhealthy afterwards"}}})
	}
	if r.Ends != "" {
		tree.children = append(tree.children, branch{heading: []span{{text: "Ends"}, {text: "the open repair " + r.Ends}}})
	}
	if r.PodsKnown {
		tree.children = append(tree.children, r.pods())
	}
	for _, hold := range r.Holds {
		tree.children = append(tree.children, branch{heading: []span{{"Held: " + hold.Reason, pending}}, notes: []string{hold.Message}})
	}
	switch {
	case r.Unknown != "":
		tree.children = append(tree.children, branch{heading: []span{{"What would hold it is not known", unsure}}, notes: []string{r.Unknown}})
	case r.Instead != "":
		tree.children = append(tree.children, branch{heading: []span{{"The step would not start now", pending}}, notes: []string{r.Instead}})
	case len(r.Holds) == 0:
		tree.children = append(tree.children, branch{heading: []span{{"Nothing holds it", good}}})
	}
	return p.trees(tree)
}

func (r Request) pods() branch {
	heading := lo.Ternary(r.Effect.KeepsPods, "Pods that a later step would remove", "Pods that would go")
	b := branch{heading: []span{{text: heading}, {text: fmt.Sprint(len(r.Pods))}, {text: "not counting DaemonSets"}}}
	for _, pod := range r.Pods {
		owner := span{"has no controller, so it does not come back", bad}
		if controller := metav1.GetControllerOf(&pod); controller != nil {
			owner = span{text: controller.Kind}
		}
		b.children = append(b.children, branch{heading: []span{{text: pod.Namespace + "/" + pod.Name}, owner}})
	}
	return b
}
