package summary

import (
	"slices"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
)

// Consequences returns the findings that the cause explains, without the one that the cause only repeats.
func (s Summary) Consequences(c v1alpha1.Cause) []v1alpha1.Finding {
	return slices.DeleteFunc(slices.Clone(s.Status.Findings), func(f v1alpha1.Finding) bool {
		repeated := cause.IsOwn(c, f.Reference()) && strings.HasPrefix(c.Message, strings.TrimSuffix(f.Message, "."))
		return repeated || !slices.Contains(c.Explains, f.Reference())
	})
}

// Explained reports whether a cause explains the finding.
func (s Summary) Explained(f v1alpha1.Finding) bool {
	return slices.ContainsFunc(s.Status.Causes, func(c v1alpha1.Cause) bool { return slices.Contains(c.Explains, f.Reference()) })
}

// UnhealthyIn returns the unhealthy nodes that are in the state.
func (s Summary) UnhealthyIn(state v1alpha1.NodeState) []v1alpha1.NodeStatus {
	return inState(s.UnhealthyNodes, state)
}

// MostUrgentNodes returns the listed nodes in the state that a person should look at first.
func (s Summary) MostUrgentNodes() []v1alpha1.NodeStatus {
	for _, state := range []v1alpha1.NodeState{
		v1alpha1.NodeExhausted, v1alpha1.NodeRemediating, v1alpha1.NodeHeld, v1alpha1.NodeDue, v1alpha1.NodeSuspect,
	} {
		if nodes := inState(s.nodes(), state); len(nodes) > 0 {
			return nodes
		}
	}
	return nil
}

func inState(nodes []v1alpha1.NodeStatus, state v1alpha1.NodeState) []v1alpha1.NodeStatus {
	return slices.DeleteFunc(slices.Clone(nodes), func(n v1alpha1.NodeStatus) bool { return n.State != state })
}
