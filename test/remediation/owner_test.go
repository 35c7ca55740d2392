package remediation_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

func TestAnOwnerCanFollowARepairWithoutTheSeed(t *testing.T) {
	t.Parallel()
	const node = "web-1"
	s := newStage(t, landscape.ShootOptions{Pools: singles("web")})
	s.useRemediator(policy("web", timeout(restart, time.Second), reboot))
	s.Eventually(s.condition).Should(is("True", "NoRepairNeeded"))
	s.Eventually(s.report).Should(HaveField("Remediation.HealthyNodes", BeEquivalentTo(1)))

	s.exclude(node, `"true"`)
	s.breakNode(node)
	s.Eventually(s.condition).Should(And(is("True", "NodesHeld"), says(node)))
	s.Eventually(s.report).Should(HaveField("Remediation.Nodes", ConsistOf(held("Excluded"))))
	s.awaitEvents(node, "RepairHeld")

	s.exclude(node, "null")
	s.awaitCourse(node, "Running: restartServices=TimedOut template=Running")
	s.Eventually(s.condition).Should(And(is("Progressing", "RepairInProgress"), says(node)))

	s.Expect(s.remediator.Report(s.ctx, node, "Succeeded", "False", "No power.")).To(Succeed())
	s.Eventually(s.condition).Should(And(is("False", "RepairExhausted"), says(node)))
	steps := []string{"RepairHeld", "RepairStepStarted", "RepairStepTimedOut", "RepairStepStarted", "RepairStepFailed", "RepairExhausted"}
	s.awaitEvents(node, steps...)

	s.mendNode(node)
	s.Eventually(s.condition).Should(is("True", "NoRepairNeeded"))
	s.Eventually(s.report).Should(And(
		HaveField("Remediation.Nodes", BeEmpty()),
		HaveField("Repairs", ConsistOf(And(HaveField("Spec.NodeName", node), HaveField("Status.Phase", v1alpha1.RepairSucceeded)))),
	))
	s.awaitEvents(node, append(steps, "RepairSucceeded")...)

	kubectl, err := repo.Tool("kubectl")
	s.Expect(err).NotTo(HaveOccurred())
	s.Expect(exec.CommandContext(s.ctx, kubectl, "--kubeconfig", s.API.Kubeconfig, "--cache-dir", t.TempDir(), "describe", "node", node).Output()).
		To(MatchRegexp(`Normal +RepairSucceeded .* shoot-care`))
}

// exclude sets the label to a JSON value.
func (s *stage) exclude(name, value string) {
	s.THelper()
	node := &corev1.Node{}
	node.Name = name
	patch := `{"metadata":{"labels":{"remediation.medik8s.io/exclude-from-remediation":` + value + `}}}`
	s.Expect(s.API.Client.Patch(s.ctx, node, client.RawPatch(types.MergePatchType, []byte(patch)))).To(Succeed())
}

// condition returns NodeRemediationHealthy from the Shoot in the garden.
func (s *stage) condition() (gardencorev1beta1.Condition, error) {
	shoot, err := s.Get(s.ctx)
	if condition := v1beta1helper.GetCondition(shoot.Status.Conditions, v1alpha1.NodeRemediationHealthy); condition != nil {
		return *condition, nil
	}
	return gardencorev1beta1.Condition{}, err
}

func is(status gardencorev1beta1.ConditionStatus, reason string) OmegaMatcher {
	return And(HaveField("Status", status), HaveField("Reason", reason))
}

func (s *stage) report() (*report.Report, error) {
	configMap := &corev1.ConfigMap{}
	if err := s.API.Client.Get(s.ctx, client.ObjectKey{Namespace: "kube-system", Name: "shoot-care"}, configMap); err != nil {
		return nil, err
	}
	return report.Read(configMap)
}

// awaitEvents waits until both the Node and the Shoot have just these Events about the node. A repeat counts twice.
func (s *stage) awaitEvents(node string, reasons ...string) {
	s.THelper()
	about := func(cluster client.Reader, kind, name string) (seen []string, err error) {
		var events corev1.EventList
		err = cluster.List(s.ctx, &events, client.MatchingFields{"involvedObject.kind": kind, "involvedObject.name": name, "source": "shoot-care"})
		for _, event := range events.Items {
			if strings.Contains(event.Message, `"`+node+`"`) {
				seen = append(seen, slices.Repeat([]string{event.Reason}, int(event.Count))...)
			}
		}
		return seen, err
	}
	s.Eventually(about).WithArguments(s.API.Client, "Node", node).Should(ConsistOf(reasons))
	s.Eventually(about).WithArguments(land.Garden.Client, "Shoot", s.Name).Should(ConsistOf(reasons))
}
