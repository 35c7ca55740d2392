package snapshot

import (
	"slices"
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Names that other projects define but do not export.
const (
	// AnnotationMeltdown is what dependency-watchdog puts on a Deployment that it has scaled down.
	AnnotationMeltdown = "dependency-watchdog.gardener.cloud/meltdown-protection-active"
	// AnnotationRestartServices on a Node asks gardener-node-agent to restart services. The agent then removes it.
	AnnotationRestartServices = "worker.gardener.cloud/restart-systemd-services"
	// AnnotationRevision numbers the MachineSets of a MachineDeployment.
	AnnotationRevision = "deployment.kubernetes.io/revision"
	// AnnotationNodeName on a medik8s request names its node.
	AnnotationNodeName = "remediation.medik8s.io/node-name"
	// AnnotationTimedOut tells a medik8s remediator to give up.
	AnnotationTimedOut = "remediation.medik8s.io/nhc-timed-out"
	// MaintenanceNamespace holds the Leases by which medik8s operators claim nodes.
	MaintenanceNamespace = "medik8s-leases"
	// MaintenanceLeasePrefix precedes the node's name in the name of such a Lease.
	MaintenanceLeasePrefix = "node-"
)

// AccessResourceName is the name of the ManagedResource that grants us access to the shoot.
const AccessResourceName = "extension-shoot-care"

// MeltedDown returns the names of the Deployments that dependency-watchdog has scaled down.
func (s *Snapshot) MeltedDown() []string {
	var names []string
	for _, name := range []string{
		v1beta1constants.DeploymentNameClusterAutoscaler,
		v1beta1constants.DeploymentNameKubeControllerManager,
		v1beta1constants.DeploymentNameMachineControllerManager,
	} {
		if deployment := Named(s.Deployments.Value, name); deployment != nil && metav1.HasAnnotation(deployment.ObjectMeta, AnnotationMeltdown) {
			names = append(names, name)
		}
	}
	return names
}

type named interface{ GetName() string }

// Named returns the object of that name from a sorted list, or nil.
func Named[T named](sorted []T, name string) T {
	i, found := slices.BinarySearchFunc(sorted, name, func(object T, name string) int { return strings.Compare(object.GetName(), name) })
	if !found {
		var none T
		return none
	}
	return sorted[i]
}

// SortByName puts a list into the order that a Snapshot promises.
func SortByName[T named](objects []T) []T {
	slices.SortFunc(objects, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}
