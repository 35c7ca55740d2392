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
	NodeDown = PodFault.declare(Row{Name: v1alpha1.CauseNodeDown, Shared: WithinSeed,
		Meaning: "The Pod's node is not ready, or it cannot be scheduled and a node that would take it is not ready"})
	NodePressure = PodFault.declare(Row{Name: "NodePressure", Shared: WithinSeed,
		Meaning: "A node lacks memory, disk or PIDs, so its kubelet evicts the Pod or its taint keeps the Pod away"})
	QuotaExceeded = PodFault.declare(Row{Name: v1alpha1.CauseQuotaExceeded, Shared: WithinSeed,
		Meaning: "A ResourceQuota, or a webhook's quota, refuses the Pod"})
	PodsRejected = PodFault.declare(Row{Name: v1alpha1.CausePodsRejected, Shared: WithinSeed,
		Meaning: "Something else refuses the Pod, such as a webhook or a missing ServiceAccount"})
	NotScheduled = PodFault.declare(Row{Name: v1alpha1.CauseNotScheduled, Shared: WithinSeed,
		Meaning: "No scheduler has looked at the Pod for 10 seconds, or it waits at a scheduling gate"})
	VolumeUnavailable = PodFault.declare(Row{Name: v1alpha1.CauseVolumeUnavailable,
		Meaning: "A claim is not bound, or a volume is in a zone without a node, does not attach or does not mount"})
	InsufficientResources = PodFault.declare(Row{Name: v1alpha1.CauseInsufficientResources, Shared: WithinSeed,
		Meaning: "A node would take the Pod if it had room"})
	NoMatchingNode = PodFault.declare(Row{Name: v1alpha1.CauseNoMatchingNode,
		Meaning: "Selectors, affinity, taints or cordons rule out every node"})
	ConfigurationMissing = PodFault.declare(Row{Name: v1alpha1.CauseConfigurationMissing,
		Meaning: "A Secret or ConfigMap is missing, or a key in one"})
	SandboxFailed = PodFault.declare(Row{Name: "SandboxFailed",
		Meaning: "The kubelet cannot set up the Pod's sandbox or network"})
	ImagePullFailed = PodFault.declare(Row{Name: v1alpha1.CauseImagePullFailed, Shared: AcrossSeeds,
		Meaning: "An image cannot be pulled"})
	Evicted = PodFault.declare(Row{Name: "Evicted", AtRunTime: true,
		Meaning: "The kubelet has evicted its Pods, for a limit of their own or for a pressure that has passed"})
	OutOfMemory = PodFault.declare(Row{Name: v1alpha1.CauseOutOfMemory, AtRunTime: true,
		Meaning: "A container was killed for lack of memory"})

	DiskFull = LogFault.declare(Row{Name: "DiskFull", AtRunTime: true, NeedsPerson: true,
		Meaning: "It has no space left on a volume"})
	DataCorrupt = LogFault.declare(Row{Name: "DataCorrupt", AtRunTime: true, NeedsPerson: true,
		Meaning: "Its database or write-ahead log is damaged"})
	RestoreFailed = LogFault.declare(Row{Name: "RestoreFailed", AtRunTime: true, NeedsPerson: true,
		Meaning: "etcd's sidecar cannot initialise or restore the member"})
	EtcdSplit = WriteFault.declare(Row{Name: "EtcdSplit", AtRunTime: true, NeedsPerson: true,
		Meaning: "An Etcd's members belong to different clusters"})
	EtcdFull = WriteFault.declare(Row{Name: "EtcdFull", AtRunTime: true, NeedsPerson: true,
		Meaning: "An Etcd has exceeded its quota, and refuses every write"})
	DecryptionFailed = LogFault.declare(Row{Name: "DecryptionFailed", AtRunTime: true, NeedsPerson: true,
		Meaning: "The API server cannot decrypt what is in etcd"})
	ConfigurationRejected = LogFault.declare(Row{Name: "ConfigurationRejected", NeedsPerson: true, MendedBy: OwnerOrOperator,
		Shared: AcrossSeeds, Meaning: "It refuses a flag, a feature gate or a configuration file"})
	CertificateInvalid = LogFault.declare(Row{Name: "CertificateInvalid", AtRunTime: true, NeedsPerson: true,
		Meaning: "A certificate has expired, is of an unknown authority or for another name, or the peer refuses it"})
	WebhookFailing = WriteFault.declare(Row{Name: "WebhookFailing", MendedBy: Owner,
		Meaning: "A webhook in the shoot fails or is too slow, and blocks writes, Pods or Nodes"})
	CredentialsRejected = LogFault.declare(Row{Name: "CredentialsRejected", AtRunTime: true, MayFollow: true, MendedBy: OwnerOrOperator,
		Meaning: "The API server or a cloud refuses its token or key"})
	DependencyUnreachable = LogFault.declare(Row{Name: "DependencyUnreachable", AtRunTime: true, MayFollow: true,
		Meaning: "It cannot connect to something that looks healthy, or cannot resolve its name"})

	ProbeFailed = PodFault.declare(Row{Name: v1alpha1.CauseProbeFailed, AtRunTime: true, MayFollow: true,
		Meaning: "A probe restarts a container, or keeps it from being ready"})
	CrashLoop = PodFault.declare(Row{Name: v1alpha1.CauseCrashLoop, AtRunTime: true, MayFollow: true,
		Meaning: "A container keeps exiting, or cannot be started"})
	BackingOff = PodFault.declare(Row{Name: "BackingOff", MayFollow: true,
		Meaning: "The API server or etcd is back. A container that exited meanwhile waits for its restart, or a client has yet to reconnect"})

	NodesCutOff = MachineFault.declare(Row{Name: "NodesCutOff", MendedBy: OwnerOrOperator,
		Meaning: "Most nodes went silent together, while the API server takes writes"})
	NodeNetworkFailed = MachineFault.declare(Row{Name: "NodeNetworkFailed", MendedBy: OwnerOrOperator,
		Meaning: "A node has no route or no Pod range"})
	OperationFailed = OperationFault.declare(Row{Name: "OperationFailed", MendedBy: OwnerOrOperator, Shared: AcrossSeeds,
		Meaning: "The last error of the Shoot or of an extension's resource explains what is missing"})
	MachineCreationFailed = MachineFault.declare(Row{Name: v1alpha1.CauseMachineCreationFailed, MendedBy: OwnerOrOperator,
		Shared: AcrossSeeds, Meaning: "The cloud refuses a Machine"})
	MachineNotJoining = MachineFault.declare(Row{Name: v1alpha1.CauseMachineNotJoining, MendedBy: OwnerOrOperator,
		Meaning: "A Machine has started, but has not joined after 10 minutes"})
	DrainBlocked = MachineFault.declare(Row{Name: v1alpha1.CauseDrainBlocked, MendedBy: OwnerOrOperator,
		Meaning: "A Machine's drain has failed, or has taken 10 minutes"})
	MachineDeletionFailed = MachineFault.declare(Row{Name: "MachineDeletionFailed", MendedBy: OwnerOrOperator, Shared: AcrossSeeds,
		Meaning: "The cloud does not delete a Machine, or its Node cannot be deleted"})
	MachineFailed = MachineFault.declare(Row{Name: "MachineFailed", MendedBy: OwnerOrOperator,
		Meaning: "A Machine has lost its Node, has been unhealthy for too long, or has failed its in-place update"})
	MachinesFrozen = MachineFault.declare(Row{Name: "MachinesFrozen",
		Meaning: "MCM has frozen a MachineSet or MachineDeployment, and does not scale it"})
)

