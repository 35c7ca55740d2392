package remediation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func invalidConfiguration(p *planner, _ *patient) *hold {
	if p.settings.Invalid == nil {
		return nil
	}
	return holdf(v1alpha1.ReasonInvalidConfiguration, "the Shoot's CareConfig must be corrected: %v", p.settings.Invalid)
}

func templateNotFound(p *planner, _ *patient) *hold {
	for _, template := range p.settings.Templates() {
		if problem, unusable := p.Inside.Medik8s.Value.Unusable[template]; unusable {
			return holdf(v1alpha1.ReasonTemplateNotFound, "%s %s/%s %s; put that right or change the policy", template.Kind, template.Namespace, template.Name, problem)
		}
	}
	return nil
}

func conflictingRemediator(p *planner, _ *patient) *hold {
	if len(p.Inside.Rivals.Value) == 0 || p.settings.Mode == v1alpha1.ModeDisabled {
		return nil
	}
	return holdf(v1alpha1.ReasonConflictingRemediator, "%s also repairs nodes; delete it, or set remediation.mode to Disabled", text.Enumerate(p.Inside.Rivals.Value, ", "))
}

func paused(p *planner, _ *patient) *hold {
	if len(p.settings.Pauses) == 0 {
		return nil
	}
	return holdf(v1alpha1.ReasonPaused, "remediation is paused until these requests are removed: %s", text.Enumerate(p.settings.Pauses, ", "))
}

// shootLifecycle does not hold for a plain reconciliation, which may be waiting for this very node.
func shootLifecycle(p *planner, _ *patient) *hold {
	var (
		latest     = cmp.Or(p.Garden.Shoot, p.Shoot)
		operation  = ptr.Deref(p.Shoot.Status.LastOperation, gardencorev1beta1.LastOperation{Type: gardencorev1beta1.LastOperationTypeCreate})
		unfinished = operation.State != gardencorev1beta1.LastOperationStateSucceeded
		ignored, _ = strconv.ParseBool(p.Shoot.Annotations[v1beta1constants.ShootIgnore])
		state      string
	)
	switch {
	case p.Shoot.DeletionTimestamp != nil, operation.Type == gardencorev1beta1.LastOperationTypeDelete:
		state = "being deleted"
	case p.Extension != nil && p.Extension.DeletionTimestamp != nil:
		state = "giving up the extension"
	case p.Hibernated(), v1beta1helper.HibernationIsEnabled(latest):
		state = "hibernated, falling asleep or waking up"
	case operation.Type == gardencorev1beta1.LastOperationTypeMigrate, v1beta1helper.ShouldPrepareShootForMigration(latest):
		state = "being migrated"
	case operation.Type == gardencorev1beta1.LastOperationTypeRestore && unfinished:
		state = "being restored"
	case operation.Type == gardencorev1beta1.LastOperationTypeCreate && unfinished:
		state = "being created"
	case ignored:
		state = "annotated " + v1beta1constants.ShootIgnore
	default:
		return nil
	}
	return holdf(v1alpha1.ReasonShootLifecycle, "nothing is repaired while the Shoot is %s", state)
}

func shootUnreachable(p *planner, _ *patient) *hold {
	in := p.Inside
	problem := in.Healthz.Value.Failure
	if err := cmp.Or(in.Healthz.Err, in.Nodes.Err, in.Leases.Err, in.Rivals.Err, in.Medik8s.Err); err != nil {
		problem = err.Error()
	}
	if problem == "" {
		return nil
	}
	return holdf(v1alpha1.ReasonShootUnreachable, "nothing is repaired until the shoot can be read again: %s", problem)
}

func gardenUnreachable(p *planner, _ *patient) *hold {
	if p.Garden.Err == nil {
		return nil
	}
	return holdf(v1alpha1.ReasonGardenUnreachable, "a pause could be missed until the garden can be read again: %v", p.Garden.Err)
}

func meltdownProtection(p *planner, _ *patient) *hold {
	names := p.MeltedDown()
	if len(names) == 0 {
		return nil
	}
	return holdf(v1alpha1.ReasonMeltdownProtection, "nothing is repaired until dependency-watchdog scales %s up again", strings.Join(names, ", "))
}

// controlPlaneDown holds while a component that marks or replaces nodes does not run. One that merely rolls or scales
// does not hold, because that would restart the nodes' clocks all day.
func controlPlaneDown(p *planner, _ *patient) *hold {
	if err := cmp.Or(p.Deployments.Err, p.fleet.err(), p.Repairs.Err); err != nil {
		return holdf(v1alpha1.ReasonControlPlaneUnhealthy, "nothing is repaired until the control plane can be read again: %v", err)
	}
	needed := []string{v1beta1constants.DeploymentNameKubeAPIServer, v1beta1constants.DeploymentNameKubeControllerManager}
	if !p.Workerless() && v1beta1helper.HasManagedInfrastructure(p.Shoot) {
		needed = append(needed, v1beta1constants.DeploymentNameMachineControllerManager)
	}
	for _, name := range needed {
		if !running(snapshot.Named(p.Deployments.Value, name)) {
			return holdf(v1alpha1.ReasonControlPlaneUnhealthy, "nothing is repaired until Deployment %q is available again", name)
		}
	}
	return nil
}

func running(deployment *appsv1.Deployment) bool {
	return deployment != nil && ptr.Deref(deployment.Spec.Replicas, 1) > 0 && deployment.Status.AvailableReplicas > 0 &&
		slices.ContainsFunc(deployment.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
			return c.Type == appsv1.DeploymentAvailable && c.Status == corev1.ConditionTrue
		})
}
