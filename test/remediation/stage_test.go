package remediation_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/medik8s"
)

const (
	patience = 3 * time.Minute
	// neverSilent is a grace period that no overload exceeds.
	neverSilent = 10 * time.Minute

	restartAnnotation = "worker.gardener.cloud/restart-systemd-services"

	restart = "{restartServices: {}, timeout: 1h}"
	replace = "{replaceMachine: {}, timeout: 1h}"
	reboot  = "{template: " + medik8s.Template + ", timeout: 1h}"
)

// stage is one test's view of a shoot.
type stage struct {
	*WithT
	*landscape.Shoot
	ctx        context.Context
	remediator medik8s.Remediator
	// inside carries the operator's requests to the shoot.
	inside *httpfault.Proxy
}

// newStage returns once the operator has read the shoot's nodes.
func newStage(t *testing.T, options landscape.ShootOptions) *stage {
	s := (&stage{}).in(t)
	options.NoExtension = true
	var err error
	s.Shoot, err = land.AddShoot(s.ctx, options)
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.Stop)
	s.remediator = medik8s.Remediator{Shoot: s.API}
	s.inside, err = httpfault.ForShoot(s.ctx, land, s.Shoot)
	s.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(s.inside.Close)
	s.Expect(s.CreateExtension(s.ctx)).To(Succeed())
	s.Eventually(s.status).Should(HaveField("ObservedNodes", BeNumerically(">", 0)))
	return s
}

// in returns the stage for a subtest.
func (s *stage) in(t *testing.T) *stage {
	sub := *s
	sub.WithT, sub.ctx = NewWithT(t), t.Context()
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(operator.Tail())
		}
	})
	sub.SetDefaultEventuallyTimeout(patience)
	sub.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	return &sub
}

// together runs a subtest beside the others.
func (s *stage) together(t *testing.T, name string, test func(*stage)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(s.in(t))
	})
}

// singles returns pools of one node, which is <pool>-1.
func singles(names ...string) []landscape.Pool {
	var pools []landscape.Pool
	for _, name := range names {
		pools = append(pools, landscape.Pool{Name: name, Nodes: 1})
	}
	return pools
}

// ownLimits work like the defaults in these small pools. A policy that omitted them would share its limits with the other
// pools, whose nodes other tests break at the same time.
const ownLimits = "minHealthy: 52%, maxConcurrent: 11%, maxPerHour: 7"

// policy gives a pool's broken nodes these steps at once.
func policy(pool string, steps ...string) string {
	return policyFor(pool, `{type: Broken, status: "True", duration: 0s}, {type: Ready, status: Unknown, duration: 1h}`, steps...)
}

// policyFor has no cooldown, which would also follow each time that a test has kept the operator away.
func policyFor(pool, conditions string, steps ...string) string {
	return fmt.Sprintf("{name: %[1]s, nodeSelector: {matchLabels: {worker.gardener.cloud/pool: %[1]s}}, %s, healthyDelay: 1s, stormCooldown: 0s, unhealthyConditions: [%s], steps: [%s]}",
		pool, ownLimits, conditions, strings.Join(steps, ", "))
}

func careConfig(policies ...string) string {
	return "remediation: {policies: [" + strings.Join(policies, ", ") + "]}"
}

func timeout(step string, after time.Duration) string {
	return strings.Replace(step, "timeout: 1h", "timeout: "+after.String(), 1)
}

func (s *stage) setBroken(node string, status corev1.ConditionStatus) {
	s.THelper()
	s.Expect(s.Nodes.SetCondition(s.ctx, node, corev1.NodeCondition{Type: "Broken", Status: status, Reason: "Test"})).To(Succeed())
}

func (s *stage) breakNode(node string) { s.THelper(); s.setBroken(node, corev1.ConditionTrue) }
func (s *stage) mendNode(node string)  { s.THelper(); s.setBroken(node, corev1.ConditionFalse) }

