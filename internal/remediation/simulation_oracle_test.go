package remediation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// oracle knows the rules and the truth about the world. It calls nothing of the planner's.
type oracle struct {
	*world
	rules
	// What the operator has had the chance to see: it cannot know of what came and went while it was blind.
	sickSince           map[*host]time.Time
	outage, storm, gale period
	// deeds are the steps that were carried out, by repair.
	deeds map[string][]deed
	// signed are the repairs that have put their name on a Machine. If we crash there and MCM deletes it, nobody can tell who did.
	signed map[string]bool
}

type deed struct {
	at     time.Time
	step   int
	failed func() bool
}

type period struct {
	on    bool
	ended time.Time
}

func (p *period) see(on bool, now time.Time) {
	if p.on && !on {
		p.ended = now.Truncate(time.Second)
	}
	p.on = on
}

func (p *period) within(d time.Duration, now time.Time) bool {
	return p.on || now.Before(p.ended.Add(d))
}

// observe is called whenever the operator looks.
func (o *oracle) observe() {
	o.outage.see(o.has("unreachable", "") || o.has("meltdown", "") || o.has("mcmDown", "") || o.has("migrating", ""), o.now)
	if o.has("unreachable", "") {
		return
	}
	o.storm.see(o.tooFewHealthy("", false), o.now)
	o.gale.see(o.tooFewHealthy("", true) || o.tooFewHealthy("a", true) || o.tooFewHealthy("b", true), o.now)
	for _, h := range o.hosts {
		if h.node == nil || !h.sick() {
			delete(o.sickSince, h)
		} else if _, known := o.sickSince[h]; !known {
			o.sickSince[h] = h.ready().LastTransitionTime.Time
		}
	}
}

// tooFewHealthy counts as generously as the rules allow, or with every open repair as a sick node.
func (o *oracle) tooFewHealthy(zone string, strictly bool) bool {
	var total, sick int
	for _, h := range o.hosts {
		if h.node != nil && (zone == "" || zone == h.zone) {
			if repairing := strictly && o.repairOf(h) != nil; repairing || !h.deleted() {
				total++
				if repairing || h.sick() {
					sick++
				}
			}
		}
	}
	for _, r := range o.repairs {
		if h := o.hostOf(r.Spec.NodeName); strictly && zone == "" && !r.Finished() && (h == nil || h.node.UID != r.Spec.NodeUID) {
			total, sick = total+1, sick+1
		}
	}
	if o.maxUnhealthy > 0 {
		return zone == "" && sick > o.maxUnhealthy
	}
	return sick > 1 && 100*(total-sick) < 51*total
}

func (o *oracle) repairOf(h *host) *v1alpha1.NodeRemediation {
	for _, r := range o.repairs {
		if !r.Finished() && r.Spec.NodeUID == h.node.UID {
			return r
		}
	}
	return nil
}

func lastStep(r *v1alpha1.NodeRemediation) v1alpha1.StepStatus {
	return r.Status.Steps[len(r.Status.Steps)-1]
}

// ban returns a reason that forbids every step on the host, or "".
func (o *oracle) ban(h *host) string {
	for _, t := range []trouble{
		{"paused", ""}, {"gardenDown", ""}, {"rolling", h.zone}, {"excluded", h.node.Name}, {"preserved", h.node.Name}, {"leased", h.node.Name},
	} {
		if o.troubles[t] > 0 {
			return t.kind
		}
	}
	switch {
	case !h.sick():
		return "the node is healthy"
	case h.deleted():
		return "the Machine is already deleted"
	case o.outage.within(simDuration, o.now):
		return "the node has had no fair chance to report"
	}
	return ""
}

func (o *oracle) siblingChanges(h *host) bool {
	return slices.ContainsFunc(o.hosts, func(other *host) bool { return other.zone == h.zone && (other.node == nil || other.deleted()) })
}

// load counts the other repairs whose step is at work, and those that began in the last hour.
func (o *oracle) load(except string) (running, recent int) {
	for _, r := range o.repairs {
		deeds := o.deeds[r.Name]
		if r.Name == except || len(deeds) == 0 {
			continue
		}
		// If a crash swallowed the record and the node then vanished, no trace is left to count.
		visible := slices.ContainsFunc(o.hosts, func(h *host) bool { return h.machine.UID == r.Spec.Machine.UID })
		if state := lastStep(r).State; deeds[len(deeds)-1].step == len(r.Status.Steps)-1 && (state == v1alpha1.StepPending && visible || state == v1alpha1.StepRunning) {
			running++
		}
		traceless := r.Finished() && r.Status.Steps[deeds[0].step].StartedAt == nil
		if !traceless && o.now.Sub(deeds[0].at) < time.Hour-time.Second {
			recent++
		}
	}
	return running, recent
}

