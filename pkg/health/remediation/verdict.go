package remediation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

const (
	heldTooLong   = time.Hour
	repairTooLong = 48 * time.Hour
)

// verdict says whether remediation itself needs a person.
func (d *decision) verdict() *checker.Verdict {
	if (d.Workerless() || d.settings.Mode == v1alpha1.ModeDisabled) && d.settings.Invalid == nil && len(d.targets) == 0 {
		return nil
	}
	if d.Hibernated() {
		return new(checker.NotChecked(v1alpha1.NodeRemediationHealthy))
	}
	v := &checker.Verdict{Type: v1alpha1.NodeRemediationHealthy,
		Reason: reason.NoRepairNeeded, Message: reason.Of(reason.NoRepairNeeded).Meaning}
	pause := paused(d.inputs)
	disabled := d.shootHold != nil && reason.Of(d.shootHold.reason).NeedsPerson
	if disabled {
		message := "Remediation is disabled: " + d.shootHold.message + "."
		if pause != nil {
			message += " It is also paused."
		}
		v.Add(v1alpha1.Finding{Reason: d.shootHold.reason, Message: message, Codes: d.faultCodes()})
	}
	if v.Readable("the nodes", d.Inside.Nodes.Err) {
		v.ReadableInShoot("the remediators' objects", cmp.Or(d.Inside.OtherRemediators.Err, d.Inside.Medik8s.Err))
	}
	v.Readable("the NodeRemediations", d.Repairs.Err)

	var repairing, waiting []v1alpha1.Finding
	for _, t := range d.targets {
		node := t.status
		finding := func(reason string) v1alpha1.Finding {
			return v1alpha1.Finding{Reason: reason, Kind: "Node", Name: node.Name, Message: node.Message}
		}
		switch {
		case node.State == v1alpha1.NodeExhausted && !node.DryRun:
			v.Add(finding(reason.RepairExhausted))
		case t.repair != nil && d.time.Reached(t.repair.Spec.StartedAt.Add(repairTooLong)):
			node.Message = fmt.Sprintf("NodeRemediation %q is older than 48 hours. %s", t.repair.Name, node.Message)
			v.Add(finding(reason.RepairTooOld))
		case node.HeldSince != nil && !node.DryRun && !disabled && d.time.Reached(node.HeldSince.Add(heldTooLong)):
			v.Add(finding(reason.NodeHeldTooLong))
		case t.released && lastStarted(t.repair) < 0:
			// Report nothing for a repair that is cancelled before any step started, or the condition would be Progressing for an
			// instant.
		case node.State == v1alpha1.NodeRemediating && d.machines.err() != nil:
			v.Readable("the Machines under repair", d.machines.err())
		case node.State == v1alpha1.NodeRemediating:
			repairing = append(repairing, finding(reason.RepairInProgress))
		case node.State == v1alpha1.NodeHeld:
			waiting = append(waiting, finding(reason.NodesHeld))
		case node.State != v1alpha1.NodeSuspect && node.DryRun:
			waiting = append(waiting, finding(reason.DryRun))
		case node.State == v1alpha1.NodeDue:
			waiting = append(waiting, finding(reason.RepairDue))
		}
	}

	switch {
	case len(repairing) > 0 && len(v.Findings) == 0:
		for _, finding := range slices.Concat(repairing, waiting) {
			finding.Status = gardencorev1beta1.ConditionProgressing
			v.Add(finding)
		}
	case len(waiting) > 0:
		v.Reason, v.Message = waiting[0].Reason, checker.Summarize(waiting)
	case pause != nil:
		v.Message = sentence(pause.message)
	}
	if pause != nil {
		v.Reason = reason.Paused
	}
	return v
}

// faultCodes returns the error code that blames the owner, except for a missing template that only the operator's policy names.
func (d *decision) faultCodes() []gardencorev1beta1.ErrorCode {
	ownersTemplate := slices.ContainsFunc(d.policies, func(p *policy) bool {
		return p.Origin == v1alpha1.OriginOwner && slices.ContainsFunc(p.Steps, func(s v1alpha1.Step) bool {
			return s.Template != nil && d.Inside.Medik8s.Value.Unusable[*s.Template] != ""
		})
	})
	if reason.Of(d.shootHold.reason).MendedBy != reason.Owner && !ownersTemplate {
		return nil
	}
	return []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}
}
