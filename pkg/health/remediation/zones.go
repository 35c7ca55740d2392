package remediation

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// place is the part of a worker pool that lies in one zone.
type place struct{ pool, zone string }

// vacancy is the machines that are wanted in a place and have no node.
type vacancy struct {
	machines int
	// sample is a node of the place, or one with the place's labels. It shows which policies would select the missing nodes.
	sample *snapshot.Node
}

// zoneLacksMachines is zoneOutage against the machines that are wanted, so that the hold does not lift when dead nodes are removed
// and their replacements never join. It is the last guard, because an ordinary replacement leaves a gap too, and
// ReplacementInProgress or MaxConcurrent then says better what the node waits for.
func zoneLacksMachines(s *scheduler, t *target) *hold {
	zone := zoneOf(t.node)
	for i, p := range s.binding(t, healthLimit) {
		if zone == "" || !p.limit().isPercentage() {
			continue
		}
		own, withSpared := p.group.counts(zone)
		present := withSpared.observed
		for at, v := range s.vacancies() {
			if at.zone != zone {
				continue
			}
			if position := slices.Index(s.groupsOf(v.sample, healthLimit), p.group); position >= 0 {
				withSpared.observed += v.machines
				if position == 0 {
					own.observed += v.machines
				}
			}
		}
		count := lo.Ternary(i == 0 && p.limit().missedBy(own), own, withSpared)
		if withSpared.observed > present && p.limit().missedBy(count) {
			return holdf(reason.ZoneOutage, "%d of the %d nodes that zone %q should have are healthy and policy %q needs %d",
				count.healthy, count.observed, zone, p.Name, p.limit().needs(count))
		}
	}
	return nil
}

// vacancies returns the places that have fewer nodes than their MachineDeployments want.
func (n *nodesByPolicy) vacancies() map[place]vacancy {
	if n.vacant != nil {
		return n.vacant
	}
	places := n.placesOfDeployments()
	missing, samples := map[place]int{}, map[place]*snapshot.Node{}
	for _, deployment := range n.MachineDeployments.Value {
		if deployment.DeletionTimestamp == nil {
			missing[places[deployment]] += int(deployment.Spec.Replicas)
		}
	}
	for _, machine := range n.Machines.Value {
		if machinePreserved(machine) && snapshot.Named(n.Inside.Nodes.Value, machine.Labels[machinev1alpha1.NodeLabelKey]) == nil {
			missing[places[n.machines.deploymentOf(machine)]]--
		}
	}
	for _, node := range n.Inside.Nodes.Value {
		machine := n.machines.machineOf(node.Name)
		at := cmp.Or(places[n.machines.deploymentOf(machine)], place{poolName(node, machine), zoneOf(node)})
		// A node that is joining or leaving has not been counted, unless it is under repair.
		counted := n.byUID[node.UID] != nil || !n.machines.leaving(node, machine) && !joining(machine)
		if node.ManagedByMCM() && (counted || node.Is(corev1.NodeReady)) {
			missing[at]--
			samples[at] = node
		}
	}
	n.vacant = map[place]vacancy{}
	for at, machines := range missing {
		if machines > 0 {
			n.vacant[at] = vacancy{machines, cmp.Or(samples[at], n.nodeIn(at))}
		}
	}
	return n.vacant
}

// placesOfDeployments returns where each MachineDeployment's machines run. Its nodes show that. For one without any node it
// follows from the name, which ends in the pool and the number of the pool's zone.
func (n *nodesByPolicy) placesOfDeployments() map[*machinev1alpha1.MachineDeployment]place {
	places := map[*machinev1alpha1.MachineDeployment]place{}
	for _, node := range n.Inside.Nodes.Value {
		machine := n.machines.machineOf(node.Name)
		if deployment := n.machines.deploymentOf(machine); deployment != nil && zoneOf(node) != "" {
			places[deployment] = place{poolName(node, machine), zoneOf(node)}
		}
	}
	// A cloud may label its nodes with another name for the zone than the Shoot has.
	zoneLabels, empty := map[string]string{}, map[*machinev1alpha1.MachineDeployment]place{}
	for _, pool := range n.Shoot.Spec.Provider.Workers {
		for i, zone := range pool.Zones {
			deployment := snapshot.Named(n.MachineDeployments.Value, fmt.Sprintf("%s-%s-z%d", n.Namespace, pool.Name, i+1))
			if at, known := places[deployment]; known {
				zoneLabels[zone] = at.zone
			} else if deployment != nil {
				empty[deployment] = place{pool.Name, zone}
			}
		}
	}
	for deployment, at := range empty {
		places[deployment] = place{at.pool, cmp.Or(zoneLabels[at.zone], at.zone)}
	}
	return places
}

// nodeIn returns a node with the labels that every node in the place has.
func (n *nodesByPolicy) nodeIn(at place) *snapshot.Node {
	labels := map[string]string{v1beta1constants.LabelWorkerPool: at.pool, corev1.LabelTopologyZone: at.zone}
	maps.Copy(labels, n.machines.pool(at.pool).Labels)
	return snapshot.NewNode(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Labels: labels}})
}
