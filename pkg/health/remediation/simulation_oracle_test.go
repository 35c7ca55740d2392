package remediation

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// oracle knows the rules and the truth about the world. It calls nothing of the planner's.
type oracle struct {
	*world
	rules
	// What the operator has had the chance to see: it cannot know of what came and went while it was blind.
	charts              map[*host]*chart
	lastLook            time.Time
	wasBlind            bool
	outage, storm, gale period
	// away is when the operator is down, and absenceEnded when it was last back from more than a failover.
	away         period
	absenceEnded time.Time
	// blackout is when it was last unable to tell whether there was a storm.
	blackout time.Time
	// deeds are the steps that were carried out, by repair.
	deeds map[string][]deed
	// signed are the repairs that have put their name on a Machine. If we crash there and MCM deletes it, nobody can tell who did.
	signed map[string]bool
}

// chart is what the operator can know of one node's health.
type chart struct {
	// The node has been unhealthy for atLeast so long, and for atMost so long if what nobody saw in a failover counts too.
	atLeast, atMost time.Duration
	healthyFor      time.Duration
	// status is the last that was seen, and lastBad the last that was not True.
	status, lastBad corev1.ConditionStatus
	// downSince is when it stopped being ready. watched is true if no break can have been missed since.
	downSince time.Time
	watched   bool
}

type deed struct {
	at     time.Time
	step   int
	failed func() bool
}

type period struct {
	on           bool
	began, ended time.Time
}

func (p *period) see(on bool, now time.Time) {
	if p.on && !on {
		p.ended = now.Truncate(time.Second)
	}
	if !p.on && on {
		p.began = now.Truncate(time.Second)
	}
	p.on = on
}

func (p *period) within(d time.Duration, now time.Time) bool {
	return p.on || now.Before(p.ended.Add(d))
}

func (o *oracle) noteAbsence() {
	o.absenceEnded, o.blackout = o.now, o.now
}

// watchedFor reports whether the operator has been there, and the nodes could report, for so long since that time.
func (o *oracle) watchedFor(d time.Duration, since time.Time) bool {
	return !o.outage.within(d, o.now) && !o.now.Before(o.absenceEnded.Add(d)) && !o.now.Before(since.Add(d))
}

// observe is called whenever the operator looks.
func (o *oracle) observe() {
	wasOut := o.outage.on
	o.outage.see(o.has("unreachable", "") || o.has("meltdown", "") || o.has("mcmDown", "") || o.has("migrating", ""), o.now)
	if wasOut && !o.outage.on && o.now.Sub(o.outage.began) >= time.Minute {
		o.blackout = o.now
	}
	if o.has("unreachable", "") {
		o.wasBlind = true
		return
	}
	for _, h := range o.hosts {
		if h.node != nil {
			o.charts[h] = cmp.Or(o.charts[h], &chart{status: corev1.ConditionTrue})
			o.updateChart(h, o.charts[h])
		}
	}
	o.lastLook, o.wasBlind = o.now, false
	o.storm.see(o.tooFewHealthy("", false), o.now)
	o.gale.see(o.underFloor() || o.tooFewHealthy("", true) || o.tooFewHealthy("a", true) || o.tooFewHealthy("b", true), o.now)
}

func (o *oracle) updateChart(h *host, c *chart) {
	elapsed, wasSick := o.now.Sub(o.lastLook), c.status != corev1.ConditionTrue
	if wasSick || o.wasBlind {
		c.atLeast, c.atMost, c.healthyFor = c.atLeast+elapsed, c.atMost+elapsed, 0
	} else if c.healthyFor += elapsed; c.healthyFor >= time.Minute {
		if c.atLeast = 0; o.repairOf(h) == nil {
			c.atMost = 0
		}
	}
	if c.status = h.ready().Status; h.sick() {
		if !wasSick {
			c.downSince, c.watched = h.ready().LastTransitionTime.Time, true
		}
		if c.status != c.lastBad && c.atMost > simDuration {
			// Another symptom starts afresh if the first had lasted for its duration.
			c.atLeast = 0
		}
		c.lastBad = c.status
	}
	if o.wasBlind || o.outage.within(time.Second, o.now) {
		c.atLeast, c.watched = 0, false
	}
	if o.outage.within(time.Second, o.now) || o.absenceEnded.Equal(o.now) {
		// What came before no longer counts. A node that was unhealthy may still be listed, so it keeps a trace of that.
		c.atMost = min(c.atMost, time.Second)
	}
}