// The reasons of conditions that are True.
var (
	HealthzRequestSucceeded = Healthy.declare(Row{Name: "HealthzRequestSucceeded", Meaning: "The API server answers /healthz."})
	ControlPlaneRunning     = Healthy.declare(Row{Name: "ControlPlaneRunning",
		Meaning: "The control plane is healthy."})
	ObservabilityComponentsRunning = Healthy.declare(Row{Name: "ObservabilityComponentsRunning",
		Meaning: "Monitoring and logging are healthy."})
	SystemComponentsRunning = Healthy.declare(Row{Name: "SystemComponentsRunning", Meaning: "The system components are healthy."})
	EveryNodeReady          = Healthy.declare(Row{Name: "EveryNodeReady", Meaning: "Every node is ready."})
	ChecksPassed            = Healthy.declare(Row{Name: "ChecksPassed", Meaning: "Every custom check passes."})
	NoRepairNeeded          = Healthy.declare(Row{Name: "NoRepairNeeded", Meaning: "No node needs a repair."})
)

// The reasons that belong to no one condition.
var (
	ConditionCheckError = AnyCondition.declare(Row{Name: gardencorev1beta1.ConditionCheckError, Status: unknown,
		Meaning: "Something that the condition needs could not be read"})
	VerdictStale = AnyCondition.declare(Row{Name: v1alpha1.ReasonVerdictStale, Status: unknown,
		Meaning: "The verdict is out of date: the seed refuses the new one, or the operator has stopped"})
	TooManyChanges = AnyCondition.declare(Row{Name: "TooManyChanges", Status: progressing,
		Meaning: "The shoot changes faster than its status is written. This changes no condition"})
	ConditionNotChecked = AnyCondition.declare(Row{Name: "ConditionNotChecked",
		Meaning: "True: the shoot is hibernated or self-hosted. Unknown: going to sleep or waking up has Failed"})
	HibernationFailed = AnyCondition.declare(Row{Name: "HibernationFailed", MendedBy: OwnerOrOperator,
		Meaning: "Going to sleep has run into an error"})
	WakeUpFailed = AnyCondition.declare(Row{Name: "WakeUpFailed", MendedBy: OwnerOrOperator,
		Meaning: "Waking up has run into an error"})
	OtherCauses = AnyCondition.declare(Row{Name: v1alpha1.CauseOthers,
		Meaning: "It stands for the causes that did not fit in the list"})
)

