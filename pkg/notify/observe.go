package notify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxFindings     = 10
	maxNameBytes    = 253
	maxMessageBytes = 1024
	maxFindingBytes = 512
	// staleRepair is the age beyond which a repair that ended while notifications were off is no longer announced.
	staleRepair = time.Hour

	// EvidenceWait is how long a failure is held back while its evidence is read, so that its message names the real cause.
	EvidenceWait = 20 * time.Second
	// maxCauses is how many different root causes of one failure are announced.
	maxCauses = 10
	// maxLinger is how long a failure stays in the group of a shared cause that has gone. Pods take a while to start again,
	// and their shoots' recoveries should still make one message.
	maxLinger = 5 * time.Minute
)

// Observation is a shoot as it is now.
type Observation struct {
	Shoot *gardencorev1beta1.Shoot
	// GardenUnread is true if the Shoot is the Cluster resource's copy, which is as old as its last reconciliation.
	GardenUnread bool
	// Health has only its namespace if the shoot has left.
	Health  *v1alpha1.ShootHealth
	Repairs []v1alpha1.NodeRemediation
	Now     time.Time
	// RoutesIncomplete is true if the configuration has a mistake, so that a channel without a route may not have been removed.
	RoutesIncomplete bool
}

// AwaitsEvidence reports whether failures are held back, because their causes are about to be known.
func (o Observation) AwaitsEvidence() bool {
	return slices.ContainsFunc(o.Health.Status.Causes, func(c v1alpha1.Cause) bool {
		return c.Pending && c.Since != nil && o.Now.Sub(c.Since.Time) < EvidenceWait
	})
}

// Observe puts what is new in the outbox, for the channels that want it. It returns what a full outbox had to drop.
func (l *Ledger) Observe(o Observation, routes []Route) (dropped []Entry) {
	if !o.RoutesIncomplete {
		l.dropRemovedChannels(routes)
	}
	l.Owner = o.Health.UID
	if !o.GardenUnread {
		l.IgnoresAlerts = new(v1beta1helper.ShootIgnoresAlerts(o.Shoot))
	}
	s := observer{
		Ledger: l, Observation: o, routes: routes, meaning: summary.Of(o.Health.Status),
		silenced: ptr.Deref(l.IgnoresAlerts, v1beta1helper.ShootIgnoresAlerts(o.Shoot)),
	}
	conditions := o.Health.Status.Unpardoned()
	for _, condition := range conditions {
		s.condition(condition)
	}
	for _, open := range slices.Sorted(maps.Keys(l.Failing)) {
		// A status without any condition has not been written yet.
		if len(conditions) > 0 && !slices.ContainsFunc(conditions, func(c gardencorev1beta1.Condition) bool { return c.Type == open }) {
			s.end(ConditionUnchecked, gardencorev1beta1.Condition{Type: open})
		}
	}
	s.repairs()
	s.risks()
	return l.trim()
}

// Close is for a shoot that has left our care, as the sentence why says. It announces that the open failures and risks are
// no longer checked, and that the open repairs have ended. It returns what a full outbox had to drop. The ledger can observe the
// shoot again if it comes back.
func (l *Ledger) Close(o Observation, why string, routes []Route) (dropped []Entry) {
	if !o.RoutesIncomplete {
		l.dropRemovedChannels(routes)
	}
	s := observer{Ledger: l, Observation: o}
	for _, open := range slices.Sorted(maps.Keys(l.Failing)) {
		// Without its shared cause, this end waits for no other shoot, and is not counted among those that have recovered.
		s.enqueue(Change{Type: ConditionUnchecked, Condition: &Condition{Type: open, Message: why}}, l.Failing[open].Told)
	}
	l.Failing = nil
	for _, key := range slices.Sorted(maps.Keys(l.Risks)) {
		s.endRisk(RiskUnchecked, key, why)
	}
	for _, name := range slices.Sorted(maps.Keys(l.OpenRepairs)) {
		s.abort(name, why)
	}
	if len(l.Repairs) > 0 {
		// These repairs come back with the extension, and are no news then.
		l.Repairs, l.Since = nil, metav1.NewTime(o.Now.Add(time.Second)).Rfc3339Copy()
	}
	return l.trim()
}

// An observer compares one observation with the ledger, and adds the differences to the outbox.
type observer struct {
	*Ledger
	Observation
	routes  []Route
	meaning summary.Summary
	// silenced is true for a Shoot that ignores alerts. Its channels hear only the end of what they have been told.
	silenced bool
}

