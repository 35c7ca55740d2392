// Package text makes text from clusters and users safe to store and show, and words lists, counts and suggestions. It depends on
// nothing else in the project.
package text

import (
	"fmt"
	"regexp"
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

// plainWord matches what neither bash nor zsh interprets. zsh takes a leading "=" for the path of a program.
var plainWord = regexp.MustCompile(`^[\w./-][\w./:=,-]*$`)

// maxWordBytes is more than any name or label selector of a real object takes.
const maxWordBytes = 640

// Command returns one line that can be pasted into bash or zsh, and gives each word to the program as text. Empty words are left
// out. Append no comment to it: an interactive zsh passes "#" and what follows on as arguments.
func Command(words ...string) string {
	var quoted []string
	for _, word := range words {
		switch word = Line(word, maxWordBytes); {
		case word == "":
		case plainWord.MatchString(word):
			quoted = append(quoted, word)
		default:
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
	}
	return strings.Join(quoted, " ")
}