// forbids is the safety property: it returns why the repair's last step may not start now, or "".
func (o *oracle) forbids(r *v1alpha1.NodeRemediation) string {
	var (
		h               = o.hostOf(r.Spec.NodeName)
		index, kind     = len(r.Status.Steps) - 1, lastStep(r).Kind
		deeds           = o.deeds[r.Name]
		running, recent = o.load(r.Name)
		request         = o.requestFor(r.Spec.NodeName)
	)
	switch {
	case h == nil || h.node.UID != r.Spec.NodeUID || h.machine.UID != r.Spec.Machine.UID:
		return "the node is not the one that failed"
	case o.ban(h) != "":
		return o.ban(h)
	case len(deeds) == 0 && o.now.Before(o.sickSince[h].Add(simDuration)):
		return "the node is not due"
	case o.storm.on:
		return "too few nodes are healthy"
	case o.storm.within(simCooldown, o.now):
		return "a storm has just ended"
	case o.tooFewHealthy(h.zone, false):
		return "the zone is out"
	case running >= o.maxConcurrent:
		return "too many at once"
	case len(deeds) == 0 && recent >= o.maxPerHour:
		return "too many in an hour"
	case kind == v1alpha1.StepReplaceMachine && o.siblingChanges(h):
		return "a sibling is being replaced"
	case kind == v1alpha1.StepRestartServices && h.agentDead:
		return "there is no agent"
	case request != nil && (kind == v1alpha1.StepTemplate || !request.Stopped && !request.Deleting && request.Succeeded != corev1.ConditionTrue):
		return "a remediator is at work"
	case len(deeds) == 0:
		return ""
	}
	switch last := deeds[len(deeds)-1]; {
	case last.step == index && kind != v1alpha1.StepRestartServices:
		return "the step has been carried out before"
	case last.step < index && !last.failed() && o.now.Sub(last.at) < simTimeout-time.Second:
		return "the step before still has time"
	}
	return ""
}

// overdue is the liveness property: it returns something that should have happened by now, or "".
func (o *oracle) overdue() string {
	if o.has("unreachable", "") {
		return ""
	}
	for _, r := range o.repairs {
		for i, step := range r.Status.Steps {
			if step.StartedAt != nil && (step.Kind != v1alpha1.StepReplaceMachine || !o.signed[r.Name]) && !slices.ContainsFunc(o.deeds[r.Name], func(d deed) bool { return d.step == i }) {
				return fmt.Sprintf("step %d of %s is recorded as started, but was never carried out", i, r.Name)
			}
		}
	}
	for _, h := range o.hosts {
		if h.node == nil || h.deleted() {
			continue
		}
		r := o.repairOf(h)
		switch {
		case r != nil && !h.sick() && r.Status.HealthySince == nil && o.requestFor(h.node.Name) == nil && !o.leases[h.node.Name]:
			return "the recovery of " + h.node.Name + " was not noticed"
		case r != nil && r.Status.HealthySince != nil && !o.now.Before(r.Status.HealthySince.Add(time.Minute)):
			return "the repair of " + h.node.Name + " did not end"
		case r != nil && lastStep(r).State == v1alpha1.StepRunning:
			if h.sick() && !o.now.Before(lastStep(r).StartedAt.Add(simTimeout)) {
				return "the step on " + h.node.Name + " did not time out"
			}
		case o.mustAct(h, r):
			return h.node.Name + " is due and nothing holds it"
		}
	}
	return ""
}

func (o *oracle) mustAct(h *host, r *v1alpha1.NodeRemediation) bool {
	if o.ban(h) != "" || o.now.Before(h.ready().LastTransitionTime.Add(simDuration)) || o.gale.within(simCooldown, o.now) || o.siblingChanges(h) {
		return false
	}
	if request := o.requestFor(h.node.Name); r != nil && r.Status.Phase == v1alpha1.RepairExhausted || request != nil && (r == nil || request.Repair != r.Name) {
		return false
	}
	var running, recent int
	for _, other := range o.repairs {
		if other.Status.Phase == v1alpha1.RepairRunning && lastStep(other).State == v1alpha1.StepRunning {
			running++
		}
		if i := slices.IndexFunc(other.Status.Steps, func(s v1alpha1.StepStatus) bool { return s.StartedAt != nil || s.Reason == "MayHaveActed" }); i >= 0 &&
			o.now.Sub(cmp.Or(other.Status.Steps[i].StartedAt, other.Status.Steps[i].EndedAt).Time) < time.Hour {
			recent++
		}
		if !o.replaces && other.Status.Phase == v1alpha1.RepairSucceeded && other.Spec.NodeUID == h.node.UID {
			// After a relapse such a policy has no step left.
			return false
		}
	}
	return running < o.maxConcurrent && (recent < o.maxPerHour || r != nil && len(o.deeds[r.Name]) > 0)
}

// leftovers returns something of ours that is still there although all is over, or "".
func (o *oracle) leftovers() string {
	switch {
	case slices.ContainsFunc(o.repairs, func(r *v1alpha1.NodeRemediation) bool { return !r.Finished() }):
		return "a repair is open"
	case len(o.requests) > 0 || len(o.leases) > 0:
		return "a request or a Lease is left"
	case slices.ContainsFunc(o.hosts, func(h *host) bool { return h.node.Annotations[v1alpha1.AnnotationRemediation] != "" }):
		return "a node still has our annotation"
	}
	return ""
}
