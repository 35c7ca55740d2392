package summary

import (
	"cmp"
	"slices"
	"strings"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/risk"
)

// Shoot is one of many shoots.
type Shoot struct {
	// Namespace is the control-plane namespace.
	Namespace string
	// Seed is empty if it is not known.
	Seed string
	// InGarden is true if the status is FromShoot. Its causes then do not say what they have in common with other shoots'.
	InGarden bool
	Summary
}

// PausedInGarden reports whether a garden shows that repairs are paused: by a request that is written there or, for one in the
// seed, by the reason of our condition.
func (s Shoot) PausedInGarden() bool {
	return s.InGarden && (len(s.Status.Pauses) > 0 || s.Has(reason.Paused))
}

// ShortName turns a control-plane namespace into PROJECT/NAME.
func ShortName(namespace string) string {
	if parts := strings.SplitN(namespace, "--", 3); len(parts) == 3 && parts[0] == "shoot" {
		return parts[1] + "/" + parts[2]
	}
	return namespace
}

// Rank is the little by which shoots are ordered. A landscape's ranks fit in a processor's cache, and its shoots do not.
type Rank struct {
	health                 Health
	worst, findings, risks int
	unchecked              int
	mostUrgent             *v1alpha1.Risk
	namespace, seed        string
}

// Rank returns the shoot's.
func (s *Shoot) Rank() Rank {
	r := Rank{
		health: s.Health, worst: s.worst, findings: len(s.Status.Findings) + int(s.Status.OmittedFindings), risks: s.RiskCount(),
		unchecked: lo.Ternary(s.RisksChecked(), 0, 1), namespace: s.Namespace, seed: s.Seed,
	}
	if len(s.Status.Risks) > 0 {
		r.mostUrgent = &s.Status.Risks[0]
	}
	return r
}

// WorstFirst orders shoots by health, then by the importance of the condition at fault, the number of findings, the most urgent
// risk, the number of risks, whether those are checked, the name and the seed.
func WorstFirst(a, b *Rank) int {
	urgency := 0
	if a.mostUrgent != nil && b.mostUrgent != nil {
		urgency = risk.Compare(*a.mostUrgent, *b.mostUrgent)
	}
	order := cmp.Or(int(a.health-b.health), a.worst-b.worst, b.findings-a.findings, urgency, b.risks-a.risks, b.unchecked-a.unchecked)
	if order == 0 {
		order = strings.Compare(a.namespace, b.namespace)
	}
	if order == 0 {
		order = strings.Compare(a.seed, b.seed)
	}
	return order
}

// SharedCause is what makes a cause the same in several shoots of a seed.
type SharedCause struct {
	Reason string `json:"reason"`
	// Root is what the shoots have in common, such as a seed node. It is empty for a fault of one shoot alone.
	Root string `json:"root,omitempty"`
}

// SharedCauseOf returns what the cause has in common with other shoots'.
func SharedCauseOf(c v1alpha1.Cause) SharedCause {
	return SharedCause{Reason: c.Reason, Root: c.Root}
}

// CauseGroup is one cause and the shoots that have it.
type CauseGroup struct {
	SharedCause
	// Name is the object at fault, for a cause of a single shoot.
	Name string `json:"name,omitempty"`
	// Seed is set if the cause lies in one of several seeds.
	Seed  string       `json:"seed,omitempty"`
	Since *metav1.Time `json:"since,omitempty"`
	// Unchecked is true for a kind of risk that is not checked in these shoots.
	Unchecked bool `json:"unchecked,omitempty"`
	// Shoots are named as PROJECT/NAME.
	Shoots []string `json:"shoots"`
}

// GroupByCause returns the causes of the shoots that are not well, with the most shoots first.
func GroupByCause(shoots []Shoot) []CauseGroup {
	return group(shoots, func(s Shoot, add func(groupKey, *metav1.Time)) {
		for _, cause := range s.Causes {
			add(s.groupOf(cause), cause.Since)
		}
	})
}

// group counts each shoot once in every group that place adds it to.
func group(shoots []Shoot, place func(s Shoot, add func(key groupKey, since *metav1.Time))) []CauseGroup {
	groups, index := []CauseGroup{}, map[groupKey]int{}
	for _, shoot := range shoots {
		counted := map[groupKey]bool{}
		place(shoot, func(key groupKey, since *metav1.Time) {
			if _, found := index[key]; !found {
				index[key] = len(groups)
				groups = append(groups, CauseGroup{SharedCause: key.SharedCause, Name: key.name, Seed: key.seed, Unchecked: key.unchecked})
			}
			group := &groups[index[key]]
			if !counted[key] {
				counted[key], group.Shoots = true, append(group.Shoots, ShortName(shoot.Namespace))
			}
			if !since.IsZero() && (group.Since == nil || since.Before(group.Since)) {
				group.Since = since
			}
		})
	}
	slices.SortStableFunc(groups, func(a, b CauseGroup) int { return len(b.Shoots) - len(a.Shoots) })
	return groups
}

type groupKey struct {
	SharedCause
	name, seed, namespace string
	unchecked             bool
}

func (s Shoot) groupOf(c v1alpha1.Cause) groupKey {
	key := groupKey{SharedCause: SharedCauseOf(c)}
	switch {
	case c.Root == "" && !s.InGarden:
		key.name, key.namespace = c.Name, s.Namespace
	case s.InGarden || reason.Of(c.Reason).Shared != reason.AcrossSeeds:
		key.seed = s.Seed
	}
	return key
}