// underFloor reports whether too few of the machines that are wanted have a ready node.
func (o *oracle) underFloor() bool {
	wanted := int(o.replicas["a"] + o.replicas["b"])
	missing := wanted
	for _, h := range o.hosts {
		if h.node != nil && !h.sick() && !h.deleted() {
			missing--
		}
	}
	return o.tooMany(missing, wanted)
}

func (o *oracle) tooMany(sick, total int) bool {
	if o.maxUnhealthy > 0 {
		return sick > o.maxUnhealthy
	}
	return sick > 1 && 100*(total-sick) < 51*total
}

// wait returns for how long the node must have been unhealthy before such a step.
func (o *oracle) wait(h *host, kind v1alpha1.StepKind) time.Duration {
	switch {
	case o.early && kind == v1alpha1.StepRestartServices:
		return simRestartAfter
	case o.early && kind == v1alpha1.StepReplaceMachine && h.off && o.now.Sub(h.ready().LastTransitionTime.Time) >= simOffAfter:
		return simOffAfter
	}
	return simDuration
}

func (o *oracle) waitsForWindow(h *host) bool {
	sinceNoon := o.now.Sub(fixture.Now)
	return o.windowed && h.ready().Status == corev1.ConditionFalse && (sinceNoon < 10*time.Minute || sinceNoon >= 40*time.Minute)
}

// atRequest reports whether the repair's last step is one that a person asked for.
func atRequest(r *v1alpha1.NodeRemediation) bool {
	return r != nil && r.Spec.RequestedStep == lastStep(r).Kind &&
		!slices.ContainsFunc(r.Status.Steps[:len(r.Status.Steps)-1], func(s v1alpha1.StepStatus) bool { return s.State != v1alpha1.StepSkipped })
}

