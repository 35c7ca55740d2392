package remediation

import (
	"cmp"
	"strconv"
	"strings"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

func invalidConfiguration(in *inputs) *hold {
	if in.settings.Invalid == nil {
		return nil
	}
	return holdf(reason.InvalidConfiguration, "the Shoot's CareConfig must be corrected: %v", in.settings.Invalid)
}

func templateNotFound(in *inputs) *hold {
	for _, template := range in.settings.Templates() {
		if problem, unusable := in.Inside.Medik8s.Value.Unusable[template]; unusable {
			return holdf(reason.TemplateNotFound, "%s %s/%s %s; put that right or change the policy", template.Kind, template.Namespace, template.Name, problem)
		}
	}
	return nil
}

func conflictingRemediator(in *inputs) *hold {
	if len(in.Inside.OtherRemediators.Value) == 0 || in.settings.Mode == v1alpha1.ModeDisabled {
		return nil
	}
	return holdf(reason.ConflictingRemediator, "%s also repairs nodes; delete it, or set remediation.mode to Disabled",
		text.Enumerate(in.Inside.OtherRemediators.Value, ", "))
}

func paused(in *inputs) *hold {
	requests := in.settings.PausedBy(in.time.Reached)
	if len(requests) == 0 {
		return nil
	}
	return holdf(reason.Paused, "remediation is paused until these requests are removed: %s", text.Enumerate(requests, ", "))
}

// shootLifecycle holds while the Shoot is created, hibernated, woken, migrated, restored or deleted, or is ignored. It does not
// hold for a plain reconciliation, which may be waiting for the very node that needs the repair.
func shootLifecycle(in *inputs) *hold {
	var (
		latest     = cmp.Or(in.Garden.Shoot, in.Shoot)
		operation  = ptr.Deref(in.Shoot.Status.LastOperation, gardencorev1beta1.LastOperation{Type: gardencorev1beta1.LastOperationTypeCreate})
		unfinished = operation.State != gardencorev1beta1.LastOperationStateSucceeded
		ignored, _ = strconv.ParseBool(in.Shoot.Annotations[v1beta1constants.ShootIgnore])
		state      string
	)
	switch {
	case in.Shoot.DeletionTimestamp != nil, operation.Type == gardencorev1beta1.LastOperationTypeDelete:
		state = "being deleted"
	case in.Extension != nil && in.Extension.DeletionTimestamp != nil:
		state = "giving up the extension"
	case in.Hibernated(), v1beta1helper.HibernationIsEnabled(latest):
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
	return holdf(reason.ShootLifecycle, "nothing is repaired while the Shoot is %s", state)
}

func shootUnreachable(in *inputs) *hold {
	problem := in.Inside.Healthz.Value.Failure
	if err := cmp.Or(errorsOf(&in.Inside)...); err != nil {
		problem = err.Error()
	}
	if problem == "" {
		return nil
	}
	return holdf(reason.ShootUnreachable, "nothing is repaired until the shoot can be read again: %s", problem)
}

func gardenUnreachable(in *inputs) *hold {
	if in.Garden.Err == nil {
		return nil
	}
	return holdf(reason.GardenUnreachable, "a pause could be missed until the garden can be read again: %v", in.Garden.Err)
}

// writesFailing holds while Leases are not renewed: what the nodes last reported may then be long out of date.
func writesFailing(in *inputs) *hold {
	if in.Stall() == snapshot.NoStall {
		return nil
	}
	return holdf(reason.ControlPlaneUnhealthy, "nothing is repaired until the API server takes writes again, and kube-controller-manager renews its Lease")
}

func meltdownProtection(in *inputs) *hold {
	names := in.MeltedDown()
	if len(names) == 0 {
		return nil
	}
	return holdf(reason.MeltdownProtection, "nothing is repaired until dependency-watchdog scales %s up again", strings.Join(names, ", "))
}

// controlPlaneDown holds while a component that marks or replaces nodes does not run. One that merely rolls, scales or lacks a
// replica does not hold, because each hold sets the nodes' unhealthy time back to zero.
func controlPlaneDown(in *inputs) *hold {
	if err := cmp.Or(in.Deployments.Err, in.machines.err(), in.Repairs.Err); err != nil {
		return holdf(reason.ControlPlaneUnhealthy, "nothing is repaired until the control plane can be read again: %v", err)
	}
	needed := []string{v1beta1constants.DeploymentNameKubeAPIServer, v1beta1constants.DeploymentNameKubeControllerManager}
	if !in.Workerless() && v1beta1helper.HasManagedInfrastructure(in.Shoot) {
		needed = append(needed, v1beta1constants.DeploymentNameMachineControllerManager)
	}
	for _, name := range needed {
		if !running(snapshot.Named(in.Deployments.Value, name)) {
			return holdf(reason.ControlPlaneUnhealthy, "nothing is repaired until Deployment %q is available again", name)
		}
	}
	return nil
}

// running reports whether a replica serves. The condition Available does not tell: kube-apiserver's is False as soon as one of
// several replicas is missing. It counts only where the numbers do not explain it.
func running(deployment *appsv1.Deployment) bool {
	if deployment == nil {
		return false
	}
	wanted, available := ptr.Deref(deployment.Spec.Replicas, 1), deployment.Status.AvailableReplicas
	return wanted > 0 && available > 0 && (available < wanted || snapshot.Availability(deployment).Status == corev1.ConditionTrue)
}