// condition leaves a failure open while the condition is Progressing. Gardener reports failures as Progressing during an
// operation, so that status does not mean that the shoot has recovered.
func (s observer) condition(c gardencorev1beta1.Condition) {
	failure, open := s.Failing[c.Type]
	switch {
	case summary.NotChecked(c):
		s.end(ConditionUnchecked, c)
	case c.Status == gardencorev1beta1.ConditionTrue:
		s.end(ConditionRecovered, c)
	case s.silenced && open:
		// The failure stays as it was announced, so that a change is news when the silence ends. No other shoot waits for it.
		failure.SharedCause, failure.SharedCauseGoneAt = summary.SharedCause{}, nil
		s.Failing[c.Type] = failure
	case s.silenced, s.AwaitsEvidence():
	case c.Status != gardencorev1beta1.ConditionProgressing:
		s.fail(c)
	case open:
		s.Failing[c.Type] = failure.withCauses(s.Health.Status.CausesOf(c.Type), s.Now)
	}
}

func (s observer) fail(c gardencorev1beta1.Condition) {
	findings, complete := s.meaning.FindingsOf(c.Type)
	findings = slices.DeleteFunc(findings, func(f v1alpha1.Finding) bool { return f.Status == gardencorev1beta1.ConditionProgressing })
	was, causes := s.Failing[c.Type], s.Health.Status.CausesOf(c.Type)
	wanting := s.channelsFor(c.Type)
	newcomers := lo.Without(wanting, was.Told...)
	is := was.withCauses(causes, s.Now)
	is.Status, is.Reason, is.Objects, is.Told = c.Status, c.Reason, digestObjects(findings), slices.Concat(was.Told, newcomers)
	changed := is.Status != was.Status || is.Reason != was.Reason
	if !complete && !changed {
		// Keep the previous digest. The list of findings is cut, and which ones fit into ShootHealth depends on the other
		// conditions.
		is.Objects = was.Objects
	}
	change := Change{Condition: describe(c, findings), SharedCause: is.SharedCause, SharedCauseGone: is.SharedCauseGoneAt != nil}
	if len(causes) > 0 {
		change.Cause = describeCause(causes[0])
		// A cause that only repeats a finding is no news, unless it takes the place of a shared one.
		news := !causes[0].IsFinding() || change.SharedCauseGone
		if id := digest(causes[0].Reason, causes[0].Name); news && !slices.Contains(is.Causes, id) && len(is.Causes) < maxCauses {
			is.Causes, changed = append(is.Causes, id), true
		}
	}
	set(&s.Failing, c.Type, is)

	if changed || is.Objects != was.Objects {
		change.Type = ConditionChanged
		s.enqueue(change, lo.Without(wanting, newcomers...))
	}
	change.Type = ConditionFailed
	s.enqueue(change, newcomers)
}

// withCauses returns the failure with the shared cause that follows from the condition's present causes.
func (f Failure) withCauses(causes []v1alpha1.Cause, now time.Time) Failure {
	switch {
	case len(causes) > 0 && causes[0].Root != "":
		f.SharedCause, f.SharedCauseGoneAt = sharedCauseOf(causes[0]), nil
	case f.SharedCause == summary.SharedCause{}:
	case slices.ContainsFunc(causes, func(c v1alpha1.Cause) bool { return sharedCauseOf(c) == f.SharedCause }):
		f.SharedCauseGoneAt = nil
	case f.SharedCauseGoneAt == nil:
		f.SharedCauseGoneAt = new(metav1.NewTime(now).Rfc3339Copy())
	case now.Sub(f.SharedCauseGoneAt.Time) >= maxLinger:
		f.SharedCause, f.SharedCauseGoneAt = summary.SharedCause{}, nil
	}
	return f
}

func (s observer) end(how ChangeType, c gardencorev1beta1.Condition) {
	s.enqueue(Change{Type: how, Condition: describe(c, nil), SharedCause: s.Failing[c.Type].SharedCause}, s.Failing[c.Type].Told)
	delete(s.Failing, c.Type)
}

func (s observer) repairs() {
	channels := s.channelsFor(v1alpha1.NodeRemediationHealthy)
	announced := s.Ledger.Repairs
	s.Ledger.Repairs = nil
	for _, repair := range slices.SortedFunc(slices.Values(s.Observation.Repairs), func(a, b v1alpha1.NodeRemediation) int {
		return cmp.Or(a.Spec.StartedAt.Compare(b.Spec.StartedAt.Time), cmp.Compare(a.Name, b.Name))
	}) {
		was, known := announced[repair.Name]
		if !known && s.isOld(&repair) {
			continue
		}
		is := cmp.Or(repair.Status.Phase, v1alpha1.RepairRunning)
		set(&s.Ledger.Repairs, repair.Name, is)
		told := s.OpenRepairs[repair.Name].Told
		told = slices.Concat(told, lo.Without(channels, told...))
		if !known {
			s.enqueue(Change{Type: RepairStarted, Repair: describeRepair(&repair, v1alpha1.RepairRunning)}, channels)
		}
		switch {
		case is == was:
		case is == v1alpha1.RepairExhausted:
			s.enqueue(Change{Type: RepairExhausted, Repair: describeRepair(&repair, is)}, channels)
		case repair.Finished():
			s.enqueue(Change{Type: RepairEnded, Repair: describeRepair(&repair, is)}, told)
		}
		delete(s.OpenRepairs, repair.Name)
		if !repair.Finished() && len(told) > 0 {
			open := OpenRepair{Repair: *describeRepair(&repair, is), Told: told}
			open.Repair.Message = ""
			set(&s.OpenRepairs, repair.Name, open)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.OpenRepairs)) {
		if _, exists := s.Ledger.Repairs[name]; !exists {
			s.abort(name, "Its NodeRemediation was deleted.")
		}
	}
}

