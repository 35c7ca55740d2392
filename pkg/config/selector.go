package config

import (
	"maps"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/apimachinery/pkg/util/sets"
)

// noLabel stands for the value of a label that a node lacks. It is not a valid label value.
const noLabel = "<none>"

// allowed is the values that a label may have: only those listed, or all but those. The zero value allows all.
type allowed struct {
	values sets.Set[string]
	only   bool
}

func oneOf(values ...string) allowed { return allowed{sets.New(values...), true} }

func (a allowed) not() allowed { return allowed{a.values, !a.only} }

// meets reports whether some value is allowed by both.
func (a allowed) meets(b allowed) bool {
	switch {
	case a.only && b.only:
		return len(a.values.Intersection(b.values)) > 0
	case a.only:
		return !b.values.IsSuperset(a.values)
	}
	return !b.only || b.meets(a)
}

// and returns what both allow. It reuses their sets, so that an owner's long lists cost only linear time.
func (a allowed) and(b allowed) allowed {
	switch {
	case b.only:
		maps.DeleteFunc(b.values, func(value string, _ sets.Empty) bool { return a.values.Has(value) != a.only })
		return b
	case a.only:
		return allowed{a.values.Delete(b.values.UnsortedList()...), true}
	case a.values == nil:
		return b
	}
	return allowed{values: a.values.Insert(b.values.UnsortedList()...)}
}

// allowedBy returns what the selector allows for each label that it names.
func allowedBy(selector labels.Selector) map[string]allowed {
	byKey := map[string]allowed{}
	for _, requirement := range requirementsOf(selector) {
		values := oneOf(requirement.ValuesUnsorted()...)
		switch requirement.Operator() {
		case selection.Exists:
			values = oneOf(noLabel).not()
		case selection.DoesNotExist:
			values = oneOf(noLabel)
		case selection.NotIn:
			values = values.not()
		}
		byKey[requirement.Key()] = byKey[requirement.Key()].and(values)
	}
	return byKey
}

// canSelect reports whether the selector has nodes left after the earlier ones. One that is stricter in no label takes
// them all, and one that is stricter in a single label takes its values of that label. Any other counts as taking none.
//
// For example, "pool in (a, b)" has no nodes left after "pool=a" and "pool=b", but it has after "pool=a,zone=1".
func canSelect(selector labels.Selector, earlier ...labels.Selector) bool {
	left := allowedBy(selector)
	for _, other := range earlier {
		stricter := allowedBy(other)
		maps.DeleteFunc(stricter, func(key string, taken allowed) bool { return !left[key].meets(taken.not()) })
		if len(stricter) == 0 {
			return false
		}
		for key, taken := range stricter {
			if len(stricter) == 1 {
				left[key] = left[key].and(taken.not())
			}
		}
	}
	return lo.EveryBy(lo.Values(left), func(values allowed) bool { return values.meets(allowed{}) })
}

func requirementsOf(selector labels.Selector) labels.Requirements {
	requirements, _ := selector.Requirements()
	return requirements
}
