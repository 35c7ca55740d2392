package cause

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// joinTime is how long a new Machine may take to join before we report it: half of machine-controller-manager's own timeout.
	joinTime = 10 * time.Minute
	// drainTime is how long a drain may take before we call it blocked. machine-controller-manager itself reports a
	// failed drain only after hours.
	drainTime = 10 * time.Minute
	// maxOtherAnswers limits how many further error messages are quoted for a pool whose Machines fail with different ones.
	maxOtherAnswers = 4
)

// machineFault is the cause that the Machines of one pool share.
type machineFault struct {
	v1alpha1.Cause
	pool string
}

// machineFaults returns one cause for the Machines of a pool that fail for the same reason, the deepest first.
func (e *explainer) machineFaults() []machineFault {
	var faults []machineFault
	for _, machine := range e.Machines.Value {
		if machine.DeletionTimestamp == nil && machine.Status.CurrentStatus.Phase == machinev1alpha1.MachineRunning {
			continue
		}
		f := machineFault{pool: machine.Spec.NodeTemplateSpec.Labels[v1beta1constants.LabelWorkerPool]}
		f.Kind, f.Name = "MachineDeployment", e.deploymentOf(machine)
		if !e.diagnose(machine, &f) {
			continue
		}
		// The owner may read the cloud's message: it is about the owner's own account, and Gardener shows it too.
		f.Message = text.Line(sentence(f.Message), maxMessageBytes)
		f.Summary, f.Next = f.Message, kubectl(e.Namespace, "describe", "machines", "-l", "name="+f.Name)
		i := slices.IndexFunc(faults, func(other machineFault) bool { return other.pool == f.pool && other.Reason == f.Reason })
		if i < 0 {
			faults = append(faults, f)
		} else if alike := &faults[i]; f.Message != alike.Message && !slices.Contains(alike.Evidence, f.Message) && len(alike.Evidence) < maxOtherAnswers {
			// A pool has one finding, and so one cause, even if the cloud refuses its zones for different reasons.
			alike.Evidence = append(alike.Evidence, f.Message)
		}
	}
	slices.SortStableFunc(faults, func(a, b machineFault) int { return cmp.Compare(reason.Depth(a.Reason), reason.Depth(b.Reason)) })
	return faults
}

var aroundCloudAnswer = regexp.MustCompile(`Cloud provider message - |machine codes error: |Drain failed due to - |\.? *Will retry in next sync.*`)

// diagnose fills in the reason and the message, if the Machine has a fault.
func (e *explainer) diagnose(machine *machinev1alpha1.Machine, f *machineFault) bool {
	operation, phase := machine.Status.LastOperation, machine.Status.CurrentStatus.Phase
	answer := withoutIdentifiers(strings.ReplaceAll(aroundCloudAnswer.ReplaceAllString(operation.Description, ""), machine.Name, "…"))
	failed := operation.State == machinev1alpha1.MachineStateFailed
	node := machine.Labels[machinev1alpha1.NodeLabelKey]

	switch {
	case machine.DeletionTimestamp != nil:
		if !says(operation.Description, "Initiate node drain", "Drain failed") || says(operation.Description, "shall continue") ||
			!failed && !e.time.Reached(machine.DeletionTimestamp.Add(drainTime)) {
			return false
		}
		if !failed {
			answer = fmt.Sprintf("its Pods have not been evicted in %.0f minutes", drainTime.Minutes())
		}
		f.Reason, f.Message = reason.DrainBlocked, fmt.Sprintf("Node %q of pool %q cannot be drained: %s", node, f.pool, answer)
	case phase == machinev1alpha1.MachineCrashLoopBackOff, failed && operation.Type == machinev1alpha1.MachineOperationCreate && !says(answer, "failed to join"):
		f.Reason, f.Message = reason.MachineCreationFailed, fmt.Sprintf("The cloud does not create the Machines of pool %q: %s", f.pool, answer)
		f.Root = text.Line(answer, maxRootBytes)
		if operation.ErrorCode != "" {
			f.Evidence = []string{text.Line("Error code: "+operation.ErrorCode, maxMessageBytes)}
		}
	case failed && says(answer, "failed to join"), phase == machinev1alpha1.MachinePending && e.lateToJoin(machine, f):
		f.Reason, f.Message = reason.MachineNotJoining,
			fmt.Sprintf("Machines of pool %q start, but have not joined the cluster after %.0f minutes", f.pool, joinTime.Minutes())
	case phase == "":
		// This new Machine has no answer from the cloud yet. If it replaces one that failed, keep the previous cause.
		before, found := e.previousMachineFault(f.Name, reason.MachineCreationFailed, reason.MachineNotJoining)
		f.Reason, f.Message, f.Root, f.Evidence = before.Reason, before.Message, before.Root, slices.Clone(before.Evidence)
		return found
	default:
		return false
	}
	return true
}

// lateToJoin is also true for the successor of a Machine that never joined, so that the cause lasts until one does.
func (e *explainer) lateToJoin(machine *machinev1alpha1.Machine, f *machineFault) bool {
	_, before := e.previousMachineFault(f.Name, reason.MachineNotJoining)
	return e.Inside.Nodes.Err == nil && (before || e.time.Reached(machine.CreationTimestamp.Add(joinTime)) && e.time.Reached(machine.Status.CurrentStatus.LastUpdateTime.Add(joinTime)))
}

func (e *explainer) previousMachineFault(deployment string, reasons ...string) (v1alpha1.Cause, bool) {
	return lo.Find(e.Previous().Causes, func(c v1alpha1.Cause) bool { return c.Name == deployment && slices.Contains(reasons, c.Reason) })
}

func (e *explainer) deploymentOf(machine *machinev1alpha1.Machine) string {
	if set := snapshot.Named(e.MachineSets.Value, snapshot.ControllerOf(machine).Name); set != nil {
		return cmp.Or(snapshot.ControllerOf(set).Name, set.Name)
	}
	return snapshot.ControllerOf(machine).Name
}

// explains reports whether the fault is behind a finding about the number of nodes.
func (f machineFault) explains(finding v1alpha1.Finding) bool {
	draining := f.Reason == reason.DrainBlocked
	switch finding.Reason {
	case reason.MissingNodes:
		return !draining && f.pool == finding.Name
	case reason.NodesScalingDown:
		return draining
	case reason.NodesScalingUp, reason.NodesRollOutScalingUp:
		return true
	}
	// An error code on the Worker's report comes from the cloud, so a drain does not explain it.
	return finding.Kind == extensionsv1alpha1.WorkerResource && finding.Condition == gardencorev1beta1.ShootEveryNodeReady &&
		finding.Status != gardencorev1beta1.ConditionUnknown && (len(finding.Codes) == 0 || !draining)
}
