package config

import (
	"slices"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	// noLabel stands for the value of a label that a node lacks. It is not a valid label value.
	noLabel = "<none>"
	// searchBudget bounds the work on one question about selectors, whose worst case grows exponentially.
	searchBudget = 20_000
)

// allowed is the set of values that a label may have: those listed or, if except is set, all others.
type allowed struct {
	values sets.Set[string]
	except bool
}

var anyValue = allowed{except: true}

func oneOf(values ...string) allowed { return allowed{values: sets.New(values...)} }

func allowedBy(requirement labels.Requirement) allowed {
	switch requirement.Operator() {
	case selection.Exists:
		return oneOf(noLabel).not()
	case selection.DoesNotExist:
		return oneOf(noLabel)
	case selection.NotIn:
		return oneOf(requirement.ValuesUnsorted()...).not()
	default:
		return oneOf(requirement.ValuesUnsorted()...)
	}
}

func (a allowed) not() allowed { return allowed{a.values, !a.except} }

func (a allowed) none() bool { return !a.except && len(a.values) == 0 }

func (a allowed) and(b allowed) allowed {
	switch {
	case a.except && b.except:
		return allowed{a.values.Union(b.values), true}
	case a.except:
		return allowed{values: b.values.Difference(a.values)}
	case b.except:
		return allowed{values: a.values.Difference(b.values)}
	}
	return allowed{values: a.values.Intersection(b.values)}
}

// canSelect reports whether a node could exist that the selector selects and none of the earlier ones does. If that takes too
// long to find out, it returns true.
//
// For example, "pool in (a, b)" cannot select a node after "pool=a" and "pool=b", but it can after "pool=a,zone=1". Comparing
// selectors in pairs would not do: an owner's policy would be merged with policies that get none of its nodes, which lifts holds.
func canSelect(selector labels.Selector, earlier ...labels.Selector) bool {
	search := &nodeSearch{labels: map[string]allowed{}, budget: searchBudget}
	for _, requirement := range requirementsOf(selector) {
		if search.narrow(requirement.Key(), allowedBy(requirement)); search.budget < 0 {
			return true
		}
		if search.labels[requirement.Key()].none() {
			return false
		}
	}
	// Selectors with few requirements leave few choices, and so end a hopeless search early.
	return search.escapes(slices.SortedStableFunc(slices.Values(earlier), func(a, b labels.Selector) int {
		return len(requirementsOf(a)) - len(requirementsOf(b))
	}))
}

// nodeSearch looks for a node by narrowing down what its labels may be.
type nodeSearch struct {
	labels map[string]allowed
	budget int
}

// narrow restricts the label's allowed values further, and returns the previous ones so that the caller can undo that.
func (s *nodeSearch) narrow(key string, to allowed) allowed {
	before := lo.ValueOr(s.labels, key, anyValue)
	s.budget -= 1 + len(before.values) + len(to.values)
	s.labels[key] = before.and(to)
	return before
}

// escapes reports whether the node's labels can be chosen so that none of the selectors matches.
func (s *nodeSearch) escapes(selectors []labels.Selector) bool {
	if len(selectors) == 0 || s.budget < 0 {
		return true
	}
	for _, requirement := range requirementsOf(selectors[0]) {
		key := requirement.Key()
		before := s.narrow(key, allowedBy(requirement).not())
		if s.budget < 0 || !s.labels[key].none() && s.escapes(selectors[1:]) {
			return true
		}
		s.labels[key] = before
	}
	return false
}

func requirementsOf(selector labels.Selector) labels.Requirements {
	requirements, _ := selector.Requirements()
	return requirements
}
