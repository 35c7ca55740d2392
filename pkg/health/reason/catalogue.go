package reason

import (
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	unknown          = gardencorev1beta1.ConditionUnknown
	progressing      = gardencorev1beta1.ConditionProgressing
	systemComponents = gardencorev1beta1.ShootSystemComponentsHealthy
	observability    = gardencorev1beta1.ShootObservabilityComponentsHealthy
)

// The root causes, the deepest first: see Depth. One that is new needs no constant in pkg/apis: write its name here.
var (
	NodeDown = declare(Row{Name: v1alpha1.CauseNodeDown, Group: PodFault, Shared: WithinSeed,
		Meaning: "The Pod's node is not ready, or it cannot be scheduled and a node that would take it is not ready"})
	QuotaExceeded = declare(Row{Name: v1alpha1.CauseQuotaExceeded, Group: PodFault, Shared: WithinSeed,
		Meaning: "A ResourceQuota, or a webhook's quota, refuses the Pod"})
	PodsRejected = declare(Row{Name: v1alpha1.CausePodsRejected, Group: PodFault, Shared: WithinSeed,
		Meaning: "Something else refuses the Pod, such as a webhook or a missing ServiceAccount"})
	NotScheduled = declare(Row{Name: v1alpha1.CauseNotScheduled, Group: PodFault, Shared: WithinSeed,
		Meaning: "No scheduler has looked at the Pod for 10 seconds, or it waits at a scheduling gate"})
	VolumeUnavailable = declare(Row{Name: v1alpha1.CauseVolumeUnavailable, Group: PodFault,
		Meaning: "A claim is not bound, or a volume is in a zone without a node, does not attach or does not mount"})
	InsufficientResources = declare(Row{Name: v1alpha1.CauseInsufficientResources, Group: PodFault, Shared: WithinSeed,
		Meaning: "A node would take the Pod if it had room"})
	NoMatchingNode = declare(Row{Name: v1alpha1.CauseNoMatchingNode, Group: PodFault,
		Meaning: "Selectors, affinity, taints or cordons rule out every node"})
	ConfigurationMissing = declare(Row{Name: v1alpha1.CauseConfigurationMissing, Group: PodFault,
		Meaning: "A Secret or ConfigMap is missing, or a key in one"})
	ImagePullFailed = declare(Row{Name: v1alpha1.CauseImagePullFailed, Group: PodFault, Shared: AcrossSeeds,
		Meaning: "An image cannot be pulled"})
	OutOfMemory = declare(Row{Name: v1alpha1.CauseOutOfMemory, Group: PodFault, AtRunTime: true,
		Meaning: "A container was killed for its memory"})
	ProbeFailed = declare(Row{Name: v1alpha1.CauseProbeFailed, Group: PodFault, AtRunTime: true, MayFollow: true,
		Meaning: "A probe restarts a container, or keeps it from being ready"})
	CrashLoop = declare(Row{Name: v1alpha1.CauseCrashLoop, Group: PodFault, AtRunTime: true, MayFollow: true,
		Meaning: "A container keeps exiting, or cannot be started"})

	MachineCreationFailed = declare(Row{Name: v1alpha1.CauseMachineCreationFailed, Group: MachineFault,
		MendedBy: OwnerOrOperator, Shared: AcrossSeeds, Meaning: "The cloud refuses a Machine"})
	MachineNotJoining = declare(Row{Name: v1alpha1.CauseMachineNotJoining, Group: MachineFault, MendedBy: OwnerOrOperator,
		Meaning: "A Machine has started, but has not joined after 10 minutes"})
	DrainBlocked = declare(Row{Name: v1alpha1.CauseDrainBlocked, Group: MachineFault, MendedBy: OwnerOrOperator,
		Meaning: "A Machine's drain has failed, or has taken 10 minutes"})
)

