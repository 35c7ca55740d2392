// Package remediation decides which nodes are repaired, and what each repair does next. The care controller reports the
// plan and the node controller carries it out. It is pure: it may not touch a client or the real clock.
package remediation

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/settings"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Plan is the decision for one shoot at one instant.
type Plan struct {
	// Status is nil for a shoot without workers.
	Status *v1alpha1.RemediationStatus
	// Verdict is on NodeRemediationHealthy. It is nil while remediation is not in use.
	Verdict *checker.Verdict
	// Actions are independent of each other, and each can be repeated after a crash.
	Actions []Action
}

// Verb is the kind of an Action.
type Verb string

// What the node controller can be asked to do.
const (
	// Open creates the repair.
	Open Verb = "open"
	// Record stores the repair's new status.
	Record Verb = "record"
	// Start carries out the repair's last step, and then stores the repair, in which that step is Running.
	Start Verb = "start"
	// Forget deletes a finished repair.
	Forget Verb = "forget"
	// WithdrawRestart removes our annotations from the node.
	WithdrawRestart Verb = "withdrawRestart"
	// StopRequest tells a remediator to give up.
	StopRequest Verb = "stopRequest"
	// DeleteRequest deletes the object that we created for a remediator.
	DeleteRequest Verb = "deleteRequest"
	// ReleaseLease gives up our claim on the node.
	ReleaseLease Verb = "releaseLease"
)

// Action is one thing to do.
type Action struct {
	Verb Verb
	Node string
	// Repair is set for Open, Record, Start and Forget.
	Repair *v1alpha1.NodeRemediation
	// Request is set for StopRequest and DeleteRequest.
	Request snapshot.Request
}

// planner holds what one decision works out along the way.
type planner struct {
	*snapshot.Snapshot
	settings *settings.Settings
	time     *deadline.Tracker
	guards   guards
	// now is the instant of the decision, as it is stored.
	now      metav1.Time
	previous v1alpha1.RemediationStatus

	fleet     *fleet
	shootHold *hold
	groups    []*group
	patients  []*patient
	// controlPlane counts the nodes that run a control plane.
	controlPlane tally
	// claims are the patients that take a slot: those under repair, and those that are due.
	claims map[slot][]*patient
	// cured are the repairs that succeeded, by node.
	cured map[types.UID][]*v1alpha1.NodeRemediation
	// ownRequests are by the name of the repair, and requestsOn are everyone's by that of the node.
	ownRequests, requestsOn map[string][]snapshot.Request
	// unsettled names the nodes for which something must be written or cleaned up before a step starts.
	unsettled sets.Set[string]

	status  v1alpha1.RemediationStatus
	actions []Action
}

// Decide makes the plan. It tells the tracker when the plan would change.
func Decide(s *snapshot.Snapshot, settings *settings.Settings, tracker *deadline.Tracker) Plan {
	return decide(s, settings, tracker, allGuards)
}

func decide(s *snapshot.Snapshot, settings *settings.Settings, tracker *deadline.Tracker, guards guards) Plan {
	p := &planner{Snapshot: s, settings: settings, time: tracker, guards: guards, now: metav1.NewTime(tracker.Now().Truncate(time.Second))}
	previous := s.Previous().Remediation
	if previous != nil {
		p.previous = *previous
	}
	in := s.Inside
	if snapshot.Pending(s.Garden.Err) || !s.Hibernated() && snapshot.Pending(in.Healthz.Err, in.Nodes.Err, in.Leases.Err, in.Rivals.Err, in.Medik8s.Err) {
		return Plan{Status: previous, Verdict: &checker.Verdict{Type: v1alpha1.NodeRemediationHealthy, Pending: true}}
	}

	p.fleet, p.claims = newFleet(s), map[slot][]*patient{}
	p.indexRequests()
	p.holdShoot()
	p.survey()
	p.trackStorms()
	for _, patient := range p.patients {
		if patient.repair != nil {
			p.advance(patient)
		}
	}
	p.sweep()
	p.triage()
	p.forgetHistory()

	plan := Plan{Verdict: p.verdict(), Actions: p.actions}
	if !s.Workerless() || settings.Invalid != nil {
		plan.Status = p.summary()
	}
	return plan
}

// triage decides on every node that waits for a step. Repairs that have begun go first, then the longest unhealthy. A
// step that fails to start goes last, or it would keep its slot for as long as it fails.
func (p *planner) triage() {
	p.unsettled = sets.New[string]()
	for _, action := range p.actions {
		p.unsettled.Insert(action.Node)
	}
	waiting := slices.DeleteFunc(slices.Clone(p.patients), func(pt *patient) bool { return pt.status.State != "" })
	rank := func(pt *patient) int {
		switch {
		case pt.repair == nil:
			return 1
		case failsToStart(pt.repair):
			return 2
		}
		return 0
	}
	slices.SortFunc(waiting, func(a, b *patient) int {
		return cmp.Or(rank(a)-rank(b), a.status.Since.Compare(b.status.Since.Time), strings.Compare(a.status.Name, b.status.Name))
	})
	for _, pt := range waiting {
		p.judge(pt)
	}
}

func (p *planner) judge(pt *patient) {
	due := pt.symptom != nil && p.time.Reached(pt.symptom.dueAt())
	if pt.repair == nil && pt.symptom != nil && !due {
		p.reportSuspect(pt)
		return
	}
	if held := cmp.Or(p.shootHold, firstHold(p.guards.node, p, pt)); held != nil {
		p.reportHeld(pt, held)
		return
	}
	if !due {
		p.reportSuspect(pt)
		return
	}
	if pt.repair == nil && p.firstStep(pt) >= len(pt.steps()) {
		p.report(pt, v1alpha1.NodeExhausted, "failed again within an hour of a repair, and its policy has no further step.")
		return
	}
	if held := cmp.Or(p.chooseStep(pt), firstHold(p.guards.step, p, pt)); held != nil {
		p.reportHeld(pt, held)
		return
	}
	p.claim(pt)
	if pt.repair == nil && p.Inside.Leases.Value.MaintenanceSkipped {
		// Listing the node has them read at once.
		p.reportSuspect(pt)
		return
	}
	p.proceed(pt)
}
