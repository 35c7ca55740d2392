package notify

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// staleRepair is the age beyond which a repair that ended while notifications were off is no longer announced.
const staleRepair = time.Hour

// OpenRepair is a repair that has not ended, as it was last announced, and the channels that are told when it does.
type OpenRepair struct {
	Repair Repair      `json:"repair"`
	Since  metav1.Time `json:"since,omitzero"`
	Told   []string    `json:"told"`
}

func (s *observer) repairs() {
	channels := s.channelsFor(func(r Route) bool { return r.wantsCondition(v1alpha1.NodeRemediationHealthy) })
	seen := s.Ledger.Repairs
	s.Ledger.Repairs = nil
	for _, repair := range slices.SortedFunc(slices.Values(s.Observation.Repairs), func(a, b v1alpha1.NodeRemediation) int {
		return cmp.Or(a.Spec.StartedAt.Compare(b.Spec.StartedAt.Time), cmp.Compare(a.Name, b.Name))
	}) {
		if _, known := seen[repair.Name]; known || !s.isOld(&repair) {
			set(&s.Ledger.Repairs, repair.Name, cmp.Or(repair.Status.Phase, v1alpha1.RepairRunning))
			s.repair(&repair, lo.Ternary(known && repair.Finished(), nil, channels))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.OpenRepairs)) {
		if _, exists := s.Ledger.Repairs[name]; !exists {
			s.abort(name, "Its NodeRemediation was deleted.")
		}
	}
}

// repair tells the channels what they do not know of a repair, and its end also to those that were told before.
func (s *observer) repair(repair *v1alpha1.NodeRemediation, channels []string) {
	open := s.OpenRepairs[repair.Name]
	tell := func(how ChangeType, phase v1alpha1.RepairPhase, to []string) {
		if len(to) > 0 {
			open.Repair, open.Since = describeRepair(repair, phase), repair.Spec.StartedAt
			s.enqueue(s.ofRepair(how, open), to...)
		}
	}
	wasExhausted, newcomers := open.Repair.Phase == v1alpha1.RepairExhausted, lo.Without(channels, open.Told...)
	tell(RepairStarted, v1alpha1.RepairRunning, newcomers)
	open.Told = slices.Concat(open.Told, newcomers)
	if repair.Status.Phase == v1alpha1.RepairExhausted {
		tell(RepairExhausted, v1alpha1.RepairExhausted, lo.Ternary(wasExhausted, newcomers, channels))
	}
	if delete(s.OpenRepairs, repair.Name); repair.Finished() {
		tell(RepairEnded, repair.Status.Phase, open.Told)
	} else if len(open.Told) > 0 {
		set(&s.OpenRepairs, repair.Name, open)
	}
}

func (l *Ledger) ofRepair(how ChangeType, open OpenRepair) Change {
	return Change{Type: how, Key: l.keyOf("repair", open.Repair.Name), Since: open.Since, Severity: v1alpha1.SeverityInfo, Repair: &open.Repair}
}

// abort announces the end of an open repair whose NodeRemediation will not say how it ended.
func (s *observer) abort(name, why string) {
	open := s.OpenRepairs[name]
	open.Repair.Phase, open.Repair.Message = v1alpha1.RepairAborted, why
	s.enqueue(s.ofRepair(RepairEnded, open), open.Told...)
	delete(s.OpenRepairs, name)
}

// isOld reports whether the repair ended too long ago to be announced, like the repairs that a migration restores.
func (s *observer) isOld(repair *v1alpha1.NodeRemediation) bool {
	ended := ptr.Deref(repair.Status.CompletedAt, repair.Spec.StartedAt).Time
	return repair.Finished() && (ended.Before(s.Since.Time) || s.Now.Sub(ended) > staleRepair)
}

func describeRepair(repair *v1alpha1.NodeRemediation, phase v1alpha1.RepairPhase) Repair {
	described := Repair{
		Name: repair.Name, Node: text.Line(repair.Spec.NodeName, maxNameBytes), Policy: repair.Spec.Policy, Phase: phase,
		Trigger: repair.Spec.Why(), ConditionReason: text.Line(repair.Spec.ConditionReason, maxNameBytes),
		ProviderID: text.Line(repair.Spec.ProviderID, maxFindingBytes),
	}
	if phase == repair.Status.Phase {
		described.Message = text.Line(repair.Status.Message, maxMessageBytes)
	}
	return described
}