// The reasons of conditions that are True.
var (
	HealthzRequestSucceeded = declare(Row{Name: "HealthzRequestSucceeded", Group: Healthy,
		Meaning: "The API server answers /healthz."})
	ControlPlaneRunning = declare(Row{Name: "ControlPlaneRunning", Group: Healthy,
		Meaning: "The control plane is healthy."})
	ObservabilityComponentsRunning = declare(Row{Name: "ObservabilityComponentsRunning", Group: Healthy,
		Meaning: "Monitoring and logging are healthy."})
	SystemComponentsRunning = declare(Row{Name: "SystemComponentsRunning", Group: Healthy,
		Meaning: "The system components are healthy."})
	EveryNodeReady = declare(Row{Name: "EveryNodeReady", Group: Healthy,
		Meaning: "Every node is ready."})
	ChecksPassed = declare(Row{Name: "ChecksPassed", Group: Healthy,
		Meaning: "Every custom check passes."})
	NoRepairNeeded = declare(Row{Name: "NoRepairNeeded", Group: Healthy,
		Meaning: "No node needs a repair."})
)

// The reasons that belong to no one condition.
var (
	ConditionCheckError = declare(Row{Name: gardencorev1beta1.ConditionCheckError, Group: AnyCondition, Status: unknown,
		Meaning: "Something that the condition needs could not be read"})
	VerdictStale = declare(Row{Name: v1alpha1.ReasonVerdictStale, Group: AnyCondition, Status: unknown,
		Meaning: "The verdict is out of date: the seed refuses the new one, or the operator has stopped"})
	TooManyChanges = declare(Row{Name: "TooManyChanges", Group: AnyCondition, Status: progressing,
		Meaning: "The shoot changes faster than its status is written. This changes no condition"})
	ConditionNotChecked = declare(Row{Name: "ConditionNotChecked", Group: AnyCondition, Status: unknown,
		Meaning: "The shoot is hibernated or self-hosted"})
	HibernationFailed = declare(Row{Name: "HibernationFailed", Group: AnyCondition, MendedBy: OwnerOrOperator,
		Meaning: "Going to sleep has run into an error"})
	WakeUpFailed = declare(Row{Name: "WakeUpFailed", Group: AnyCondition, MendedBy: OwnerOrOperator,
		Meaning: "Waking up has run into an error"})
	OtherCauses = declare(Row{Name: v1alpha1.CauseOthers, Group: AnyCondition,
		Meaning: "It stands for the causes that did not fit in the list"})
)

// The findings of Gardener's five conditions.
var (
	HealthzRequestFailed = declare(Row{Name: "HealthzRequestFailed", Group: ControlPlane,
		Meaning: "`/healthz` failed or did not answer"})
	HealthzRequestError = declare(Row{Name: "HealthzRequestError", Group: ControlPlane,
		Meaning: "`/healthz` answered with a status other than 200"})
	EtcdMissing = declare(Row{Name: "EtcdMissing", Group: ControlPlane,
		Meaning: "There is no `etcd-main` or `etcd-events`"})
	EtcdUnhealthy = declare(Row{Name: "EtcdUnhealthy", Group: ControlPlane,
		Meaning: "An Etcd is not ready, or its backup fails"})
	DeploymentMissing = declare(Row{Name: "DeploymentMissing", Group: ControlPlane,
		Meaning: "A required Deployment is absent"})
	DeploymentUnhealthy = declare(Row{Name: "DeploymentUnhealthy", Group: ControlPlane,
		Meaning: "A Deployment is unavailable or stuck, or a required one is scaled to zero"})
	ControllersScaledDown = declare(Row{Name: "ControllersScaledDown", Group: ControlPlane,
		Meaning: "dependency-watchdog has scaled controllers down"})
	StatefulSetMissing = declare(Row{Name: "StatefulSetMissing", Group: ControlPlane,
		Meaning: "One of `monitoring.requiredStatefulSets` is absent"})
	StatefulSetUnhealthy = declare(Row{Name: "StatefulSetUnhealthy", Group: ControlPlane,
		Meaning: "A monitoring StatefulSet, such as Prometheus's, lacks ready replicas"})

	NodeUnhealthy = declare(Row{Name: "NodeUnhealthy", Group: Nodes, MendedBy: OwnerOrOperator,
		Meaning: "It is not ready, has no network, is under pressure, or has a condition for which MCM replaces it"})
	VersionParseError = declare(Row{Name: "VersionParseError", Group: Nodes,
		Meaning: "The kubelet's version is not a version"})
	KubeletVersionMismatch = declare(Row{Name: "KubeletVersionMismatch", Group: Nodes,
		Meaning: "The kubelet runs an older patch of the pool's minor version"})
	MissingNodes = declare(Row{Name: "MissingNodes", Group: Nodes, MendedBy: OwnerOrOperator,
		Meaning: "A pool has fewer nodes than its minimum"})
	OperatingSystemConfigOutdated = declare(Row{Name: "OperatingSystemConfigOutdated", Group: Nodes,
		Meaning: "A node has not applied its pool's configuration, or the Secret with it is missing"})
	NodeAgentUnhealthy = declare(Row{Name: "NodeAgentUnhealthy", Group: Nodes,
		Meaning: "The Lease of gardener-node-agent is missing, expired or dated in the future"})
	SystemdUnitsNotReady = declare(Row{Name: "SystemdUnitsNotReady", Group: Nodes,
		Meaning: "The agent reports failed units"})
	NodesRollOutScalingUp = declare(Row{Name: "NodesRollOutScalingUp", Group: Nodes, MendedBy: OwnerOrOperator,
		Meaning: "Too few nodes are ready and schedulable, during a rollout or although enough are registered"})
	NodesScalingUp = declare(Row{Name: "NodesScalingUp", Group: Nodes, MendedBy: OwnerOrOperator,
		Meaning: "Fewer nodes are registered than wanted"})
	NodesScalingDown = declare(Row{Name: "NodesScalingDown", Group: Nodes, MendedBy: OwnerOrOperator,
		Meaning: "More nodes are registered than wanted"})
	TooManyExpiredNodeLeases = declare(Row{Name: "TooManyExpiredNodeLeases", Group: Nodes,
		Meaning: "20% or more of the kubelets' Leases have expired"})

	OutdatedStatus = declare(Row{Name: gardencorev1beta1.OutdatedStatusError, Group: ManagedResource,
		Meaning: "Its last change has not been observed"})
	ProgressingRolloutStuck = declare(Row{Name: gardencorev1beta1.ManagedResourceProgressingRolloutStuck, Group: ManagedResource,
		Meaning: "It has rolled out for `managedResourceProgressingThreshold`"})
	MissingManagedResourceCondition = declare(Row{Name: gardencorev1beta1.ManagedResourceMissingConditionError,
		Group: ManagedResource, Meaning: "It lacks one of its three conditions"})
)

