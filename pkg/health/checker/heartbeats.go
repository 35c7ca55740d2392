package checker

import (
	"fmt"
	"slices"

	nodeagentconfigv1alpha1 "github.com/gardener/gardener/pkg/apis/config/nodeagent/v1alpha1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// expiredLeasesPercent is the share of expired kubelet Leases at which Gardener fails the condition. It is an early
// warning: at 60%, dependency-watchdog scales controllers down.
const expiredLeasesPercent = 20

func (w *workerCheck) nodeAgents() {
	if !w.ReadableInShoot("the nodes' Leases", w.Inside.Leases.Err) {
		return
	}
	agents := w.Inside.Leases.Value.Agent
	for _, node := range w.nodes {
		if !node.expectsAgent() {
			continue
		}
		switch live, exists := agents.Advance(node.Name); {
		case live, w.readySinceLeasesWereRead(node):
		case exists && snapshot.Named(w.Inside.Leases.Value.Agent, node.Name).Future != nil:
			w.Add(failure(reason.NodeAgentUnhealthy, "Node", node.Name,
				"has a gardener-node-agent whose Lease is dated in the future and was not seen to be renewed. Check the node's clock."))
		case exists:
			w.Add(failure(reason.NodeAgentUnhealthy, "Node", node.Name, "has a gardener-node-agent whose Lease has expired."))
		default:
			w.Add(failure(reason.NodeAgentUnhealthy, "Node", node.Name, "has no running gardener-node-agent: there is no Lease."))
		}
	}
}

func (w *workerCheck) systemdUnits() {
	for _, node := range w.nodes {
		if !node.expectsAgent() || node.Is(nodeagentconfigv1alpha1.ConditionTypeSystemdUnitsReady) {
			continue
		}
		if units, reported := node.Condition(nodeagentconfigv1alpha1.ConditionTypeSystemdUnitsReady); reported {
			w.Add(failure(reason.SystemdUnitsNotReady, "Node", node.Name, "has systemd units that are not ready: "+withoutAges(units.Message)))
		}
	}
}

func (w *workerCheck) kubeletLeases() {
	if !w.watchdogProbes() || !w.ReadableInShoot("the nodes' Leases", w.Inside.Leases.Err) {
		return
	}
	leases := w.Inside.Leases.Value.Kubelet
	var expired, future, total int
	for _, beat := range leases {
		if beat.Live {
			continue
		}
		if node := snapshot.Named(w.nodes, beat.Node); node.Node != nil && !node.preserved && !w.readySinceLeasesWereRead(node) {
			expired++
			if beat.Future != nil {
				future++
			}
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
	if 100*expired < expiredLeasesPercent*total {
		return
	}
	message := fmt.Sprintf("%d of %d kubelet Leases have expired. If more do, dependency-watchdog scales controllers down.", expired, total)
	if future > 0 {
		message += fmt.Sprintf(" That includes %d dated in the future and not seen to be renewed: check the nodes' clocks.", future)
	}
	w.Add(v1alpha1.Finding{Reason: reason.TooManyExpiredNodeLeases, Message: message})
}

func (n worker) expectsAgent() bool {
	return n.managed && !n.down && !n.preserved
}

// readySinceLeasesWereRead reports whether the node became ready after the Leases were read. Nodes are watched and Leases
// are polled, so its Leases may then only look expired. They are read again at once, and a node that was failing has not recovered
// before that: one whose kubelet can post its status but renew no Lease turns ready again and again.
func (w *workerCheck) readySinceLeasesWereRead(node worker) bool {
	if !w.Inside.Leases.Value.Outdated.Has(node.Name) {
		return false
	}
	w.Pending = w.Pending || slices.ContainsFunc(w.Previous().Findings, func(f v1alpha1.Finding) bool { return f.Kind == "Node" && f.Name == node.Name })
	return true
}
