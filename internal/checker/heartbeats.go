package checker

import (
	"fmt"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// At 60% dependency-watchdog scales controllers down. Gardener warns well before that.
const expiredLeasesPercent = 20

func (w *workerCheck) nodeAgents() {
	if !w.Readable("the nodes' Leases", w.Inside.Leases.Err) {
		return
	}
	agents := w.Inside.Leases.Value.Agent
	for _, node := range w.nodes {
		if !node.expectsAgent() {
			continue
		}
		switch live, exists := agents.Advance(node.Name); {
		case live, w.readySinceLeasesWereRead(node):
		case exists:
			w.Add(failure("NodeAgentUnhealthy", "Node", node.Name, "has a gardener-node-agent whose Lease has expired."))
		default:
			w.Add(failure("NodeAgentUnhealthy", "Node", node.Name, "has no running gardener-node-agent: there is no Lease."))
		}
	}
}

func (w *workerCheck) systemdUnits() {
	for _, node := range w.nodes {
		if !node.expectsAgent() || node.Is(nodeagentconfigv1alpha1.ConditionTypeSystemdUnitsReady) {
			continue
		}
		if units, reported := node.Condition(nodeagentconfigv1alpha1.ConditionTypeSystemdUnitsReady); reported {
			w.Add(failure("SystemdUnitsNotReady", "Node", node.Name, "has systemd units that are not ready: "+units.Message))
		}
	}
}

func (w *workerCheck) kubeletLeases() {
	if !w.watchdogProbes() || !w.Readable("the nodes' Leases", w.Inside.Leases.Err) {
		return
	}
	leases := w.Inside.Leases.Value.Kubelet
	var expired, total int
	for _, beat := range leases {
		if beat.Live {
			continue
		}
		if node := snapshot.Named(w.nodes, beat.Node); node.Node != nil && !node.preserved && !w.readySinceLeasesWereRead(node) {
			expired++
		}
	}
	if expired == 0 {
		return
	}
	for _, node := range w.Inside.Nodes.Value {
		if _, exists := leases.Advance(node.Name); exists {
			total++
		}
	}
	if 100*expired >= expiredLeasesPercent*total {
		w.Add(v1alpha1.Finding{Reason: "TooManyExpiredNodeLeases", Message: fmt.Sprintf(
			"%d of %d kubelet Leases have expired. If more do, dependency-watchdog scales controllers down.", expired, total)})
	}
}

func (n worker) expectsAgent() bool {
	return n.managed && !n.down && !n.preserved
}

// readySinceLeasesWereRead reports whether the watch, which is ahead of the poll, has just seen the node come up. Its
// Leases are then older news than the node, and the poll that follows at once judges them.
func (w *workerCheck) readySinceLeasesWereRead(node worker) bool {
	return w.Inside.Leases.Value.Outdated.Has(node.Name)
}