// The findings about another extension's report. The kind of its resource goes in front, as in WorkerUnhealthyReport.
var (
	UnhealthyReport = declare(Row{Name: "UnhealthyReport", Group: ExtensionReport, MendedBy: OwnerOrOperator,
		Meaning: "The extension reports a failure, whose codes are kept"})
	OutdatedHealthCheckReport = declare(Row{Name: "OutdatedHealthCheckReport", Group: ExtensionReport, Status: unknown,
		Meaning: "Its heartbeat is missing, older than `staleExtensionThreshold`, or over 5 minutes in the future"})
)

// The findings of the checks that only gardenlet makes. They need a port-forward into the shoot, or a query to Prometheus,
// and we have the right to neither.
var (
	NoTunnelDeployed = declare(Row{Name: "NoTunnelDeployed", Group: Gardenlet, CopiedFrom: systemComponents,
		Meaning: "The VPN tunnel has no Pod"})
	TunnelConnectionBroken = declare(Row{Name: "TunnelConnectionBroken", Group: Gardenlet, CopiedFrom: systemComponents,
		Meaning: "The VPN tunnel does not connect"})
	PrometheusHealthCheckDown = declare(Row{Name: "PrometheusHealthCheckDown", Group: Gardenlet, CopiedFrom: observability,
		Meaning: "Prometheus's health rules fail"})
	PrometheusHealthCheckError = declare(Row{Name: "PrometheusHealthCheckError", Group: Gardenlet, CopiedFrom: observability,
		Meaning: "Those rules cannot be queried"})
)

