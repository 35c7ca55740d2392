package notify

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/risk"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// maxOpenRisks bounds a ledger while more risks come and go than a status lists.
	maxOpenRisks = 40
	// summaryRiskBytes is how much of a risk's message a summary has.
	summaryRiskBytes = 200
)

// OpenRisk is a risk as it was last announced, and the channels that are told when it goes.
type OpenRisk struct {
	Risk  v1alpha1.Risk `json:"risk"`
	Since metav1.Time   `json:"since,omitzero"`
	// OwnersOwn is whether it was the owner's to mend at first.
	OwnersOwn bool     `json:"ownersOwn,omitempty"`
	Told      []string `json:"told"`
}

// riskKey is the same for as long as a risk lasts. Ledgers store it.
func riskKey(r v1alpha1.Risk) string {
	return strings.Join([]string{summary.RiskName(r), r.Kind, r.Namespace, r.Name}, "/")
}

func (s *observer) risks() {
	status := s.Health.Status
	if len(status.Conditions) == 0 {
		return
	}
	listed := lo.Map(status.Risks, func(r v1alpha1.Risk, _ int) v1alpha1.Risk { return describeRisk(r) })
	for _, key := range slices.Sorted(maps.Keys(s.Risks)) {
		switch {
		case slices.ContainsFunc(listed, func(r v1alpha1.Risk) bool { return riskKey(r) == key }):
		case summary.NotChecked(status.Conditions[0]):
			s.endRisk(RiskUnchecked, key, "The shoot is hibernated.")
		case !mayHide(status, s.Risks[key].Risk):
			s.endRisk(RiskGone, key, "")
		}
	}
	for _, r := range listed {
		open, known := s.Risks[riskKey(r)]
		newcomers := lo.Without(s.channelsFor(func(route Route) bool {
			return route.channel.Risks && (!route.channel.IsForOwner() || summary.IsOwners(r))
		}), open.Told...)
		if len(newcomers) == 0 || !known && len(s.Risks) >= maxOpenRisks {
			continue
		}
		if !known {
			open.Since, open.OwnersOwn = s.stamp(), summary.IsOwners(r)
		}
		open.Risk, open.Told = r, slices.Concat(open.Told, newcomers)
		s.enqueue(s.ofRisk(RiskFound, open), newcomers...)
		set(&s.Risks, riskKey(r), open)
	}
}

func (l *Ledger) ofRisk(how ChangeType, open OpenRisk) Change {
	cause := open.Risk.Cause
	open.Risk.Cause = nil
	return Change{
		Type: how, Key: l.keyOf("risk", riskKey(open.Risk)), Since: open.Since, Severity: v1alpha1.SeverityInfo, OwnersOwn: open.OwnersOwn,
		Risk: &open.Risk, Cause: cause,
	}
}

// mayHide reports whether the shoot may have the risk although its status does not list it: its kind is not checked, others
// of its kind may have taken its place, or it may have become a failure.
func mayHide(status v1alpha1.ShootHealthStatus, r v1alpha1.Risk) bool {
	return slices.ContainsFunc(status.UncheckedRisks, func(u v1alpha1.UncheckedRisk) bool { return u.Reason == risk.KindOf(r) }) ||
		r.Kind != "Shoot" && failing(status, r.Kind, r.Name) ||
		status.OmittedRisks > 0 && slices.ContainsFunc(status.Risks, func(other v1alpha1.Risk) bool { return risk.Compare(r, other) == 0 })
}

func failing(status v1alpha1.ShootHealthStatus, kind, name string) bool {
	return slices.ContainsFunc(status.Causes, func(c v1alpha1.Cause) bool { return c.Kind == kind && c.Name == name }) ||
		slices.ContainsFunc(status.Findings, func(f v1alpha1.Finding) bool { return f.Kind == kind && f.Name == name })
}

func (s *observer) endRisk(how ChangeType, key, why string) {
	open := s.Risks[key]
	open.Risk.Message, open.Risk.Summary, open.Risk.Next, open.Risk.Codes, open.Risk.Cause = why, why, "", nil, nil
	s.enqueue(s.ofRisk(how, open), open.Told...)
	delete(s.Risks, key)
}

func describeRisk(r v1alpha1.Risk) v1alpha1.Risk {
	for _, name := range []*string{&r.Reason, &r.Kind, &r.Namespace, &r.Name} {
		*name = text.Line(*name, maxNameBytes)
	}
	for _, sentence := range []*string{&r.Message, &r.Summary, &r.Next} {
		*sentence = text.Line(*sentence, maxMessageBytes)
	}
	if r.Cause != nil {
		r.Cause = describeCause(*r.Cause)
	}
	return r
}

func abridgeRisk(r v1alpha1.Risk) *v1alpha1.Risk {
	r.Message, r.Summary, r.Next = text.Clip(r.Message, summaryRiskBytes), "", ""
	return &r
}

// dueRisks is Due for the changes of risks. None is urgent, so even the first waits for others of its reason and type.
func (g *Grouper) dueRisks(pending []Change, now time.Time) (due []Delivery, next time.Time) {
	// A risk's later changes wait until its first has been sent.
	for _, alike := range lo.PartitionBy(lo.UniqBy(pending, Change.subject), func(c Change) string {
		return lo.Ternary(g.Wait > 0, string(c.Type)+"/"+c.Risk.Reason, c.ID)
	}) {
		alike = alike[:min(len(alike), maxGrouped)]
		switch at := g.settled(slices.MinFunc(alike, CompareAge).Time.Time, slices.MaxFunc(alike, CompareAge).Time.Time); {
		case g.Wait > 0 && at.After(now):
			next = lo.Ternary(next.IsZero(), at, lo.Earliest(next, at))
		case len(alike) == 1:
			due = append(due, Delivery{Message: Single(alike[0]), Changes: alike})
		default:
			message := Summary(alike)
			message.ofOneRisk = true
			due = append(due, Delivery{Message: message, Changes: alike})
		}
	}
	return due, next
}

var riskVerbs = map[ChangeType]string{RiskFound: "found", RiskGone: "has gone", RiskUnchecked: "is no longer checked"}

func namedRisk(r *v1alpha1.Risk) string {
	return strings.TrimSpace(r.Reason + " " + path.Join(r.Namespace, r.Name))
}

func (m Message) riskTitle() string {
	first := m.Changes[0]
	where := "shoot " + first.Shoot.String()
	if shoots := len(shootsOf(m.Changes)); shoots > 1 {
		where = text.Count(shoots, "shoot")
	}
	return fmt.Sprintf("Risk %s %s in %s", text.Line(first.Risk.Reason, maxTitleBytes/2), riskVerbs[first.Type], where)
}

// riskDetails returns the lines about the reason, and one item for each risk.
func (m Message) riskDetails() (head, items []string) {
	first := m.Changes[0]
	head = labelled("Next", text.Command("shootcare", "status", "--at-risk", "--reason", first.Risk.Reason),
		"Runbook", first.Runbook, "Seed", first.Shoot.Seed)
	for _, c := range m.Changes {
		parts := []string{"Shoot " + c.Shoot.String(), path.Join(c.Risk.Namespace, c.Risk.Name), strings.TrimSuffix(c.Risk.Message, ".")}
		items = append(items, strings.Join(lo.Compact(parts), ": ")+c.afterLatest())
	}
	return head, items
}
