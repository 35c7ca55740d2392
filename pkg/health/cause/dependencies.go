package cause

import (
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A match selects findings.
type match func(*explainer, v1alpha1.Finding) bool

type dependency struct{ consequence, of match }

// dependencies says which findings follow from which. For each finding, the first row that applies wins.
// The matches are in serving.go. Which changes could bear on a cause is in site.go and changes.go.
var dependencies = append([]dependency{
	{anyOf(allOf(apiServer, running), healthz, needsAPIServer), etcdMainDown},
	{allOf(apiServer, running), etcdEventsDown},
	{allOf(anyOf(healthz, needsAPIServer), healthzFails, healthzCoversEtcdEvents), etcdEventsDown},
	{anyOf(healthz, needsAPIServer), apiServerDown},
	{anyOf(healthz, needsAPIServer), distrustedByAClient},
	{needsAPIServer, healthz},
	{allOf(needsAPIServer, followedAPIServersLoop), apiServer},
	{writesFailing, etcdMainDown},
	{allOf(anyOf(needsAPIServer, silentNode, hasReason(reason.ControllersScaledDown)), nobodyWrites), writesFailing},
	{allOf(deployment(controllerManager.Name, scheduler.Name), running), writesFailing},
	{anyOf(needsAPIServer, silentNode, hasReason(reason.ControllersScaledDown)), leaderCannotWrite},
	// gardener-resource-manager renews the other components' tokens.
	{allOf(apiServerClient, lacksCredentials, not(deployment(resourceManager))), deploymentDown(resourceManager)},

	{anyOf(reportOf(extensionsv1alpha1.WorkerResource), tooFewNodes), deploymentDown(v1beta1constants.DeploymentNameMachineControllerManager)},
	{reportOf(extensionsv1alpha1.ControlPlaneResource), allOf(inControlPlane, deploymentDown(cloudControllerManager, "csi-driver-controller"))},
	{shootResourceNotJudged, deploymentDown(v1beta1constants.DeploymentNameGardenerResourceManager)},
	{anyOf(tunnel, tunnelClient), deploymentDown(v1beta1constants.DeploymentNameVPNSeedServer)},
	{tunnel, tunnelClient},
}, nodeDependencies...)

// failingDependency returns a finding that this one follows from.
func (e *explainer) failingDependency(finding v1alpha1.Finding) (v1alpha1.Finding, bool) {
	for _, row := range e.dependencies {
		if !row.consequence(e, finding) {
			continue
		}
		if needed, found := e.first(row.of); found {
			return needed, true
		}
	}
	return e.sameObject(finding)
}

// sameObject returns a more direct finding about the same fault. For any finding about a node, that is the finding that the node
// is down. For a ManagedResource, it is the finding about one of its workloads.
func (e *explainer) sameObject(finding v1alpha1.Finding) (v1alpha1.Finding, bool) {
	switch {
	case finding.Kind == kindNode && !nodeDown(e, finding):
		return e.first(allOf(nodeDown, named(finding.Name)))
	case finding.Kind == kindManagedResource:
		workloads, inShoot := suspectsOf(e.Snapshot, finding)
		return e.first(func(_ *explainer, other v1alpha1.Finding) bool {
			return !inShoot && other.Check == "" && slices.Contains(workloads, snapshot.Workload{Kind: other.Kind, Name: other.Name})
		})
	}
	return v1alpha1.Finding{}, false
}

var (
	apiServer     = deployment(v1beta1constants.DeploymentNameKubeAPIServer)
	healthz       = allOf(against(gardencorev1beta1.ShootAPIServerAvailable), hasStatus(gardencorev1beta1.ConditionFalse))
	tunnel        = hasReason(reason.NoTunnelDeployed, reason.TunnelConnectionBroken)
	writesFailing = hasReason(reason.WritesFailing)
	apiDown       = anyOf(healthz, writesFailing)
	tooFewNodes   = hasReason(reason.MissingNodes, reason.NodesScalingUp, reason.NodesRollOutScalingUp)

	inControlPlane      = against(gardencorev1beta1.ShootControlPlaneHealthy)
	workerReportOnNodes = allOf(reportOf(extensionsv1alpha1.WorkerResource), against(gardencorev1beta1.ShootEveryNodeReady))

	needsAPIServer = anyOf(
		allOf(apiServerClient, running), unreadInShoot, shootResource, tunnel,
		reportOf(extensionsv1alpha1.ControlPlaneResource, extensionsv1alpha1.WorkerResource, extensionsv1alpha1.NetworkResource, extensionsv1alpha1.ContainerRuntimeResource),
		// Kubelets and node agents renew their Leases through the API server.
		hasReason(reason.NodeAgentUnhealthy, reason.TooManyExpiredNodeLeases),
	)
)

const cloudControllerManager = "cloud-controller-manager"

// nobodyWrites matches any finding while not even the nodes renew their Leases.
func nobodyWrites(e *explainer, _ v1alpha1.Finding) bool {
	return e.Stall() == snapshot.AllStalled
}

// leaderCannotWrite matches kube-controller-manager if it has lost its Lease to a fault that stops the others' writes too.
func leaderCannotWrite(e *explainer, f v1alpha1.Finding) bool {
	return deployment(controllerManager.Name)(e, f) && reason.Of(e.rootOf(f).Reason).Group == reason.WriteFault
}

func silentNode(e *explainer, f v1alpha1.Finding) bool {
	return nodeDown(e, f) && snapshot.Named(e.Inside.Nodes.Value, f.Name).Status(corev1.NodeReady) == corev1.ConditionUnknown
}

func lacksCredentials(e *explainer, f v1alpha1.Finding) bool {
	return e.rootOf(f).Reason == reason.CredentialsRejected
}

// healthzFails matches any finding while /healthz fails.
func healthzFails(e *explainer, _ v1alpha1.Finding) bool {
	_, found := e.first(healthz)
	return found
}

// notClients are the Deployments of a control plane that run without the shoot's API server. Providers and extensions add
// Deployments of their own, and nearly all of those need the API server, so the exceptions are listed.
var notClients = []string{v1beta1constants.DeploymentNameKubeAPIServer, v1beta1constants.DeploymentNamePlutono, v1beta1constants.DeploymentNameVPNSeedServer}

func apiServerClient(_ *explainer, f v1alpha1.Finding) bool {
	return f.Kind == kindDeployment && f.Check == "" && !slices.Contains(notClients, f.Name)
}

// running does not match a Deployment that is missing or scaled to zero, because no outage elsewhere explains that.
func running(e *explainer, f v1alpha1.Finding) bool {
	deployment := snapshot.Named(e.Deployments.Value, f.Name)
	return deployment != nil && ptr.Deref(deployment.Spec.Replicas, 1) > 0
}

// unreadInShoot matches an Unknown finding that says that something could not be read from the shoot.
func unreadInShoot(e *explainer, f v1alpha1.Finding) bool {
	if f.Status != gardencorev1beta1.ConditionUnknown {
		return false
	}
	// A custom check whose objects could not be listed gives a finding without an object's name. So does one that is broken, so
	// such a finding matches only while /healthz fails or is unread.
	return f.Kind == kindShoot || f.Check != "" && f.Name == "" && (e.Inside.Healthz.Value.Failure != "" || e.Inside.Healthz.Err != nil)
}

// shootResource matches a ManagedResource whose objects are in the shoot.
func shootResource(e *explainer, f v1alpha1.Finding) bool {
	resource := snapshot.Named(e.ManagedResources.Value, f.Name)
	return f.Kind == kindManagedResource && resource != nil && resource.Spec.Class == nil
}

var shootResourceNotJudged = allOf(shootResource, hasReason(reason.OutdatedStatus, reason.MissingManagedResourceCondition))

func nodeDown(e *explainer, f v1alpha1.Finding) bool {
	node := snapshot.Named(e.Inside.Nodes.Value, f.Name)
	return f.Reason == reason.NodeUnhealthy && node != nil && !node.Is(corev1.NodeReady)
}

func deployment(names ...string) match {
	return func(_ *explainer, f v1alpha1.Finding) bool {
		return f.Kind == kindDeployment && f.Check == "" && slices.Contains(names, f.Name)
	}
}

// reportOf matches what an extension reports about its resource. A report with an error code names a fault of its own, and so
// does a stale one, so neither matches.
func reportOf(kinds ...string) match {
	return func(_ *explainer, f v1alpha1.Finding) bool {
		return slices.Contains(kinds, f.Kind) && len(f.Codes) == 0 && strings.HasPrefix(f.Reason, f.Kind) && f.Status != gardencorev1beta1.ConditionUnknown
	}
}

func hasReason(reasons ...string) match {
	return func(_ *explainer, f v1alpha1.Finding) bool { return slices.Contains(reasons, f.Reason) }
}

func named(name string) match {
	return func(_ *explainer, f v1alpha1.Finding) bool { return f.Name == name }
}

func against(condition gardencorev1beta1.ConditionType) match {
	return func(_ *explainer, f v1alpha1.Finding) bool { return f.Condition == condition }
}

func hasStatus(status gardencorev1beta1.ConditionStatus) match {
	return func(_ *explainer, f v1alpha1.Finding) bool { return f.Status == status }
}

func anyOf(matches ...match) match {
	return func(e *explainer, f v1alpha1.Finding) bool {
		return slices.ContainsFunc(matches, func(m match) bool { return m(e, f) })
	}
}

func allOf(matches ...match) match {
	return func(e *explainer, f v1alpha1.Finding) bool {
		return !slices.ContainsFunc(matches, func(m match) bool { return !m(e, f) })
	}
}

func not(m match) match {
	return func(e *explainer, f v1alpha1.Finding) bool { return !m(e, f) }
}