// The findings of Gardener's five conditions.
var (
	HealthzRequestFailed = ControlPlane.declare(Row{Name: "HealthzRequestFailed", Meaning: "`/healthz` failed or did not answer"})
	HealthzRequestError  = ControlPlane.declare(Row{Name: "HealthzRequestError",
		Meaning: "`/healthz` answered with a status other than 200"})
	EtcdMissing         = ControlPlane.declare(Row{Name: "EtcdMissing", Meaning: "There is no `etcd-main` or `etcd-events`"})
	EtcdUnhealthy       = ControlPlane.declare(Row{Name: "EtcdUnhealthy", Meaning: "An Etcd is not ready, is split or scaled to zero, has warnings about a volume, or its backup fails"})
	DeploymentMissing   = ControlPlane.declare(Row{Name: "DeploymentMissing", Meaning: "A required Deployment is absent"})
	DeploymentUnhealthy = ControlPlane.declare(Row{Name: "DeploymentUnhealthy",
		Meaning: "A Deployment is unavailable or stuck, or a required one is scaled to zero"})
	WritesFailing = ControlPlane.declare(Row{Name: v1alpha1.ReasonWritesFailing,
		Meaning: "The API server answers, but nobody renews a Lease any more, or neither kube-controller-manager nor kube-scheduler does"})
	DNSRecordMissing = ControlPlane.declare(Row{Name: "DNSRecordMissing", MendedBy: OwnerOrOperator,
		Meaning: "The DNS record for the API server's address could not be created. Not reported once the Shoot has Failed, so that maintenance retries it"})
	ControllersScaledDown = ControlPlane.declare(Row{Name: "ControllersScaledDown",
		Meaning: "dependency-watchdog has scaled controllers down"})
	StatefulSetMissing = ControlPlane.declare(Row{Name: "StatefulSetMissing",
		Meaning: "One of `monitoring.requiredStatefulSets` is absent"})
	StatefulSetUnhealthy = ControlPlane.declare(Row{Name: "StatefulSetUnhealthy",
		Meaning: "A monitoring StatefulSet, such as Prometheus's, lacks ready replicas"})

	NodeUnhealthy = Nodes.declare(Row{Name: "NodeUnhealthy", MendedBy: OwnerOrOperator,
		Meaning: "It is not ready, has no network, is under pressure, or has a condition for which MCM replaces it"})
	VersionParseError      = Nodes.declare(Row{Name: "VersionParseError", Meaning: "The kubelet's version is not a version"})
	KubeletVersionMismatch = Nodes.declare(Row{Name: "KubeletVersionMismatch",
		Meaning: "The kubelet runs an older patch of the pool's minor version"})
	MissingNodes = Nodes.declare(Row{Name: "MissingNodes", MendedBy: OwnerOrOperator,
		Meaning: "A pool has fewer nodes than its minimum"})
	OperatingSystemConfigOutdated = Nodes.declare(Row{Name: "OperatingSystemConfigOutdated",
		Meaning: "A node has not applied its pool's configuration, or the Secret with it is missing"})
	NodeAgentUnhealthy = Nodes.declare(Row{Name: "NodeAgentUnhealthy",
		Meaning: "The Lease of gardener-node-agent is missing, expired or dated in the future"})
	SystemdUnitsNotReady  = Nodes.declare(Row{Name: "SystemdUnitsNotReady", Meaning: "The agent reports failed units"})
	NodesRollOutScalingUp = Nodes.declare(Row{Name: "NodesRollOutScalingUp", MendedBy: OwnerOrOperator,
		Meaning: "Too few nodes are ready and schedulable, during a rollout or although enough are registered"})
	NodesScalingUp = Nodes.declare(Row{Name: "NodesScalingUp", MendedBy: OwnerOrOperator,
		Meaning: "Fewer nodes are registered than wanted"})
	NodesScalingDown = Nodes.declare(Row{Name: "NodesScalingDown", MendedBy: OwnerOrOperator,
		Meaning: "More nodes are registered than wanted"})
	TooManyExpiredNodeLeases = Nodes.declare(Row{Name: "TooManyExpiredNodeLeases",
		Meaning: "20% or more of the kubelets' Leases have expired"})

	OutdatedStatus = ManagedResource.declare(Row{Name: gardencorev1beta1.OutdatedStatusError,
		Meaning: "Its last change has not been observed"})
	ProgressingRolloutStuck = ManagedResource.declare(Row{Name: gardencorev1beta1.ManagedResourceProgressingRolloutStuck,
		Meaning: "It has rolled out for `managedResourceProgressingThreshold`"})
	MissingManagedResourceCondition = ManagedResource.declare(Row{Name: gardencorev1beta1.ManagedResourceMissingConditionError,
		Meaning: "It lacks one of its three conditions"})
)

