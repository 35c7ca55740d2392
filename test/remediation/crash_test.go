package remediation_test

import (
	"context"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/medik8s"
)

// One repair goes through all three kinds of step. The operator dies twice at each write that it makes: with the request
// lost, and then with the request carried out and the answer lost.
func TestTheOperatorIsKilledBeforeAndAfterEachWrite(t *testing.T) {
	const node = "web-1"
	s := newStage(t, landscape.ShootOptions{Full: true, GracePeriod: neverSilent, Pools: []landscape.Pool{{Name: "web", Nodes: 2}, {Name: "kept", Nodes: 1}}})
	s.useRemediator(policy("web", timeout(restart, time.Second), reboot, replace))
	s.exclude("kept-1", `"true"`)
	s.breakNode("kept-1")
	s.awaitEvents("kept-1", "RepairHeld")
	machine, letGo := s.machinePath(node), sync.OnceFunc(s.keepTerminating(node))

	k := &killer{stages: map[string]int{}, killed: make(chan struct{}, 1)}
	for _, fault := range append(k.arm(seed, s.path("(machines|noderemediations)")), k.arm(s.inside, "/nodes|/leases|"+medik8s.Group)...) {
		defer fault.Release()
	}
	t.Cleanup(func() {
		if t.Failed() {
			// The other tests need an operator.
			k.restart(s)
		}
	})
	fail := sync.OnceFunc(func() {
		s.Expect(s.remediator.Report(s.ctx, node, medik8s.Succeeded, metav1.ConditionFalse, "")).To(Succeed())
	})
	s.breakNode(node)
	for ended := false; !ended; {
		// Each run has this long to get to its next write.
		s.Eventually(func() (string, error) {
			if len(k.killed) > 0 {
				return "killed", nil
			}
			course, err := s.course(node)
			if strings.HasSuffix(course, "template=Running") {
				fail()
			} else if strings.HasSuffix(course, "replaceMachine=Running") {
				letGo()
			}
			return course, err
		}).WithPolling(50 * time.Millisecond).Should(Or(Equal("killed"), MatchRegexp("^(Succeeded|Superseded|Aborted)")))
		// The write that ends the repair is followed by a kill too.
		s.Eventually(k.killed).WithPolling(time.Millisecond).Should(Receive())
		k.restart(s)
		course, err := s.course(node)
		s.Expect(err).NotTo(HaveOccurred())
		ended = course != "" && !strings.HasPrefix(course, "Running")
	}

	// The next test must not meet an operator that is still filling its caches.
	s.Expect(operator.WaitUntilReady(s.ctx)).To(Succeed())

	s.Expect(s.course(node)).To(Equal("Succeeded: restartServices=TimedOut template=Failed replaceMachine=Succeeded"))
	s.Expect(k.survived()).To(Equal([]string{
		"POST noderemediations",
		"PATCH nodes", "PATCH noderemediations", "PATCH noderemediations", "PATCH nodes",
		"POST leases", "PUT leases", "POST reboots", "PATCH noderemediations", "PATCH noderemediations", "PATCH reboots",
		"PATCH machines", "DELETE machines", "PATCH noderemediations",
		"DELETE reboots", "DELETE leases", "PATCH noderemediations",
	}))
	s.Eventually(s.status).Should(And(HaveField("Phase", v1alpha1.PhaseEnabled), HaveField("HealthyNodes", BeEquivalentTo(2))))
	s.Expect(deletions(s.path("machines"))).To(ConsistOf(HaveField("Path", MatchRegexp(machine))))
	s.Expect(s.DeletedMachines()).To(ConsistOf(HaveField("Node", node)))
	s.Expect(s.inside.Requests(httpfault.On(http.MethodPost, medik8s.Resource))).To(HaveLen(2), "one was lost, and one was carried out")
	s.Expect(s.remediator.Request(s.ctx, node)).Error().To(gone())
	s.Expect(s.remediator.Lease(s.ctx, node)).Error().To(gone())

	s.awaitEvents(node, "RepairStepStarted", "RepairStepTimedOut", "RepairStepStarted", "RepairStepFailed", "RepairStepStarted", "RepairSucceeded")
	s.awaitEvents("kept-1", "RepairHeld")
}

// killer kills the operator at the first attempt at each write, and after the first that succeeds.
type killer struct {
	killed chan struct{}

	mu     sync.Mutex
	stages map[string]int
	done   []string

	// process is held while the operator is killed or started.
	process sync.Mutex
}

const (
	untried = iota
	killedBefore
	killedAfter
)

func (k *killer) arm(proxy *httpfault.Proxy, paths string) []*httpfault.Fault {
	writes := httpfault.Writes(paths)
	return []*httpfault.Fault{
		proxy.Add(httpfault.Rule{
			Match: writes.And(func(r httpfault.Request) bool { return k.advance(r, untried) }), Drop: true,
			Before: func(httpfault.Request) { k.kill() },
		}),
		proxy.Add(httpfault.Rule{Match: writes, After: func(r httpfault.Request) {
			if r.Status < http.StatusBadRequest && k.advance(r, killedBefore) {
				k.kill()
			}
		}}),
	}
}

// incidental is what differs between two attempts at one write.
var incidental = regexp.MustCompile(`"\d{4}-\d\d-\d\dT[^"]*"|"resourceVersion":"\d+"`)

// advance takes the write to its next stage, if it is at that one.
func (k *killer) advance(r httpfault.Request, from int) bool {
	name := r.Method + " " + path.Base(r.Path)
	if r.Method != http.MethodPost {
		name = r.Method + " " + path.Base(path.Dir(r.Path))
	}
	write := name
	// Signing a Machine that is signed already is the same write again.
	if r.Method == http.MethodPatch && !strings.HasSuffix(name, "machines") {
		write += incidental.ReplaceAllString(string(r.Body), "")
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stages[write] != from {
		return false
	}
	if k.stages[write]++; k.stages[write] == killedAfter {
		k.done = append(k.done, name)
	}
	return true
}

func (k *killer) survived() []string {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.done
}

func (k *killer) kill() {
	k.process.Lock()
	defer k.process.Unlock()
	operator.Kill()
	k.killed <- struct{}{}
}

// restart does not wait for the operator, which may be killed again before it says that it is ready.
func (k *killer) restart(s *stage) {
	k.process.Lock()
	defer k.process.Unlock()
	operator.Options.NoWait = true
	s.Expect(operator.Restart(context.Background())).To(Succeed())
}
