package gate

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	// onset is how long an outage takes to reach each of its conditions, and to show its cause.
	onset = 5 * time.Minute
	// together is how far apart one fault of a seed is noticed in its shoots.
	together = 2 * time.Minute
)

// blame says whose fault a failure is known to be.
type blame int

const (
	unknown blame = iota
	theOwner
	theSeed
)

// seedsOwn are the causes that no change to a shoot brings about.
var seedsOwn = []string{reason.NodeDown, reason.NodePressure, reason.NotScheduled}

// neverTheSeeds are the causes that no fault of a seed brings about.
var neverTheSeeds = []string{reason.ConfigurationRejected, reason.ConfigurationMissing, reason.DecryptionFailed, reason.OutOfMemory}

// failure is one outage of a shoot, however many conditions it has failed.
type failure struct {
	// end is zero while it goes on.
	start, end time.Time
	blame      blame
	// cause is the deepest of those that showed at the onset.
	cause v1alpha1.IncidentCause
	// labels has all its causes.
	labels []string
	// update is when the latest new version or image came that its cause names, or zero.
	update time.Time
}

// failuresOf returns the history's outages, with those that began together as one. A risk that a rollout or an operation fails is
// one too, since the old Pods keep the conditions True. What may be the aftermath of an update that has mended the shoot is not
// one yet.
func failuresOf(incidents []v1alpha1.Incident, risks []v1alpha1.Risk, now time.Time) (failures []failure) {
	outages := history.Entries("", incidents, nil)
	parts := lo.FilterMap(outages, func(e history.Entry, _ int) (failure, bool) { return ofOutage(e), !e.MayBeAftermath(outages, now) })
	for _, risk := range risks {
		if risk.Reason == reason.RolloutFailing || risk.Reason == reason.OperationFailing {
			parts = append(parts, ofRisk(risk))
		}
	}
	slices.SortStableFunc(parts, func(a, b failure) int { return a.start.Compare(b.start) })
	for _, part := range parts {
		if i := slices.IndexFunc(failures, part.belongsTo); i >= 0 {
			failures[i].join(part)
		} else {
			failures = append(failures, part)
		}
	}
	for i := range failures {
		// Only a cause in the seed has a root. The same reasons are given for a node of the shoot's own.
		if f := &failures[i]; f.cause.Root != "" && slices.Contains(seedsOwn, f.cause.Reason) {
			f.blame = theSeed
		}
	}
	return failures
}

func ofOutage(e history.Entry) failure {
	incident := e.Incident
	f := failure{start: incident.Start.Time, end: lo.FromPtr(incident.End).Time, blame: lo.Ternary(incident.OwnersOwn, theOwner, unknown)}
	if len(incident.Causes) == 0 {
		f.cause.Reason = string(e.Conditions[0])
		return f
	}
	f.labels = lo.Map(incident.Causes, func(c v1alpha1.IncidentCause, _ int) string { return label(c) })
	shown := lo.Latest(f.start.Add(onset), lo.EarliestBy(incident.Causes, since).Since.Time)
	c, _ := lo.Find(incident.Causes, func(c v1alpha1.IncidentCause) bool { return !since(c).After(shown) })
	f.cause = v1alpha1.IncidentCause{Reason: c.Reason, Name: c.Name, Root: c.Root}
	f.follow(c.Changes)
	return f
}

func since(c v1alpha1.IncidentCause) time.Time { return c.Since.Time }

func ofRisk(risk v1alpha1.Risk) failure {
	f := failure{start: risk.Since.Time, cause: v1alpha1.IncidentCause{Reason: risk.Reason}}
	if root := risk.Cause; root != nil {
		f.cause = v1alpha1.IncidentCause{Reason: root.Reason, Name: root.Name, Root: root.Root}
		f.labels = []string{label(f.cause)}
		f.follow(root.Changes)
	}
	if summary.IsOwners(risk) {
		f.blame = theOwner
	}
	return f
}

// follow dates the failure no earlier than the changes that its cause names. A change may be seen a moment after its effect.
func (f *failure) follow(changes []v1alpha1.Change) {
	for _, c := range changes {
		if slices.Contains(rolledOut, c.Kind) {
			f.update = lo.Latest(f.update, c.At.Time)
		}
		if c.At.Sub(f.start) <= together {
			f.start = lo.Latest(f.start, c.At.Time)
		}
	}
}

// belongsTo reports whether f is part of an outage that began no later. One that has lasted does not hide a new fault, unless
// that is only an operation which fails on it.
func (f failure) belongsTo(earlier failure) bool {
	// An outage may pause for a moment, but one that had ended before an update did not go on after it.
	pause := lo.Ternary(f.update.After(earlier.update), 0, together)
	return f.start.Sub(earlier.start) <= onset && earlier.openAt(f.start.Add(-pause)) && f.blame == earlier.blame ||
		earlier.openAt(f.start) && (f.cause.Reason == reason.OperationFailing || lo.Some(earlier.labels, f.labels) && f.blame == earlier.blame)
}

func (f *failure) join(part failure) {
	if part.start.Sub(f.start) <= onset && deeper(part.cause, f.cause) {
		f.cause = part.cause
	}
	f.labels = lo.Union(f.labels, part.labels)
	if !f.end.IsZero() && part.openAt(f.end) {
		f.end = part.end
	}
}

func (f failure) openAt(t time.Time) bool { return f.end.IsZero() || f.end.After(t) }

func deeper(a, b v1alpha1.IncidentCause) bool { return reason.Depth(a.Reason) < reason.Depth(b.Reason) }

func label(c v1alpha1.IncidentCause) string { return strings.TrimSpace(c.Reason + " " + c.Name) }

// blameOf is the failure's own blame, or the seed's if it has no root cause and began together with a fault of its seed: a dead
// node also takes down what the shoots share, such as the ingress.
func (l *landscape) blameOf(s *Shoot, f failure) blame {
	coincides := func(t time.Time) bool { return t.Sub(f.start).Abs() <= together }
	if f.blame == unknown && slices.ContainsFunc(l.seedFaults[s.seed], coincides) && !reason.Of(f.cause.Reason).FromEvidence() {
		return theSeed
	}
	return f.blame
}

// followsOwner reports whether the failure came soon after the owner's upgrade to something else, long after the shoot had got v.
func (e exposure) followsOwner(v version, f failure) bool {
	return slices.ContainsFunc(e.updates, func(u update) bool {
		lag := f.start.Sub(u.at)
		return u.ownersOwn && u.to.version != v && u.at.Sub(e.got) > firstWhile && lag >= 0 && lag <= firstWhile
	})
}

// failuresIn returns the shoot's failures that began in the span, its ends included, and are nobody else's fault.
func (l *landscape) failuresIn(s *Shoot, from, to time.Time) (failures []failure) {
	for _, f := range s.failures {
		if !f.start.Before(from) && !f.start.After(to) && l.blameOf(s, f) == unknown {
			failures = append(failures, f)
		}
	}
	return failures
}
