package remediation

import (
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	heldTooLong   = time.Hour
	repairTooLong = 48 * time.Hour
)

// verdict says whether remediation itself needs a person.
func (p *planner) verdict() *checker.Verdict {
	if (p.Workerless() || p.settings.Mode == v1alpha1.ModeDisabled) && p.settings.Invalid == nil && len(p.patients) == 0 {
		return nil
	}
	if p.Hibernated() {
		return new(checker.NotChecked(v1alpha1.NodeRemediationHealthy))
	}
	v := &checker.Verdict{Type: v1alpha1.NodeRemediationHealthy, Reason: "NoRepairNeeded", Message: "No node needs a repair."}
	disabled := p.shootHold != nil && slices.Contains(faults, p.shootHold.reason)
	if disabled {
		v.Add(v1alpha1.Finding{Reason: p.shootHold.reason, Message: "Remediation is disabled: " + p.shootHold.message + ".", Codes: p.faultCodes()})
	}
	v.Readable("the nodes", p.Inside.Nodes.Err)

	var repairing, waiting []v1alpha1.Finding
	for _, pt := range p.patients {
		node := pt.status
		finding := v1alpha1.Finding{Kind: "Node", Name: node.Name, Message: node.Message}
		switch {
		case node.State == v1alpha1.NodeExhausted && !node.DryRun:
			finding.Reason = "RepairExhausted"
			v.Add(finding)
		case pt.repair != nil && p.time.Reached(pt.repair.Spec.StartedAt.Add(repairTooLong)):
			finding.Reason, finding.Message = "RepairTooOld", fmt.Sprintf("NodeRemediation %q is older than 48 hours. %s", pt.repair.Name, node.Message)
			v.Add(finding)
		case node.HeldSince != nil && !node.DryRun && !disabled && p.time.Reached(node.HeldSince.Add(heldTooLong)):
			finding.Reason = "NodeHeldTooLong"
			v.Add(finding)
		case pt.dismissed && lastStarted(pt.repair) < 0:
			// A repair that is called off before it did anything would be Progressing for an instant.
		case node.State == v1alpha1.NodeRemediating:
			finding.Reason = "RepairInProgress"
			repairing = append(repairing, finding)
		case node.State == v1alpha1.NodeHeld:
			finding.Reason = "NodesHeld"
			waiting = append(waiting, finding)
		case node.State != v1alpha1.NodeSuspect && node.DryRun:
			finding.Reason = string(v1alpha1.ModeDryRun)
			waiting = append(waiting, finding)
		case node.State == v1alpha1.NodeDue:
			finding.Reason = "RepairDue"
			waiting = append(waiting, finding)
		}
	}

	if len(repairing) > 0 && len(v.Findings) == 0 {
		for _, finding := range slices.Concat(repairing, waiting) {
			finding.Status = gardencorev1beta1.ConditionProgressing
			v.Add(finding)
		}
	} else if len(waiting) > 0 {
		v.Reason, v.Message = waiting[0].Reason, checker.Summarize(waiting)
	}
	return v
}

// faultCodes blames the owner for every fault but a template that only the operator's policy names.
func (p *planner) faultCodes() []gardencorev1beta1.ErrorCode {
	ownersTemplate := slices.ContainsFunc(p.groups, func(g *group) bool {
		return g.Origin == v1alpha1.OriginOwner && slices.ContainsFunc(g.Steps, func(s v1alpha1.Step) bool {
			return s.Template != nil && p.Inside.Medik8s.Value.Unusable[*s.Template] != ""
		})
	})
	if p.shootHold.reason == v1alpha1.ReasonTemplateNotFound && !ownersTemplate {
		return nil
	}
	return []gardencorev1beta1.ErrorCode{gardencorev1beta1.ErrorConfigurationProblem}
}