// pause sets the ShootHealth's pause requests, which are JSON.
func (s *stage) pause(requests string) {
	s.THelper()
	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: v1alpha1.ShootHealthName}}
	s.Expect(land.Seed.Client.Patch(s.ctx, health, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"pauseRequests":`+requests+`}}`)))).To(Succeed())
}

func (s *stage) status() (v1alpha1.RemediationStatus, error) {
	health, err := s.Health(s.ctx)
	if err != nil || health.Status.Remediation == nil {
		return v1alpha1.RemediationStatus{}, err
	}
	return *health.Status.Remediation, nil
}

// listed polls what the ShootHealth says of a node. It is the zero value for a healthy one.
func (s *stage) listed(node string) func() (v1alpha1.NodeStatus, error) {
	return func() (v1alpha1.NodeStatus, error) {
		status, err := s.status()
		for _, listed := range status.Nodes {
			if listed.Name == node {
				return listed, nil
			}
		}
		return v1alpha1.NodeStatus{}, err
	}
}

func held(reason string) OmegaMatcher {
	return And(HaveField("State", v1alpha1.NodeHeld), HaveField("Reason", reason))
}

func says(text string) OmegaMatcher { return HaveField("Message", ContainSubstring(text)) }

func gone() OmegaMatcher { return MatchError(apierrors.IsNotFound, "IsNotFound") }

func (s *stage) repairsOf(node string) ([]v1alpha1.NodeRemediation, error) {
	var all v1alpha1.NodeRemediationList
	err := land.Seed.Client.List(s.ctx, &all, client.InNamespace(s.Namespace))
	var repairs []v1alpha1.NodeRemediation
	for _, repair := range all.Items {
		if repair.Spec.NodeName == node {
			repairs = append(repairs, repair)
		}
	}
	return repairs, err
}

// course sums up all of a node's repairs, each as "Phase: step=State step=State".
func (s *stage) course(node string) (string, error) {
	repairs, err := s.repairsOf(node)
	var lines []string
	for _, repair := range repairs {
		line := string(repair.Status.Phase) + ":"
		for _, step := range repair.Status.Steps {
			line += fmt.Sprintf(" %s=%s", step.Kind, step.State)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; "), err
}

func (s *stage) awaitCourse(node, want string) {
	s.THelper()
	s.Eventually(s.course).WithArguments(node).Should(Equal(want), func() string {
		listed, _ := s.listed(node)()
		return "The ShootHealth says: " + listed.Message
	})
}

func (s *stage) awaitRepairPass() {
	s.THelper()
	s.Expect(s.AwaitRepairPass(s.ctx)).To(Succeed())
}

func (s *stage) annotations(node string) (map[string]string, error) {
	object := &corev1.Node{}
	err := s.API.Client.Get(s.ctx, client.ObjectKey{Name: node}, object)
	return object.Annotations, err
}

func (s *stage) restarts(node string) (int, error) { return s.Nodes.Restarts(node, "kubelet.service") }

// machinePath is how requests for the node's Machine end.
func (s *stage) machinePath(node string) string {
	s.THelper()
	machine, err := s.MachineOf(s.ctx, node)
	s.Expect(err).NotTo(HaveOccurred())
	return s.path("machines/" + machine.Name + "$")
}

func (s *stage) path(resource string) string { return "/namespaces/" + s.Namespace + "/" + resource }

// deletions returns the operator's deletions that the seed has carried out.
func deletions(path string) []httpfault.Request {
	return seed.Requests(httpfault.On(http.MethodDelete, path).And(func(r httpfault.Request) bool { return r.Status == http.StatusOK }))
}

// interventions returns the operator's attempts to change anything but its reports.
func (s *stage) interventions() []httpfault.Request {
	return append(seed.Requests(httpfault.Writes(s.path("(machine|noderemediations)"))), s.inside.Requests(httpfault.Writes("/nodes|/leases|"+medik8s.Group))...)
}
