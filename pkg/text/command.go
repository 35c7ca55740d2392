package text

import (
	"regexp"
	"strings"
)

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
