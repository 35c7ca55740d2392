package notify

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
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
)

// Observation is a shoot as it is now.
type Observation struct {
	Shoot   *gardencorev1beta1.Shoot
	Health  *v1alpha1.ShootHealth
	Repairs []v1alpha1.NodeRemediation
	Now     time.Time
}

// AwaitsEvidence reports whether failures are held back, because their causes are about to be known.
func (o Observation) AwaitsEvidence() bool {
	return slices.ContainsFunc(o.Health.Status.Causes, func(c v1alpha1.Cause) bool {
		return c.Pending && c.Since != nil && o.Now.Sub(c.Since.Time) < EvidenceWait
	})
}

// Observe puts what is new in the outbox, for the channels that want it. It returns what a full outbox had to drop.
func (l *Ledger) Observe(o Observation, routes []Route) (dropped []Entry) {
	l.dropRemovedChannels(routes)
	s := observer{Ledger: l, Observation: o, routes: routes}
	conditions := o.Health.Status.Conditions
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
	return l.trim()
}

// An observer compares one observation with the ledger, and adds the differences to the outbox.
type observer struct {
	*Ledger
	Observation
	routes []Route
}

// condition leaves a failure open while the condition is Progressing. Gardener reports failures as Progressing during an
// operation, so that status does not mean that the shoot has recovered.
func (s observer) condition(c gardencorev1beta1.Condition) {
	switch {
	case c.Status == gardencorev1beta1.ConditionFalse || c.Status == gardencorev1beta1.ConditionUnknown:
		if !s.AwaitsEvidence() {
			s.fail(c)
		}
	case c.Status == gardencorev1beta1.ConditionTrue && c.Reason == checker.NotChecked(c.Type).Reason:
		s.end(ConditionUnchecked, c)
	case c.Status == gardencorev1beta1.ConditionTrue:
		s.end(ConditionRecovered, c)
	}
}

func (s observer) fail(c gardencorev1beta1.Condition) {
	findings, complete := failingObjects(s.Health.Status, c.Type)
	was := s.Failing[c.Type]
	wanting := s.channelsFor(c.Type)
	newcomers := without(wanting, was.Told)
	is := Failure{Status: c.Status, Reason: c.Reason, Objects: digestObjects(findings), Told: slices.Concat(was.Told, newcomers), Causes: was.Causes, SharedCause: was.SharedCause}
	changed := is.Status != was.Status || is.Reason != was.Reason
	if !complete && !changed {
		// Keep the previous digest. The list of findings is cut, and which ones fit into ShootHealth depends on the other
		// conditions.
		is.Objects = was.Objects
	}
	change := Change{Condition: describe(c, findings)}
	if causes := s.Health.Status.CausesOf(c.Type); len(causes) > 0 {
		change.Cause = describeCause(causes[0])
		if causes[0].Root != "" {
			is.SharedCause = SharedCause{Reason: change.Cause.Reason, Root: change.Cause.Root}
		}
		if id := digest(causes[0].Reason, causes[0].Name); !causes[0].IsFinding() && !slices.Contains(is.Causes, id) && len(is.Causes) < maxCauses {
			is.Causes, changed = append(is.Causes, id), true
		}
	}
	change.SharedCause = is.SharedCause
	set(&s.Failing, c.Type, is)

	if changed || is.Objects != was.Objects {
		change.Type = ConditionChanged
		s.enqueue(change, without(wanting, newcomers))
	}
	change.Type = ConditionFailed
	s.enqueue(change, newcomers)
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
		if !known {
			s.enqueue(Change{Type: RepairStarted, Repair: describeRepair(&repair, v1alpha1.RepairRunning)}, channels)
		}
		switch {
		case is == was:
		case is == v1alpha1.RepairExhausted:
			s.enqueue(Change{Type: RepairExhausted, Repair: describeRepair(&repair, is)}, channels)
		case repair.Finished():
			s.enqueue(Change{Type: RepairEnded, Repair: describeRepair(&repair, is)}, channels)
		}
	}
}

// isOld reports whether the repair ended too long ago to be announced, like the repairs that a migration restores.
func (s observer) isOld(repair *v1alpha1.NodeRemediation) bool {
	ended := ptr.Deref(repair.Status.CompletedAt, repair.Spec.StartedAt).Time
	return repair.Finished() && (ended.Before(s.Since.Time) || s.Now.Sub(ended) > staleRepair)
}

func (s observer) channelsFor(condition gardencorev1beta1.ConditionType) (channels []string) {
	for _, route := range s.routes {
		if route.wants(condition, labels.Set(s.Shoot.Labels)) {
			channels = append(channels, route.channel)
		}
	}
	return channels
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

// failingObjects returns the condition's findings that are not Progressing, and whether ShootHealth lists them all.
func failingObjects(status v1alpha1.ShootHealthStatus, condition gardencorev1beta1.ConditionType) (findings []v1alpha1.Finding, complete bool) {
	listed := 0
	for _, finding := range status.Findings {
		if finding.Condition != condition {
			continue
		}
		listed++
		if finding.Status != gardencorev1beta1.ConditionProgressing {
			findings = append(findings, finding)
		}
	}
	return findings, status.OmittedFindings == 0 || listed < health.ReservedFindings
}

func digestObjects(findings []v1alpha1.Finding) string {
	objects := make([]string, len(findings))
	for i, f := range findings {
		objects[i] = fmt.Sprintf("%q", []string{string(f.Origin), f.Check, f.Kind, f.Namespace, f.Name})
	}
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

func describeCause(c v1alpha1.Cause) *Cause {
	return &Cause{
		Reason: text.Line(c.Reason, maxNameBytes), Kind: text.Line(c.Kind, maxNameBytes), Name: text.Line(c.Name, maxNameBytes), Root: text.Line(c.Root, maxNameBytes),
		Message: text.Line(c.Message, maxFindingBytes), Summary: text.Line(c.Summary, maxFindingBytes), Next: text.Line(c.Next, maxFindingBytes),
	}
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
