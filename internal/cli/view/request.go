package view

import (
	"fmt"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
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
	state := lo.Ternary(r.Node.Is(corev1.NodeReady), present.Good.Span("ready"), present.Bad.Span("not ready"))
	tree := present.Branch{
		Heading: []present.Span{{Text: "Node " + r.Node.Name}, state, {Text: "of " + r.Shoot}, {Text: fmt.Sprintf("policy %q", r.Policy)}},
	}
	tree.Children = append(tree.Children, present.Branch{
		Heading: []present.Span{{Text: "Step"}, {Text: string(r.Step)}}, Notes: []string{r.Effect.Description},
	})
	for _, later := range r.Later {
		tree.Children = append(tree.Children, present.Branch{
			Heading: []present.Span{{Text: "Then"}, {Text: string(later)}, {Text: "only if it is unhealthy afterwards"}},
		})
	}
	if r.Ends != "" {
		tree.Children = append(tree.Children, present.Branch{Heading: []present.Span{{Text: "Ends"}, {Text: "the open repair " + r.Ends}}})
	}
	if r.PodsKnown {
		tree.Children = append(tree.Children, r.pods())
	}
	for _, hold := range r.Holds {
		tree.Children = append(tree.Children, present.Branch{
			Heading: []present.Span{present.Pending.Span("Held: " + hold.Reason)}, Notes: []string{hold.Message},
		})
	}
	switch {
	case r.Unknown != "":
		tree.Children = append(tree.Children, present.Branch{
			Heading: []present.Span{present.Unsure.Span("What would hold it is not known")}, Notes: []string{r.Unknown},
		})
	case r.Instead != "":
		tree.Children = append(tree.Children, present.Branch{
			Heading: []present.Span{present.Pending.Span("The step would not start now")}, Notes: []string{r.Instead},
		})
	case len(r.Holds) == 0:
		tree.Children = append(tree.Children, present.Branch{Heading: []present.Span{present.Good.Span("Nothing holds it")}})
	}
	return p.trees(tree)
}

func (r Request) pods() present.Branch {
	heading := lo.Ternary(r.Effect.KeepsPods, "Pods that a later step would remove", "Pods that would go")
	b := present.Branch{Heading: []present.Span{{Text: heading}, {Text: fmt.Sprint(len(r.Pods))}, {Text: "not counting DaemonSets"}}}
	for _, pod := range r.Pods {
		owner := present.Bad.Span("has no controller, so it does not come back")
		if controller := metav1.GetControllerOf(&pod); controller != nil {
			owner = present.Span{Text: controller.Kind}
		}
		b.Children = append(b.Children, present.Branch{Heading: []present.Span{{Text: pod.Namespace + "/" + pod.Name}, owner}})
	}
	return b
}
