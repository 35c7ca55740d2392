package remediation

import (
	"cmp"
	"fmt"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

// forceDrainAfter is how long a node must not have been ready before MCM by itself drains it by force.
const forceDrainAfter = 5 * time.Minute

// forcesDrain reports whether the node's Pods are deleted without waiting for their eviction, which a node that is down never
// confirms. MCM counts its five minutes from the last change of Ready, and so starts counting again when Ready goes from False to
// Unknown.
func (in *inputs) forcesDrain(t *target) bool {
	if t.node == nil || t.node.Is(corev1.NodeReady) {
		return false
	}
	ready, _ := t.node.Condition(corev1.NodeReady)
	since := *cmp.Or(t.status.NotReadySince, &ready.LastTransitionTime)
	return in.poweredOff(t.node, &since) || !since.IsZero() && in.time.Now().Sub(in.afterOutage(since).Time) >= forceDrainAfter
}

// forecastMCM notes when MCM replaces the Machine whatever we do, and returns a sentence that says so. It gives no time while MCM
// cannot act, or once the time has passed without a replacement.
func (in *inputs) forecastMCM(t *target) string {
	if t.node != nil {
		t.status.MCMDeadline = in.mcmDeadline(t)
	}
	at := t.status.MCMDeadline
	if at == nil || cmp.Or(meltdownProtection(in), controlPlaneDown(in)) != nil || in.time.Reached(at.Time) {
		t.status.MCMDeadline = nil
		return ""
	}
	if deployment := in.machines.deploymentOf(t.machine); deployment == nil || in.machines.othersWait(deployment, t.machine) {
		// MCM replaces one Machine of a MachineDeployment at a time, and none while it cannot reach the shoot.
		return fmt.Sprintf(" MCM may replace it from %s on.", clockTime(at.Time))
	}
	return fmt.Sprintf(" MCM replaces it at %s regardless.", clockTime(at.Time))
}

// mcmDeadline is when the Machine's health timeout ends. It is nil if MCM sees nothing wrong, or keeps the Machine.
func (in *inputs) mcmDeadline(t *target) *metav1.Time {
	machine := t.machine
	if machine == nil || t.status.HealthySince != nil || in.machines.leaving(t.node, machine) ||
		t.keptForDiagnosis() || in.machines.wouldPreserve(t.node, machine) {
		return nil
	}
	timeout := in.machines.healthTimeout(poolName(t.node, machine))
	if config := machine.Spec.MachineConfiguration; config != nil {
		if ptr.Deref(config.DisableHealthTimeout, false) {
			return nil
		}
		timeout = cmp.Or(config.MachineHealthTimeout, &metav1.Duration{Duration: timeout}).Duration
	}
	if status := machine.Status.CurrentStatus; status.Phase == machinev1alpha1.MachineUnknown {
		return new(metav1.NewTime(status.LastUpdateTime.Add(timeout)).Rfc3339Copy())
	}
	if ready, _ := t.node.Condition(corev1.NodeReady); ready.Status != corev1.ConditionTrue && !ready.LastTransitionTime.IsZero() {
		return new(metav1.NewTime(ready.LastTransitionTime.Add(timeout)).Rfc3339Copy())
	}
	return nil
}