// The findings about another extension's report. The kind of its resource goes in front, as in WorkerUnhealthyReport.
var (
	UnhealthyReport = ExtensionReport.declare(Row{Name: "UnhealthyReport", MendedBy: OwnerOrOperator,
		Meaning: "The extension reports a failure, whose codes are kept"})
	OutdatedHealthCheckReport = ExtensionReport.declare(Row{Name: "OutdatedHealthCheckReport", Status: unknown,
		Meaning: "Its heartbeat is missing, older than `staleExtensionThreshold`, or over 5 minutes in the future"})
)

// The findings of the checks that only gardenlet makes. They need a port-forward into the shoot, or a query to Prometheus,
// and we have the right to neither.
var (
	NoTunnelDeployed = Gardenlet.declare(Row{Name: "NoTunnelDeployed", CopiedFrom: systemComponents,
		Meaning: "The VPN tunnel has no Pod"})
	TunnelConnectionBroken = Gardenlet.declare(Row{Name: "TunnelConnectionBroken", CopiedFrom: systemComponents,
		Meaning: "The VPN tunnel does not connect"})
	PrometheusHealthCheckDown = Gardenlet.declare(Row{Name: "PrometheusHealthCheckDown", CopiedFrom: observability,
		Meaning: "Prometheus's health rules fail"})
	PrometheusHealthCheckError = Gardenlet.declare(Row{Name: "PrometheusHealthCheckError", CopiedFrom: observability,
		Meaning: "Those rules cannot be queried"})
)

// The findings of custom checks, in the order in which they are listed, and those of NodeRemediationHealthy.
var (
	CheckFailed = CustomCheck.declare(Row{Name: "CheckFailed", MendedBy: OwnerOrOperator,
		Meaning: "An object fails or is past its progress deadline, or `aggregate` is false"})
	CheckInProgress = CustomCheck.declare(Row{Name: "CheckInProgress", Status: progressing, MendedBy: OwnerOrOperator,
		Meaning: "An object is not healthy yet"})
	CheckError = CustomCheck.declare(Row{Name: "CheckError", Status: unknown, MendedBy: OwnerOrOperator,
		Meaning: "An object gives no sign of health or cannot be read, an expression is faulty, or a limit was passed"})
	TooFewResources = CustomCheck.declare(Row{Name: "TooFewResources", MendedBy: OwnerOrOperator,
		Meaning: "Fewer than `minCount` objects match, or the kind is not installed"})

	RepairExhausted = Remediation.declare(Row{Name: "RepairExhausted", MendedBy: OwnerOrOperator, Meaning: "No step helped"})
	RepairTooOld    = Remediation.declare(Row{Name: "RepairTooOld", MendedBy: OwnerOrOperator,
		Meaning: "A repair has been open for 48 hours"})
	NodeHeldTooLong = Remediation.declare(Row{Name: "NodeHeldTooLong", MendedBy: OwnerOrOperator,
		Meaning: "A node has been held for an hour, and not deliberately"})
	RepairInProgress = Remediation.declare(Row{Name: "RepairInProgress", Status: progressing, Meaning: "A repair runs"})
	RepairDue        = Remediation.declare(Row{Name: "RepairDue", Status: progressing, Meaning: "A repair is about to start"})
	NodesHeld        = Remediation.declare(Row{Name: "NodesHeld", Status: progressing, Meaning: "A node is held"})
	DryRun           = Remediation.declare(Row{Name: string(v1alpha1.ModeDryRun), Status: progressing,
		Meaning: "A repair is only reported"})
)