// abort announces the end of an open repair whose NodeRemediation will not say how it ended.
func (s observer) abort(name, why string) {
	open := s.OpenRepairs[name]
	open.Repair.Phase, open.Repair.Message = v1alpha1.RepairAborted, why
	s.enqueue(Change{Type: RepairEnded, Repair: &open.Repair}, open.Told)
	delete(s.OpenRepairs, name)
}

// isOld reports whether the repair ended too long ago to be announced, like the repairs that a migration restores.
func (s observer) isOld(repair *v1alpha1.NodeRemediation) bool {
	ended := ptr.Deref(repair.Status.CompletedAt, repair.Spec.StartedAt).Time
	return repair.Finished() && (ended.Before(s.Since.Time) || s.Now.Sub(ended) > staleRepair)
}

func (s observer) channelsFor(condition gardencorev1beta1.ConditionType) []string {
	return lo.FilterMap(s.routes, func(route Route, _ int) (string, bool) {
		return route.channel, !s.silenced && route.wants(condition, s.Shoot.Labels)
	})
}

func (s observer) enqueue(change Change, channels []string) {
	if len(channels) == 0 {
		return
	}
	s.Sequence++
	change.Time = metav1.NewTime(s.Now).Rfc3339Copy()
	change.Shoot = Shoot{
		Namespace: s.Shoot.Namespace, Name: s.Shoot.Name, UID: s.Shoot.UID,
		Seed: ptr.Deref(s.Shoot.Spec.SeedName, ""), ControlPlaneNamespace: s.Health.Namespace,
	}
	// The ID leaves out the instant of observation, so that a change which is found again after a crash has the same one.
	change.ID = digest(string(s.Owner), strconv.FormatInt(s.Since.Unix(), 10), strconv.FormatInt(s.Sequence, 10), string(change.Type), change.subject())
	s.Outbox = append(s.Outbox, Entry{Change: change, Pending: slices.Clone(channels)})
}

func digestObjects(findings []v1alpha1.Finding) string {
	objects := lo.Map(findings, func(f v1alpha1.Finding, _ int) string {
		return fmt.Sprintf("%q", []string{string(f.Origin), f.Check, f.Kind, f.Namespace, f.Name})
	})
	slices.Sort(objects)
	return digest(slices.Compact(objects)...)
}

func describe(c gardencorev1beta1.Condition, findings []v1alpha1.Finding) *Condition {
	condition := &Condition{
		Type: c.Type, Status: c.Status, Codes: c.Codes,
		Reason: text.Line(c.Reason, maxNameBytes), Message: text.Line(c.Message, maxMessageBytes),
		OmittedFindings: max(len(findings)-maxFindings, 0),
	}
	for _, f := range findings[:min(len(findings), maxFindings)] {
		f.Reason, f.Name, f.Message = text.Line(f.Reason, maxNameBytes), text.Line(f.Name, maxNameBytes), text.Line(f.Message, maxFindingBytes)
		condition.Findings = append(condition.Findings, f)
	}
	return condition
}

func describeCause(c v1alpha1.Cause) *v1alpha1.Cause {
	described := &v1alpha1.Cause{
		Reason: text.Line(c.Reason, maxNameBytes), Kind: text.Line(c.Kind, maxNameBytes), Name: text.Line(c.Name, maxNameBytes), Root: text.Line(c.Root, maxNameBytes),
		Message: text.Line(c.Message, maxFindingBytes), Summary: text.Line(c.Summary, maxFindingBytes), Next: text.Line(c.Next, maxFindingBytes),
		NextInShoot: c.NextInShoot,
	}
	if len(c.Changes) > 0 {
		described.Since, described.Changes = c.Since, c.Changes
	}
	return described
}

func sharedCauseOf(c v1alpha1.Cause) summary.SharedCause {
	return summary.SharedCauseOf(*describeCause(c))
}

func describeRepair(repair *v1alpha1.NodeRemediation, phase v1alpha1.RepairPhase) *Repair {
	described := &Repair{
		Name: repair.Name, Node: text.Line(repair.Spec.NodeName, maxNameBytes), Policy: repair.Spec.Policy, Phase: phase,
		Trigger: repair.Spec.Why(),
	}
	if phase == repair.Status.Phase {
		described.Message = text.Line(repair.Status.Message, maxMessageBytes)
	}
	return described
}
