package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gardener/machine-controller-manager/pkg/util/provider/machineutils"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const maxUnhealthyMachines = 200

// repairs copies the extension's repairs into the history, where they outlive their NodeRemediations, and adds the Machines that
// others have replaced.
func (r recorder) repairs(o Observation) {
	for _, repair := range o.Repairs {
		older := func(known v1alpha1.RepairRecord) bool {
			return known.Name == repair.Name && known.Start.Equal(&repair.Start)
		}
		r.Repairs = append(slices.DeleteFunc(r.Repairs, older), repair)
	}
	for i, known := range r.Repairs {
		if known.End == nil && !slices.ContainsFunc(o.Repairs, func(repair v1alpha1.RepairRecord) bool { return repair.Name == known.Name }) {
			// The repair's NodeRemediation was deleted while the repair was open.
			r.Repairs[i].End, r.Repairs[i].Phase = new(metav1.NewTime(r.now)), v1alpha1.RepairAborted
		}
	}
	r.machines(o)
	slices.SortFunc(r.Repairs, func(a, b v1alpha1.RepairRecord) int {
		return cmp.Or(a.Start.Compare(b.Start.Time), strings.Compare(a.Name, b.Name))
	})
}

// machines compares the unhealthy machines with those of the last observation. One that is no longer among them has
// either recovered or been deleted.
func (r recorder) machines(o Observation) {
	before := r.UnhealthyMachines
	r.UnhealthyMachines = nil
	if o.AllMachinesGo {
		return
	}
	for _, was := range before {
		if slices.ContainsFunc(o.UnhealthyMachines, func(is ObservedMachine) bool { return is.Name == was.Name }) {
			r.UnhealthyMachines = append(r.UnhealthyMachines, was)
		} else if record, replaced := r.replacement(was, o); replaced {
			r.Repairs = append(r.Repairs, record)
		}
	}
	for _, is := range o.UnhealthyMachines {
		if len(r.UnhealthyMachines) < maxUnhealthyMachines && !slices.ContainsFunc(before, func(was v1alpha1.UnhealthyMachine) bool { return is.Name == was.Name }) {
			r.UnhealthyMachines = append(r.UnhealthyMachines, v1alpha1.UnhealthyMachine{Name: is.Name, Node: is.Node, Since: metav1.NewTime(r.now)})
		}
	}
}

// replacement returns the record of a machine that someone other than the extension has deleted.
func (r recorder) replacement(was v1alpha1.UnhealthyMachine, o Observation) (v1alpha1.RepairRecord, bool) {
	record := v1alpha1.RepairRecord{Name: was.Name, Node: was.Node, By: v1alpha1.RepairerMCM, Start: was.Since, End: new(metav1.NewTime(r.now))}
	machine := snapshot.Named(o.machines, was.Name)
	if machine == nil {
		return record, !slices.ContainsFunc(o.repairs, func(repair *v1alpha1.NodeRemediation) bool { return hasReplaced(repair, was.Name) })
	}
	if machine.DeletionTimestamp == nil {
		return record, false
	}
	record.End = new(metav1.NewTime(lo.Latest(machine.DeletionTimestamp.Time, was.Since.Time)))
	// MCM copies the autoscaler's request from the MachineDeployment to this annotation.
	if metav1.HasAnnotation(machine.ObjectMeta, machineutils.MarkedForDeletionTime) {
		record.By = v1alpha1.RepairerAutoscaler
	}
	return record, !metav1.HasAnnotation(machine.ObjectMeta, v1alpha1.AnnotationRemediation)
}

func hasReplaced(repair *v1alpha1.NodeRemediation, machine string) bool {
	return repair.Spec.Machine != nil && repair.Spec.Machine.Name == machine && repair.Status.Phase != v1alpha1.RepairSuperseded &&
		slices.Contains(recordOf(repair).Steps, v1alpha1.StepReplaceMachine)
}

func recordOf(repair *v1alpha1.NodeRemediation) v1alpha1.RepairRecord {
	record := v1alpha1.RepairRecord{
		Name: repair.Name, Node: repair.Spec.NodeName, By: v1alpha1.RepairerShootCare,
		Start: repair.Spec.StartedAt, End: repair.Status.CompletedAt, Phase: cmp.Or(repair.Status.Phase, v1alpha1.RepairRunning),
	}
	for _, step := range repair.Status.Steps {
		if step.StartedAt != nil {
			record.Steps = append(record.Steps, step.Kind)
		}
	}
	return record
}
