package cause

import (
	"cmp"
	"slices"
	"strings"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// ChangesWithin is how long before a cause a change may have come, to be named. A rollout is given up after 10 minutes, and a
	// Machine after 20.
	ChangesWithin = time.Hour
	// changesLag is how much later than its effect a change may be seen, because the two come through different watches.
	changesLag = 2 * time.Second
	maxChanges = 3
)

// directness ranks the kinds of change, after the image of the workload at fault.
var directness = []v1alpha1.ChangeKind{
	v1alpha1.ChangeRepairRequest, v1alpha1.ChangeMachineImage, v1alpha1.ChangeSpec, v1alpha1.ChangeKubernetes, v1alpha1.ChangeGardener,
	v1alpha1.ChangeImage, v1alpha1.ChangeMigration, v1alpha1.ChangeHibernation,
}

// changesBefore returns the changes that came shortly before the cause and could bear on it. Those that it has stay, since the
// snapshot has only the latest, and none after a restart.
func (e *explainer) changesBefore(c v1alpha1.Cause) []v1alpha1.Change {
	changes, at := slices.Clone(c.Changes), e.siteOf(c)
	for _, change := range e.Changes {
		gap := c.Since.Sub(change.At.Time)
		known := slices.ContainsFunc(changes, func(k v1alpha1.Change) bool {
			return k.Kind == change.Kind && k.Name == change.Name && k.Container == change.Container && k.At.Equal(&change.At) &&
				k.OwnersOwn == change.OwnersOwn
		})
		if known || gap < -changesLag || gap > ChangesWithin {
			continue
		}
		if change, bears := at.bearing(change); bears {
			changes = append(changes, change)
		}
	}
	rank := func(change v1alpha1.Change) int {
		return lo.Ternary(change.Kind == v1alpha1.ChangeImage && change.Name == c.Name, -1, slices.Index(directness, change.Kind))
	}
	slices.SortStableFunc(changes, func(a, b v1alpha1.Change) int { return cmp.Or(rank(a)-rank(b), b.At.Compare(a.At.Time)) })
	return changes[:min(len(changes), maxChanges)]
}

// bearing reports whether the change could bear on a fault at the site. Of an edit, it returns only the fields that could.
func (s site) bearing(c v1alpha1.Change) (v1alpha1.Change, bool) {
	if s.where == nowhere && c.Kind != v1alpha1.ChangeSpec {
		return c, false
	}
	switch c.Kind {
	case v1alpha1.ChangeGardener, v1alpha1.ChangeMigration:
		return c, true
	case v1alpha1.ChangeHibernation:
		return c, c.To == v1alpha1.StateAwake || s.where == inOperation
	case v1alpha1.ChangeImage:
		return c, s.involves(c.Name)
	case v1alpha1.ChangeMachineImage:
		return c, s.inPool(c.Name)
	case v1alpha1.ChangeKubernetes:
		if c.Name != "" {
			return c, s.inPool(c.Name)
		}
		// The version chooses the images of Kubernetes' own programs, and the APIs that their clients find.
		return c, s.where != inSeed || strings.HasPrefix(s.workload, "kube-") || s.involves(v1beta1constants.DeploymentNameKubeAPIServer) ||
			s.workload == cloudControllerManager || s.workload == v1beta1constants.DeploymentNameClusterAutoscaler
	case v1alpha1.ChangeSpec:
		c.Fields = lo.Filter(c.Fields, func(field string, _ int) bool { return s.configuredBy(field) })
		return c, len(c.Fields) > 0
	case v1alpha1.ChangeRepairRequest:
		return c, s.node == c.Name
	}
	// A pause or a mute changes nothing in the shoot, and what maintenance has done is in the other changes.
	return c, false
}

// involves reports whether the workload of the control plane is at fault, or is needed by what is.
func (s site) involves(workload string) bool {
	return s.where == inSeed && s.workload == workload || slices.Contains(s.needs, workload)
}

func (s site) inPool(pool string) bool {
	return s.anyPool || slices.Contains(s.pools, pool)
}

// configuredBy reports whether the field of the Shoot's spec has a say in what is at fault. The first case that matches decides.
func (s site) configuredBy(field string) bool {
	under := func(prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(field, prefix) })
	}
	configures := func(prefixes ...string) bool {
		return s.where != onNodes && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.workload, prefix) })
	}
	switch pool, ofPool := strings.CutPrefix(field, "provider.workers["); {
	case under("extensions[" + v1alpha1.ExtensionType + "]"):
		return s.ours
	case s.where == nowhere, under("maintenance", "hibernation", "tolerations", "seedSelector", "schedulerName", "accessRestrictions"):
		return false
	case s.where == inOperation:
		return true
	case ofPool:
		pool, _, _ = strings.Cut(pool, "]")
		return s.inPool(pool) || configures(machineControllerManager, v1beta1constants.DeploymentNameClusterAutoscaler)
	case under("provider.workers", "kubernetes.kubelet"):
		return s.anyPool || s.where == onNodes
	case under("kubernetes.kubeAPIServer"):
		return s.involves(v1beta1constants.DeploymentNameKubeAPIServer)
	case under("kubernetes.etcd"):
		return s.involves(v1beta1constants.ETCDMain) || s.involves(v1beta1constants.ETCDEvents)
	case under("kubernetes.kubeControllerManager"):
		return configures(controllerManager.Name)
	case under("kubernetes.kubeScheduler"):
		return configures(scheduler.Name)
	case under("kubernetes.clusterAutoscaler"):
		return configures(v1beta1constants.DeploymentNameClusterAutoscaler)
	case under("kubernetes.verticalPodAutoscaler"):
		return configures("vpa-")
	case under("monitoring", "purpose"):
		return configures("prometheus", "alertmanager", "vali", v1beta1constants.DeploymentNamePlutono)
	case under("kubernetes.kubeProxy", "systemComponents", "addons"):
		return s.where == inKubeSystem
	case under("controlPlane"):
		return s.where == inSeed
	case under("provider", "credentialsBindingName", "secretBindingName", "cloudProfile"):
		return s.where != inSeed || configures(machineControllerManager, cloudControllerManager, "csi-")
	}
	// The networks, DNS, extensions, referenced resources, and whatever Gardener adds.
	return true
}