// The holds. Package remediation has the order in which they are tried.
var (
	InvalidConfiguration = ShootHold.declare(Row{Name: v1alpha1.ReasonInvalidConfiguration, MendedBy: Owner, NeedsPerson: true,
		Meaning: "The CareConfig is invalid, on the Extension or on the Shoot"})
	TemplateNotFound = ShootHold.declare(Row{Name: v1alpha1.ReasonTemplateNotFound, MendedBy: OwnerOrOperator, NeedsPerson: true,
		Meaning: "A template is missing or malformed"})
	ConflictingRemediator = ShootHold.declare(Row{Name: v1alpha1.ReasonConflictingRemediator, MendedBy: Owner, NeedsPerson: true,
		Meaning: "The shoot has a medik8s NodeHealthCheck or an OpenShift MachineHealthCheck"})
	Paused = ShootHold.declare(Row{Name: v1alpha1.ReasonPaused, MendedBy: OwnerOrOperator, Deliberate: true,
		Meaning: "There is a pause request"})
	ShootLifecycle = ShootHold.declare(Row{Name: v1alpha1.ReasonShootLifecycle, MendedBy: OwnerOrOperator, Deliberate: true,
		Outage: true, Meaning: "The Shoot is being created, hibernated, woken, migrated, restored or deleted, or is ignored"})
	ShootUnreachable = ShootHold.declare(Row{Name: v1alpha1.ReasonShootUnreachable, Outage: true,
		Meaning: "The shoot cannot be read"})
	GardenUnreachable = ShootHold.declare(Row{Name: v1alpha1.ReasonGardenUnreachable,
		Meaning: "The garden cannot be read, so a pause could be missed"})
	MeltdownProtection = ShootHold.declare(Row{Name: v1alpha1.ReasonMeltdownProtection, Outage: true,
		Meaning: "dependency-watchdog has scaled controllers down"})
	ControlPlaneUnhealthy = ShootHold.declare(Row{Name: v1alpha1.ReasonControlPlaneUnhealthy, Outage: true,
		Meaning: "kube-apiserver, kube-controller-manager or MCM has no available replica, writes fail, or the seed cannot be read"})

	Excluded = NodeHold.declare(Row{Name: v1alpha1.ReasonExcluded, MendedBy: Owner, NeedsPerson: true, Deliberate: true,
		Meaning: "It has the label `remediation.medik8s.io/exclude-from-remediation=true`"})
	Preserved = NodeHold.declare(Row{Name: v1alpha1.ReasonPreserved, MendedBy: OwnerOrOperator, Deliberate: true,
		Meaning: "MCM preserves it, has been asked to, or would under `autoPreserveFailedMachineMax` if not replaced"})
	NoRuleMatches = NodeHold.declare(Row{Name: v1alpha1.ReasonNoRuleMatches, MendedBy: OwnerOrOperator,
		Meaning: "It is not ready, but no rule of its policy names that, or no policy selects it"})
	MaintenanceWindow = NodeHold.declare(Row{Name: v1alpha1.ReasonMaintenanceWindow, MendedBy: OwnerOrOperator, Deliberate: true,
		Meaning: "Its rule has `onlyInMaintenanceWindow`, and the window is closed"})
	Upgrade = NodeHold.declare(Row{Name: v1alpha1.ReasonUpgrade, MendedBy: OwnerOrOperator,
		Meaning: "Its MachineDeployment rolls out, or it is being updated in place"})
	MinHealthy = NodeHold.declare(Row{Name: v1alpha1.ReasonMinHealthy, MendedBy: OwnerOrOperator, MassFailure: true,
		Meaning: "Too few nodes of its policy, or of the whole shoot, are healthy"})
	StormCooldown = NodeHold.declare(Row{Name: v1alpha1.ReasonStormCooldown, MendedBy: OwnerOrOperator, MassFailure: true,
		Meaning: "`MinHealthy`, `ZoneOutage` or a long outage ended less than `stormCooldown` ago"})
	ZoneOutage = NodeHold.declare(Row{Name: v1alpha1.ReasonZoneOutage, MendedBy: OwnerOrOperator, MassFailure: true,
		Meaning: "The policy's percentage is missed in its zone, where a wanted machine without a node is not healthy"})
	ControlPlaneQuorum = NodeHold.declare(Row{Name: v1alpha1.ReasonControlPlaneQuorum, MendedBy: OwnerOrOperator,
		Meaning: "It runs a control plane, and most such nodes are not healthy, or one is under repair"})

	NodeAgentUnavailable = NodeHold.declare(Row{Name: v1alpha1.ReasonNodeAgentUnavailable, MendedBy: OwnerOrOperator,
		Meaning: "Only `restartServices` is left, and the node agent is dead"})
	NotManagedByMCM = NodeHold.declare(Row{Name: v1alpha1.ReasonNotManagedByMCM, MendedBy: Owner, NeedsPerson: true,
		Meaning: "Only `replaceMachine` is left, and MCM does not manage the node"})
	InPlacePool = NodeHold.declare(Row{Name: v1alpha1.ReasonInPlacePool, MendedBy: Owner, NeedsPerson: true,
		Meaning: "Only `replaceMachine` is left, and the pool is updated in place"})
	MachineNotFound = NodeHold.declare(Row{Name: v1alpha1.ReasonMachineNotFound,
		Meaning: "Only `replaceMachine` is left, and not exactly one Machine of a MachineDeployment has the node"})
	HealthTimeout = NodeHold.declare(Row{Name: v1alpha1.ReasonHealthTimeout, MendedBy: Owner, Deliberate: true,
		Meaning: "The node would be replaced before the `machineHealthTimeout` that the owner set on its pool"})
	ReplacementInProgress = NodeHold.declare(Row{Name: v1alpha1.ReasonReplacementInProgress,
		Meaning: "Another Machine of its MachineDeployment is being created or deleted, or a MachineSet is frozen"})
	MaxConcurrent = NodeHold.declare(Row{Name: v1alpha1.ReasonMaxConcurrent, MendedBy: OwnerOrOperator,
		Meaning: "The policy's slots are taken. Held and exhausted repairs take none"})
	RateLimited = NodeHold.declare(Row{Name: v1alpha1.ReasonRateLimited, MendedBy: OwnerOrOperator,
		Meaning: "`maxPerHour` repairs have begun, counting one that may have begun just before a crash"})
	LeaseHeld = NodeHold.declare(Row{Name: v1alpha1.ReasonLeaseHeld, MendedBy: Owner, Deliberate: true,
		Meaning: "Someone else holds the node's medik8s Lease"})
	LeaseRoleMissing = NodeHold.declare(Row{Name: v1alpha1.ReasonLeaseRoleMissing, MendedBy: Owner, NeedsPerson: true,
		Meaning: "The step is `template`, and the Role for its Lease is not installed"})
	ConfigurationPending = NodeHold.declare(Row{Name: v1alpha1.ReasonConfigurationPending, MendedBy: OwnerOrOperator,
		Meaning: "The CareConfig has been edited, and the old and the new one disagree on the step"})
)

