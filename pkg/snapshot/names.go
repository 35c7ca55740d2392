package snapshot

// Names that other projects define but do not export.
const (
	// AnnotationMeltdown is what dependency-watchdog puts on a Deployment that it has scaled down.
	AnnotationMeltdown = "dependency-watchdog.gardener.cloud/meltdown-protection-active"
	// AnnotationRestartServices on a Node asks gardener-node-agent to restart services. The agent then removes it.
	AnnotationRestartServices = "worker.gardener.cloud/restart-systemd-services"
	// AnnotationRevision numbers the MachineSets of a MachineDeployment, and the ReplicaSets of a Deployment.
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
