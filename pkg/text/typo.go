package text

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Words splits a name, such as a label's key, at its punctuation. The words are in lower case.
func Words(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("./-_", r) })
}

// SameButForTypos reports whether two names, given as their Words, differ only by typing mistakes. Nearest finds a suggestion for
// a name that is known to be wrong. This decides whether one is wrong, so it is much stricter: "team-a" and "team-b", "gpu" and
// "tpu", or "avx" and "avx2" are different names.
func SameButForTypos(a, b []string) bool {
	if len(a) == len(b) {
		return slices.EqualFunc(a, b, sameWord)
	}
	return strings.Join(a, "") == strings.Join(b, "")
}

func sameWord(a, b string) bool {
	longer := max(len(a), len(b))
	switch {
	case a == b:
		return true
	case longer-min(len(a), len(b)) > 2, strings.ContainsAny(a, "0123456789"), strings.ContainsAny(b, "0123456789"):
		return false
	}
	switch levenshtein.ComputeDistance(a, b) {
	case 1:
		return longer >= 4
	case 2:
		// Two letters are swapped, or a long word has two mistakes. Its start must be right, or "managed" would be "unmanaged".
		return slices.Equal(slices.Sorted(slices.Values([]byte(a))), slices.Sorted(slices.Values([]byte(b)))) || longer >= 8 && a[:3] == b[:3]
	}
	return false
}

// Nearest returns the candidate that the word is most likely a misspelling of, or "" if none is close. Letter case does
// not count.
func Nearest(word string, candidates []string) string {
	nearest, least := "", min(len(word)/3+1, 3)+1
	for _, candidate := range candidates {
		if max(len(word)-len(candidate), len(candidate)-len(word)) >= least {
			continue
		}
		if distance := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(candidate)); distance < least {
			nearest, least = candidate, distance
		}
	}
	return nearest
}