// The risks, the most urgent first.
var (
	EtcdNearlyFull = Risk.declare(Row{Name: "EtcdNearlyFull",
		Meaning: "An Etcd's database takes 80% of its quota. The risk goes below 75%"})
	RedundancyLost = Risk.declare(Row{Name: "RedundancyLost",
		Meaning: "An Etcd has its quorum but lacks a member, or a highly available API server is down to one replica"})
	WebhookUnavailable = Risk.declare(Row{Name: "WebhookUnavailable", MendedBy: OwnerOrOperator,
		Meaning: "A webhook fails closed, and its Service has no ready endpoint"})
	RolloutFailing = Risk.declare(Row{Name: "RolloutFailing", MendedBy: OwnerOrOperator,
		Meaning: "A control-plane workload's new Pods fail while the old ones still serve. It names their root cause"})
	OperationFailing = Risk.declare(Row{Name: "OperationFailing", MendedBy: OwnerOrOperator,
		Meaning: "The Shoot's last operation has run into an error, or has Failed"})
	DrainWillBlock = Risk.declare(Row{Name: "DrainWillBlock", MendedBy: OwnerOrOperator,
		Meaning: "A PodDisruptionBudget allows no eviction even when all its Pods are healthy"})
	RemovedAPIInUse = Risk.declare(Row{Name: "RemovedAPIInUse", MendedBy: Owner,
		Meaning: "Clients use an API that the next minor version of Kubernetes removes"})
)