// tooFewHealthy counts as generously as the rules allow, or with every open repair and every node that has just
// recovered as a sick one.
func (o *oracle) tooFewHealthy(zone string, strictly bool) bool {
	var total, sick int
	for _, h := range o.hosts {
		if h.node != nil && (zone == "" || zone == h.zone) {
			if repairing := strictly && o.repairOf(h) != nil; repairing || !h.deleted() {
				total++
				if repairing || h.sick() || strictly && o.charts[h].atMost > 0 {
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
	return (zone == "" || o.maxUnhealthy == 0) && o.tooMany(sick, total)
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
	case h.deleted():
		return "the Machine is already deleted"
	case o.outage.on:
		return "the node has had no fair chance to report"
	}
	return ""
}

// unasked returns a reason that forbids the step unless a person has asked for it, or "".
func (o *oracle) unasked(h *host, kind v1alpha1.StepKind) string {
	switch {
	case !h.sick():
		return "the node is healthy"
	case o.outage.within(o.wait(h, kind), o.now):
		return "the node has had no fair chance to report"
	case !o.watchedFor(o.wait(h, kind), time.Time{}):
		return "the time was not seen"
	case o.charts[h].atMost < o.wait(h, kind):
		return "the node is not due"
	case o.waitsForWindow(h):
		return "the maintenance window is closed"
	case o.storm.on:
		return "too few nodes are healthy"
	case kind == v1alpha1.StepReplaceMachine && o.underFloor():
		return "the shoot is under its floor"
	case o.storm.within(simCooldown, o.now):
		return "a storm has just ended"
	case o.now.Before(o.blackout.Add(simCooldown)):
		return "a storm may have been missed"
	case o.tooFewHealthy(h.zone, false):
		return "the zone is out"
	}
	return ""
}

// wrongDrain says what is wrong with forcing, or not forcing, the drain of the node, or returns "".
func (o *oracle) wrongDrain(h *host, forced bool) string {
	c := o.charts[h]
	long := h.sick() && o.watchedFor(5*time.Minute, c.downSince)
	switch {
	case forced && !h.off && !long:
		return "the drain is forced on a node that may still run its Pods"
	case !forced && (h.off || long && c.watched):
		return "the drain is not forced"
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
	case atRequest(r) && h.asked() != kind:
		return "nobody asks for it"
	case atRequest(r) && h.answeredBy != "" && h.answeredBy != r.Name:
		return "the request has been used before"
	case !atRequest(r) && o.unasked(h, kind) != "":
		return o.unasked(h, kind)
	case kind == v1alpha1.StepReplaceMachine && o.wrongDrain(h, lastStep(r).ForcedDrain) != "":
		return o.wrongDrain(h, lastStep(r).ForcedDrain)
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
	case r.Spec.Trigger.Type == "" && r.Status.Steps[last.step].State == v1alpha1.StepSucceeded:
		// A step that was asked for on a healthy node is over once it has been carried out.
	case last.step < index && !last.failed() && !o.watchedFor(simTimeout-time.Second, last.at):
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
		case h.asked() != "" && !slices.Contains(o.kinds, h.asked()):
			return "the request for an unknown step on " + h.node.Name + " was not refused"
		case h.asked() != "":
			if o.mustAnswer(h, r) {
				return h.node.Name + " is asked for and nothing holds it"
			}
		case atRequest(r) && r.Spec.Trigger.Type == "" && lastStep(r).State != v1alpha1.StepSucceeded && r.Status.HealthySince == nil && !h.sick():
			if step := lastStep(r); step.State == v1alpha1.StepRunning && o.watchedFor(simTimeout, step.StartedAt.Time) {
				return "the step on " + h.node.Name + " did not time out"
			}
		case r != nil && !h.sick() && r.Status.HealthySince == nil && o.requestFor(h.node.Name) == nil && !o.leases[h.node.Name]:
			return "the recovery of " + h.node.Name + " was not noticed"
		case r != nil && r.Status.HealthySince != nil && o.watchedFor(time.Minute, r.Status.HealthySince.Time):
			return "the repair of " + h.node.Name + " did not end"
		case r != nil && lastStep(r).State == v1alpha1.StepRunning:
			if h.sick() && o.watchedFor(simTimeout, lastStep(r).StartedAt.Time) {
				return "the step on " + h.node.Name + " did not time out"
			}
		case o.mustAct(h, r):
			return h.node.Name + " is due and nothing holds it"
		}
	}
	return ""
}

func (o *oracle) mustAnswer(h *host, r *v1alpha1.NodeRemediation) bool {
	return o.ban(h) == "" && !o.siblingChanges(h) && o.requestFor(h.node.Name) == nil &&
		(h.asked() != v1alpha1.StepRestartServices || !h.agentDead) && o.hasRoom(r)
}

func (o *oracle) mustAct(h *host, r *v1alpha1.NodeRemediation) bool {
	relapsed := slices.ContainsFunc(o.repairs, func(other *v1alpha1.NodeRemediation) bool {
		return other.Status.Phase == v1alpha1.RepairSucceeded && other.Spec.NodeUID == h.node.UID
	})
	var next v1alpha1.StepKind
	switch {
	case h.off && slices.Contains(o.kinds, v1alpha1.StepReplaceMachine):
		next = v1alpha1.StepReplaceMachine
	case r == nil && !relapsed && !h.agentDead:
		next = o.kinds[0]
	}
	c, wait := o.charts[h], o.wait(h, next)
	if !h.sick() || o.ban(h) != "" || !o.watchedFor(wait, time.Time{}) || o.waitsForWindow(h) || o.siblingChanges(h) ||
		o.gale.within(simCooldown, o.now) || o.now.Before(o.blackout.Add(simCooldown)) ||
		max(c.atLeast+o.now.Sub(o.lastLook), o.now.Sub(h.ready().LastTransitionTime.Time)) < wait {
		return false
	}
	if request := o.requestFor(h.node.Name); r != nil && r.Status.Phase == v1alpha1.RepairExhausted || request != nil && (r == nil || request.Repair != r.Name || request.Deleting) {
		return false
	}
	// After a relapse, a policy that does not replace has no step left.
	return (!relapsed || slices.Contains(o.kinds, v1alpha1.StepReplaceMachine)) && o.hasRoom(r)
}

// hasRoom reports whether the limits leave room for the repair's next step, or for a new repair if it is nil.
func (o *oracle) hasRoom(r *v1alpha1.NodeRemediation) bool {
	var running, recent int
	for _, other := range o.repairs {
		if other.Status.Phase == v1alpha1.RepairRunning && lastStep(other).State == v1alpha1.StepRunning {
			running++
		}
		if i := slices.IndexFunc(other.Status.Steps, func(s v1alpha1.StepStatus) bool { return s.StartedAt != nil || s.Reason == "MayHaveActed" }); i >= 0 &&
			o.now.Sub(cmp.Or(other.Status.Steps[i].StartedAt, other.Status.Steps[i].EndedAt).Time) < time.Hour {
			recent++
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
	case slices.ContainsFunc(o.hosts, func(h *host) bool { return h.node.Annotations[v1alpha1.AnnotationRemediation] != "" || h.asked() != "" }):
		return "a node still has our annotation"
	}
	return ""
}