// The findings of custom checks, in the order in which they are listed, and those of NodeRemediationHealthy.
var (
	CheckFailed = declare(Row{Name: "CheckFailed", Group: CustomCheck, MendedBy: OwnerOrOperator,
		Meaning: "An object fails or is past its progress deadline, or `aggregate` is false"})
	CheckInProgress = declare(Row{Name: "CheckInProgress", Group: CustomCheck, Status: progressing, MendedBy: OwnerOrOperator,
		Meaning: "An object is not healthy yet"})
	CheckError = declare(Row{Name: "CheckError", Group: CustomCheck, Status: unknown, MendedBy: OwnerOrOperator,
		Meaning: "An object gives no sign of health or cannot be read, an expression is faulty, or a limit was passed"})
	TooFewResources = declare(Row{Name: "TooFewResources", Group: CustomCheck, MendedBy: OwnerOrOperator,
		Meaning: "Fewer than `minCount` objects match, or the kind is not installed"})

	RepairExhausted = declare(Row{Name: "RepairExhausted", Group: Remediation, MendedBy: OwnerOrOperator,
		Meaning: "No step helped"})
	RepairTooOld = declare(Row{Name: "RepairTooOld", Group: Remediation, MendedBy: OwnerOrOperator,
		Meaning: "A repair has been open for 48 hours"})
	NodeHeldTooLong = declare(Row{Name: "NodeHeldTooLong", Group: Remediation, MendedBy: OwnerOrOperator,
		Meaning: "A node has been held for an hour, and not deliberately"})
	RepairInProgress = declare(Row{Name: "RepairInProgress", Group: Remediation, Status: progressing,
		Meaning: "A repair runs"})
	RepairDue = declare(Row{Name: "RepairDue", Group: Remediation, Status: progressing,
		Meaning: "A repair is about to start"})
	NodesHeld = declare(Row{Name: "NodesHeld", Group: Remediation, Status: progressing,
		Meaning: "A node is held"})
	DryRun = declare(Row{Name: string(v1alpha1.ModeDryRun), Group: Remediation, Status: progressing,
		Meaning: "A repair is only reported"})
)

