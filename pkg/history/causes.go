package history

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
)

// A part is one cause in one incident. An outage has a part for each of its causes in each condition that it took.
type part struct {
	*v1alpha1.IncidentCause
	in *v1alpha1.Incident
}

// causesIn returns the parts of the incidents. They point into the lists, and hold until one of those changes its length.
func causesIn(incidents []v1alpha1.Incident) []part {
	parts := make([]part, 0, len(incidents))
	for i := range incidents {
		for j := range incidents[i].Causes {
			parts = append(parts, part{&incidents[i].Causes[j], &incidents[i]})
		}
	}
	return parts
}

// since returns when the cause was first seen in the incident.
func (p part) since() *metav1.Time {
	if p.Since == nil || p.Since.Before(&p.in.Start) {
		return &p.in.Start
	}
	return p.Since
}

// start is like since, but an incident's first causes start with it: a check fails before its cause is known.
func (p part) start() metav1.Time {
	for i := range p.in.Causes {
		if (part{&p.in.Causes[i], p.in}).since().Before(p.since()) {
			return *p.since()
		}
	}
	return p.in.Start
}

// end is nil while the cause goes on.
func (p part) end() *metav1.Time { return cmp.Or(p.End, p.in.End) }

// lastsUntil reports whether the cause was still there at that time, or went just then.
func (p part) lastsUntil(t time.Time) bool { return p.end() == nil || !p.end().Time.Before(t) }

// cutShort reports whether the cause ended only because its condition was no longer checked.
func (p part) cutShort() bool {
	return p.in.End != nil && !p.in.Recovered && p.lastsUntil(p.in.End.Time)
}

// laterEnd returns nil, which is no end, if either is nil.
func laterEnd(a, b *metav1.Time) *metav1.Time {
	if a == nil || b != nil && b.Before(a) {
		return a
	}
	return b
}

func alike(a, b *v1alpha1.IncidentCause) bool { return a.Reason == b.Reason && a.Name == b.Name }

// recurs reports whether the later cause is the earlier one again, and names no change that has come since.
func recurs(earlier, later *v1alpha1.IncidentCause) bool {
	return alike(earlier, later) && !changedBetween(earlier, later)
}

// changedBetween reports whether the later cause names a change that came after the earlier one had begun.
func changedBetween(earlier, later *v1alpha1.IncidentCause) bool {
	return earlier.Since.Before(later.Since) && slices.ContainsFunc(later.Changes, func(c v1alpha1.Change) bool {
		// A change may be seen a moment after its effect, so both causes can name it.
		return !c.At.Before(earlier.Since) && !slices.ContainsFunc(earlier.Changes, func(named v1alpha1.Change) bool {
			return named.At.Equal(&c.At) && named.Kind == c.Kind && named.Name == c.Name
		})
	})
}

// deeper reports whether a is closer to the root of their outage than b.
func deeper(a, b *v1alpha1.IncidentCause) bool {
	if a.Follows != b.Follows {
		return b.Follows
	}
	return reason.Depth(a.Reason) < reason.Depth(b.Reason)
}

// vague reports whether the cause may be the symptom of another: it only repeats a finding, or a fault elsewhere would show so too.
func vague(c *v1alpha1.IncidentCause) bool {
	row := reason.Of(c.Reason)
	return row.MayFollow || !row.FromEvidence()
}

// onlyHealthz reports whether the cause says no more than that the API server is down.
func onlyHealthz(c *v1alpha1.IncidentCause) bool {
	return c.Reason == reason.HealthzRequestFailed || c.Reason == reason.HealthzRequestError
}

// Some faults bring about others that are not vague.
var (
	// podsMove are what Pods run into when they must leave their node.
	podsMove = []string{
		reason.NodeDown, reason.NodePressure, reason.Evicted, reason.VolumeUnavailable, reason.InsufficientResources, reason.NoMatchingNode,
	}
	// dataIsLost are the stages through which an etcd with damaged data goes.
	dataIsLost = []string{reason.DiskFull, reason.DataCorrupt, reason.RestoreFailed, reason.EtcdSplit}
)

// leadsTo reports whether the next cause, which explains what the root's outage did, is a stage of the same fault.
func leadsTo(root, next *v1alpha1.IncidentCause) bool {
	both := func(stages []string) bool {
		return slices.Contains(stages, root.Reason) && slices.Contains(stages, next.Reason)
	}
	ofMachines := func(c *v1alpha1.IncidentCause) bool { return reason.Of(c.Reason).Group == reason.MachineFault }
	return !changedBetween(root, next) && (alike(root, next) || both(podsMove) || both(dataIsLost) && root.Name == next.Name ||
		ofMachines(next) && (ofMachines(root) || reason.Of(root.Reason).Group == reason.Nodes))
}
