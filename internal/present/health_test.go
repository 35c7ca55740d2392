package present

import (
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

func TestTheHeadlineShowsWhatNoConditionDoes(t *testing.T) {
	for name, c := range map[string]struct {
		condition       gardencorev1beta1.ConditionStatus
		node            v1alpha1.NodeStatus
		failed          gardencorev1beta1.LastOperationType
		headline, cause string
	}{
		"all is well":               {condition: "True", headline: "Healthy"},
		"a held node":               {condition: "True", node: v1alpha1.NodeStatus{State: "Held"}, headline: "Degraded, 1 node held", cause: "NodeHeld gpu-1"},
		"an exhausted node":         {condition: "True", node: v1alpha1.NodeStatus{State: "Exhausted"}, headline: "Degraded, 1 node exhausted", cause: "NodeExhausted gpu-1"},
		"a repair in a dry run":     {condition: "True", node: v1alpha1.NodeStatus{State: "Due", DryRun: true}, headline: "Degraded", cause: "NodeDue gpu-1"},
		"a node under repair":       {condition: "True", node: v1alpha1.NodeStatus{State: "Remediating"}, headline: "Progressing", cause: "NodeRemediating gpu-1"},
		"a node that has recovered": {condition: "True", node: v1alpha1.NodeStatus{State: "Suspect", HealthySince: &metav1.Time{}}, headline: "Healthy"},
		"a failed operation":        {condition: "True", failed: "Reconcile", headline: "Degraded, Reconcile failed", cause: "ReconcileFailed"},
		"that, while Progressing":   {condition: "Progressing", failed: "Create", headline: "Degraded, Create failed", cause: "CreateFailed"},
		"both, and a false condition": {
			condition: "False", node: v1alpha1.NodeStatus{State: "Held"}, failed: "Reconcile", headline: "Unhealthy, 1 node held, Reconcile failed", cause: "Why +1",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			status := v1alpha1.ShootHealthStatus{Conditions: []gardencorev1beta1.Condition{{Status: c.condition, Reason: "Why"}}, FailedOperation: c.failed}
			if c.node.Name = "gpu-1"; c.node.State != "" {
				status.Remediation = &v1alpha1.RemediationStatus{Nodes: []v1alpha1.NodeStatus{c.node}}
			}
			var words []string
			for _, s := range HealthLine(summary.Of(status)) {
				words = append(words, s.Text)
			}
			g.Expect(strings.Join(words, ", ")).To(Equal(c.headline))
			row := RowOf(query.NewShoot(v1alpha1.ShootHealth{Status: status}, "", ""), time.Time{}, RowOptions{})
			g.Expect(row.Cause.Text).To(Equal(c.cause))
		})
	}
}