// The holds. Package remediation has the order in which they are tried.
var (
	InvalidConfiguration = declare(Row{Name: v1alpha1.ReasonInvalidConfiguration, Group: ShootHold,
		MendedBy: Owner, NeedsPerson: true, Meaning: "The CareConfig is invalid, on the Extension or on the Shoot"})
	TemplateNotFound = declare(Row{Name: v1alpha1.ReasonTemplateNotFound, Group: ShootHold,
		MendedBy: OwnerOrOperator, NeedsPerson: true, Meaning: "A template is missing or malformed"})
	ConflictingRemediator = declare(Row{Name: v1alpha1.ReasonConflictingRemediator, Group: ShootHold,
		MendedBy: Owner, NeedsPerson: true, Meaning: "The shoot has a medik8s NodeHealthCheck or an OpenShift MachineHealthCheck"})
	Paused = declare(Row{Name: v1alpha1.ReasonPaused, Group: ShootHold, MendedBy: OwnerOrOperator, Deliberate: true,
		Meaning: "There is a pause request"})
	ShootLifecycle = declare(Row{Name: v1alpha1.ReasonShootLifecycle, Group: ShootHold,
		MendedBy: OwnerOrOperator, Deliberate: true, Outage: true,
		Meaning: "The Shoot is being created, hibernated, woken, migrated, restored or deleted, or is ignored"})
	ShootUnreachable = declare(Row{Name: v1alpha1.ReasonShootUnreachable, Group: ShootHold, Outage: true,
		Meaning: "The shoot cannot be read"})
	GardenUnreachable = declare(Row{Name: v1alpha1.ReasonGardenUnreachable, Group: ShootHold,
		Meaning: "The garden cannot be read, so a pause could be missed"})
	MeltdownProtection = declare(Row{Name: v1alpha1.ReasonMeltdownProtection, Group: ShootHold, Outage: true,
		Meaning: "dependency-watchdog has scaled controllers down"})
	ControlPlaneUnhealthy = declare(Row{Name: v1alpha1.ReasonControlPlaneUnhealthy, Group: ShootHold, Outage: true,
		Meaning: "kube-apiserver, kube-controller-manager or MCM has no available replica, or the seed cannot be read"})

	Excluded = declare(Row{Name: v1alpha1.ReasonExcluded, Group: NodeHold, MendedBy: Owner, NeedsPerson: true, Deliberate: true,
		Meaning: "It has the label `remediation.medik8s.io/exclude-from-remediation=true`"})
	Preserved = declare(Row{Name: v1alpha1.ReasonPreserved, Group: NodeHold, MendedBy: OwnerOrOperator, Deliberate: true,
		Meaning: "MCM preserves it, has been asked to, or would under `autoPreserveFailedMachineMax` if not replaced"})
	NoRuleMatches = declare(Row{Name: v1alpha1.ReasonNoRuleMatches, Group: NodeHold, MendedBy: OwnerOrOperator,
		Meaning: "It is not ready, but no rule of its policy names that, or no policy selects it"})
	MaintenanceWindow = declare(Row{Name: v1alpha1.ReasonMaintenanceWindow, Group: NodeHold,
		MendedBy: OwnerOrOperator, Deliberate: true, Meaning: "Its rule has `onlyInMaintenanceWindow`, and the window is closed"})
	Upgrade = declare(Row{Name: v1alpha1.ReasonUpgrade, Group: NodeHold, MendedBy: OwnerOrOperator,
		Meaning: "Its MachineDeployment rolls out, or it is being updated in place"})
	MinHealthy = declare(Row{Name: v1alpha1.ReasonMinHealthy, Group: NodeHold, MendedBy: OwnerOrOperator, MassFailure: true,
		Meaning: "Too few nodes of its policy, or of the whole shoot, are healthy"})
	StormCooldown = declare(Row{Name: v1alpha1.ReasonStormCooldown, Group: NodeHold, MendedBy: OwnerOrOperator, MassFailure: true,
		Meaning: "`MinHealthy`, `ZoneOutage` or a long outage ended less than `stormCooldown` ago"})
	ZoneOutage = declare(Row{Name: v1alpha1.ReasonZoneOutage, Group: NodeHold, MendedBy: OwnerOrOperator, MassFailure: true,
		Meaning: "The policy's percentage is missed in its zone, where a wanted machine without a node is not healthy"})
	ControlPlaneQuorum = declare(Row{Name: v1alpha1.ReasonControlPlaneQuorum, Group: NodeHold, MendedBy: OwnerOrOperator,
		Meaning: "It runs a control plane, and most such nodes are not healthy, or one is under repair"})

	NodeAgentUnavailable = declare(Row{Name: v1alpha1.ReasonNodeAgentUnavailable, Group: StepHold, MendedBy: OwnerOrOperator,
		Meaning: "Only `restartServices` is left, and the node agent is dead"})
	NotManagedByMCM = declare(Row{Name: v1alpha1.ReasonNotManagedByMCM, Group: StepHold, MendedBy: Owner, NeedsPerson: true,
		Meaning: "Only `replaceMachine` is left, and MCM does not manage the node"})
	InPlacePool = declare(Row{Name: v1alpha1.ReasonInPlacePool, Group: StepHold, MendedBy: Owner, NeedsPerson: true,
		Meaning: "Only `replaceMachine` is left, and the pool is updated in place"})
	MachineNotFound = declare(Row{Name: v1alpha1.ReasonMachineNotFound, Group: StepHold,
		Meaning: "Only `replaceMachine` is left, and not exactly one Machine of a MachineDeployment has the node"})
	HealthTimeout = declare(Row{Name: v1alpha1.ReasonHealthTimeout, Group: StepHold, MendedBy: Owner, Deliberate: true,
		Meaning: "The node would be replaced before the `machineHealthTimeout` that the owner set on its pool"})
	ReplacementInProgress = declare(Row{Name: v1alpha1.ReasonReplacementInProgress, Group: StepHold,
		Meaning: "Another Machine of its MachineDeployment is being created or deleted, or a MachineSet is frozen"})
	MaxConcurrent = declare(Row{Name: v1alpha1.ReasonMaxConcurrent, Group: StepHold, MendedBy: OwnerOrOperator,
		Meaning: "The policy's slots are taken. Held and exhausted repairs take none"})
	RateLimited = declare(Row{Name: v1alpha1.ReasonRateLimited, Group: StepHold, MendedBy: OwnerOrOperator,
		Meaning: "`maxPerHour` repairs have begun, counting one that may have begun just before a crash"})
	LeaseHeld = declare(Row{Name: v1alpha1.ReasonLeaseHeld, Group: StepHold, MendedBy: Owner, Deliberate: true,
		Meaning: "Someone else holds the node's medik8s Lease"})
	LeaseRoleMissing = declare(Row{Name: v1alpha1.ReasonLeaseRoleMissing, Group: StepHold, MendedBy: Owner, NeedsPerson: true,
		Meaning: "The step is `template`, and the Role for its Lease is not installed"})
	ConfigurationPending = declare(Row{Name: v1alpha1.ReasonConfigurationPending, Group: StepHold, MendedBy: OwnerOrOperator,
		Meaning: "The CareConfig has been edited, and the old and the new one disagree on the step"})
)
