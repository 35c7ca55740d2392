package remediation

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestEffectOf(t *testing.T) {
	for kind, want := range map[v1alpha1.StepKind]string{
		v1alpha1.StepRestartServices: "The Pods stay",
		v1alpha1.StepReplaceMachine:  "Its Machine is deleted",
		v1alpha1.StepTemplate:        "remediator gets the node",
		"unknown":                    "does not know what the step does",
	} {
		t.Run(string(kind), func(t *testing.T) {
			NewWithT(t).Expect(EffectOf(kind, &snapshot.Node{NodeState: &snapshot.NodeState{}})).To(And(
				HaveField("Description", ContainSubstring(want)), HaveField("KeepsPods", kind == v1alpha1.StepRestartServices)))
		})
	}
}
