package snapshot

import (
	"slices"
	"strings"
)

type named interface{ GetName() string }

// Named returns the object of that name from a sorted list, or nil.
func Named[T named](sorted []T, name string) T {
	i, found := slices.BinarySearchFunc(sorted, name, func(object T, name string) int { return strings.Compare(object.GetName(), name) })
	if !found {
		var none T
		return none
	}
	return sorted[i]
}

// SortByName puts a list into the order that a Snapshot promises.
func SortByName[T named](objects []T) []T {
	slices.SortFunc(objects, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
	return objects
}
