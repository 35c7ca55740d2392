package cause

import (
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A site is where a fault lies, which decides the changes that could bear on it.
type site struct {
	where part
	// workload is the one at fault. needs are those of the control plane that could make it fail in this way.
	workload string
	needs    []string
	// pools are those whose machines are involved. anyPool is true if any may be.
	pools   []string
	anyPool bool
	node    string
	// ours is true if it is a fault only by the extension's own configuration.
	ours bool
}

type part int

const (
	// nowhere is for a fault on which no change of the shoot bears, such as a dead node of the seed.
	nowhere part = iota
	inSeed
	inKubeSystem
	onNodes
	// inOperation is for one of Gardener's operations, or an extension's part in it.
	inOperation
)

const machineControllerManager = v1beta1constants.DeploymentNameMachineControllerManager

func (e *explainer) siteOf(c v1alpha1.Cause) site {
	s := e.locate(c)
	s.ours = lo.EveryBy(c.Explains, func(f v1alpha1.FindingReference) bool { return v1alpha1.IsOwnType(f.Condition) })
	return s
}

func (e *explainer) locate(c v1alpha1.Cause) site {
	row := reason.Of(c.Reason)
	// What others do matters only to a program that has started. A finding with no deeper cause leaves that open.
	ran := row.Group != reason.PodFault || row.AtRunTime || row.MayFollow
	explains := func(condition gardencorev1beta1.ConditionType) bool {
		return slices.ContainsFunc(c.Explains, func(f v1alpha1.FindingReference) bool { return f.Condition == condition })
	}
	switch {
	// Of nodes, only the seed's have a root.
	case c.Kind == kindNode && c.Root != "", row.MendedBy == reason.Owner, c.Reason == reason.OtherCauses, c.Reason == reason.ConditionCheckError:
		return site{}
	case row.Group == reason.OperationFault, c.Reason == reason.HibernationFailed, c.Reason == reason.WakeUpFailed:
		return site{where: inOperation, anyPool: c.Kind == kindShoot || c.Kind == "Worker"}
	case c.Namespace == "" && slices.Contains([]string{kindDeployment, kindStatefulSet, kindEtcd}, c.Kind):
		// A program that refuses its flags has not yet talked to another.
		return site{where: inSeed, workload: c.Name, needs: lo.Ternary(ran && c.Reason != reason.ConfigurationRejected, needsOf(c), nil)}
	case c.Kind == kindNode, strings.HasPrefix(c.Kind, "Machine"), explains(gardencorev1beta1.ShootEveryNodeReady) && c.Namespace == "":
		return e.siteOnNodes(c)
	case c.Reason == reason.NoTunnelDeployed, c.Reason == reason.TunnelConnectionBroken, strings.HasPrefix(c.Name, "vpn-shoot"):
		return site{where: inKubeSystem, workload: c.Name, anyPool: ran, needs: []string{v1beta1constants.DeploymentNameVPNSeedServer}}
	case c.Kind == kindManagedResource:
		where := lo.Ternary(explains(gardencorev1beta1.ShootSystemComponentsHealthy), inKubeSystem, inSeed)
		return site{where: where, needs: lo.Ternary(where == inKubeSystem, []string{resourceManager}, nil)}
	case c.Namespace != "":
		return site{where: inKubeSystem, workload: c.Name, anyPool: ran}
	case explains(gardencorev1beta1.ShootAPIServerAvailable), c.Reason == reason.WritesFailing:
		c.Kind, c.Name = kindDeployment, v1beta1constants.DeploymentNameKubeAPIServer
		return site{where: inSeed, workload: c.Name, needs: needsOf(c)}
	}
	return site{where: inOperation}
}

// needsOf returns what a workload of the control plane talks to.
func needsOf(c v1alpha1.Cause) []string {
	switch {
	case c.Name == v1beta1constants.DeploymentNameKubeAPIServer:
		return []string{v1beta1constants.ETCDMain, v1beta1constants.ETCDEvents}
	case c.Kind == kindDeployment && !slices.Contains(notClients, c.Name):
		return []string{v1beta1constants.DeploymentNameKubeAPIServer}
	}
	return nil
}

func (e *explainer) siteOnNodes(c v1alpha1.Cause) site {
	s := site{where: onNodes}
	switch {
	case c.Reason == reason.NodeNetworkFailed:
		s.needs = []string{cloudControllerManager, controllerManager.Name}
	case c.Reason == reason.NodesCutOff:
		s.needs = []string{v1beta1constants.DeploymentNameKubeAPIServer}
	case c.Kind != kindNode:
		s.needs = []string{machineControllerManager}
	}
	if c.Kind == kindNode {
		s.node = c.Name
	}
	for _, about := range append([]v1alpha1.FindingReference{{Kind: c.Kind, Name: c.Name}}, c.Explains...) {
		if pool := e.poolNamed(about.Kind, about.Name); pool != "" && !slices.Contains(s.pools, pool) {
			s.pools = append(s.pools, pool)
		}
	}
	s.anyPool = len(s.pools) == 0
	return s
}

// poolNamed returns the worker pool of a Node or of one of MCM's objects, or "".
func (e *explainer) poolNamed(kind, name string) (pool string) {
	if node := snapshot.Named(e.Inside.Nodes.Value, name); kind == kindNode && node != nil {
		return poolOf(node)
	}
	// Providers name a MachineDeployment NAMESPACE-POOL or NAMESPACE-POOL-ZONE, and MCM names the rest after that.
	for _, worker := range e.Shoot.Spec.Provider.Workers {
		if strings.HasPrefix(strings.TrimPrefix(name, e.Namespace+"-")+"-", worker.Name+"-") && len(worker.Name) > len(pool) {
			pool = worker.Name
		}
	}
	return pool
}
