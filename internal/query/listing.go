package query

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Scope says what was read for a Listing.
type Scope int

// The scopes. A garden shows nothing about nodes, because a Shoot does not list them.
const (
	OneSeed Scope = iota
	ManySeeds
	Garden
)

// Listing is shoots, worst first. In JSON it is a ShootHealthList, so it can be read again as saved objects.
type Listing struct {
	metav1.TypeMeta
	metav1.ListMeta `json:"metadata,omitzero"`
	Shoots          []*Shoot `json:"items"`
	Gaps
	Scope Scope     `json:"-"`
	Now   time.Time `json:"-"`

	filter Filter
	named  patterns
	// read counts the shoots before filtering.
	read int
	// unlabelled are the shoots that a selector cannot judge.
	unlabelled []string
	// onlySeed is the context's name, if one live seed was read.
	onlySeed string
}

// Gaps are the seeds that an answer cannot vouch for, each list in the order of their names.
type Gaps struct {
	Unreachable []SeedProblem `json:"unreachable,omitempty"`
	// Unchecked are the seeds of which it is not known whether their verdicts are current.
	Unchecked []SeedProblem `json:"unchecked,omitempty"`
}

// SeedProblem is why a seed could not be read, or why its heartbeat could not.
type SeedProblem struct {
	// Seed is the name of the context, if several were read.
	Seed  string `json:"seed,omitempty"`
	Error string `json:"error"`
}

// Shoot is a ShootHealth as it may be shown, and what it means.
type Shoot struct {
	v1alpha1.ShootHealth
	Health summary.Health `json:"health"`
	// Seed is the Seed's name in a garden, and otherwise the name of the context.
	Seed string `json:"seed,omitempty"`
	// Unchecked says why it is not known whether the verdict is current.
	Unchecked string        `json:"unchecked,omitempty"`
	Summary   summary.Shoot `json:"-"`

	// holdsUntil is the end of time for a verdict that is not known to be stale.
	holdsUntil time.Time
}

// These annotations repeat two fields of a Shoot, for scripts and for output that is read again as saved objects.
const (
	annotationSeed      = v1alpha1.GroupName + "/seed"
	annotationUnchecked = v1alpha1.GroupName + "/unchecked"
)

// NewShoot sums up a ShootHealth, which it leaves unchanged. seed and unchecked may be empty.
func NewShoot(health v1alpha1.ShootHealth, seed, unchecked string) *Shoot {
	health.SetGroupVersionKind(HealthKind)
	health.ManagedFields, health.Annotations = nil, maps.Clone(health.Annotations)
	if seed != "" {
		metav1.SetMetaDataAnnotation(&health.ObjectMeta, annotationSeed, seed)
	}
	if unchecked != "" {
		metav1.SetMetaDataAnnotation(&health.ObjectMeta, annotationUnchecked, unchecked)
	}
	meaning := summary.Shoot{Namespace: health.Namespace, Seed: seed, Summary: summary.Of(health.Status)}
	return &Shoot{ShootHealth: health, Health: meaning.Health, Seed: seed, Unchecked: unchecked, Summary: meaning, holdsUntil: allTime.To}
}

func sortWorstFirst(shoots []*Shoot) {
	type ranked struct {
		summary.Rank
		shoot *Shoot
	}
	all := lo.ToSlicePtr(lo.Map(shoots, func(shoot *Shoot, _ int) ranked { return ranked{shoot.Summary.Rank(), shoot} }))
	slices.SortFunc(all, func(a, b *ranked) int { return summary.WorstFirst(&a.Rank, &b.Rank) })
	for i := range all {
		shoots[i] = all[i].shoot
	}
}

func namespacesOf(shoots []*Shoot) []string {
	return lo.Map(shoots, func(shoot *Shoot, _ int) string { return shoot.Namespace })
}

// newListing returns a listing whose items are [] in JSON, and not null.
func newListing(filter Filter) *Listing {
	l := &Listing{Shoots: []*Shoot{}, filter: filter, named: patterns{}}
	l.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("ShootHealthList"))
	return l
}

// add takes in those of the shoots that pass the filter. Its texts must have been searched for among them.
func (l *Listing) add(shoots ...*Shoot) {
	for _, shoot := range shoots {
		if l.read++; l.filter.wants(shoot, l.named) {
			l.Shoots = append(l.Shoots, shoot)
		} else if l.filter.selects() && shoot.Status.Shoot == nil {
			l.unlabelled = append(l.unlabelled, shoot.Namespace)
		}
	}
}

// finish sorts the shoots. It returns an error if one of the filter's texts names no shoot.
func (l *Listing) finish(notes *Notes) error {
	sortWorstFirst(l.Shoots)
	noteUnlabelled(l.unlabelled, notes)
	if err := l.filter.checkLabelsInSeeds(); err != nil && l.Scope != Garden {
		return err
	}
	return l.named.unmatched(l.read)
}

// checkNamespace returns an error if -n names no shoot.
func (l *Listing) checkNamespace(namespace string) error {
	if namespace != "" && l.read == 0 {
		return fmt.Errorf("there is no ShootHealth for %q in these seeds", namespace)
	}
	return nil
}

// withProblem adds the seed, if it has a problem, and keeps the list sorted.
func withProblem(seeds []SeedProblem, seed, problem string) []SeedProblem {
	if problem != "" {
		seeds = append(seeds, SeedProblem{Seed: seed, Error: problem})
		slices.SortFunc(seeds, func(a, b SeedProblem) int { return strings.Compare(a.Seed, b.Seed) })
	}
	return seeds
}

// Causes is a Listing by cause, with the most shoots first.
type Causes struct {
	Groups []summary.CauseGroup `json:"causes"`
	Gaps
}

// ByCause groups the shoots that are not well or, if the filter asks for those at risk, groups them by their risks.
func (l *Listing) ByCause() Causes {
	var shoots []summary.Shoot
	for _, shoot := range l.Shoots {
		if len(shoot.Summary.Causes) > 0 || l.filter.AtRisk {
			shoots = append(shoots, shoot.Summary)
			shoots[len(shoots)-1].Seed = lo.Ternary(shoot.Seed == l.onlySeed, "", shoot.Seed)
		}
	}
	groups := lo.Ternary(l.filter.AtRisk, summary.GroupByRisk, summary.GroupByCause)(shoots)
	isOther := func(g summary.CauseGroup) bool { return !strings.EqualFold(g.Reason, l.filter.Reason) }
	if named := slices.DeleteFunc(slices.Clone(groups), isOther); len(named) > 0 {
		// Give only the cause that the filter names. The others would be counted among the filtered shoots only, which misleads.
		groups = named
	}
	return Causes{Groups: groups, Gaps: l.Gaps}
}

// WhyEmpty is the sentence to show in place of a listing without shoots or, with byCause, without causes.
func (l *Listing) WhyEmpty(byCause bool) string {
	switch {
	case l.read > 0 && byCause && !l.filter.narrows() && len(l.Unchecked) == 0:
		return "Nothing is wrong with " + text.Count(l.read, "shoot") + "."
	case l.read > 0:
		return fmt.Sprintf("No shoot matches, out of %d.", l.read)
	case l.Scope == Garden:
		return "There is no Shoot that you may list."
	}
	return "No shoot has the extension " + v1alpha1.ExtensionType + " enabled."
}
