// Package text makes text from clusters and users safe to store and show, and words lists, counts and suggestions. It depends on
// nothing else in the project.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// Line returns s as one line of at most limit bytes, without terminal control characters.
func Line(s string, limit int) string {
	// Cutting first keeps the cost of a huge input small.
	line := strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, Clip(s, 4*limit))
	return Clip(strings.Join(strings.Fields(line), " "), limit)
}

// Clip cuts s to at most limit bytes, between two characters, and marks the cut. It keeps no reference to the rest.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	end := max(limit-len(ellipsis), 0)
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// Enumerate names the first three items and counts the rest.
func Enumerate(items []string, separator string) string {
	const named = 3
	if len(items) <= named {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s (and %d more)", strings.Join(items[:named], separator), len(items)-named)
}

// Count returns "1 shoot" or "2 shoots", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
