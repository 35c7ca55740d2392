package text

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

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
