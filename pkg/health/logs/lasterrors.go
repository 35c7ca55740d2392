package logs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	maxErrors     = 3
	maxErrorBytes = 300
)

var (
	// troubleWords mark a line that tells of a failure without the level for it.
	troubleWords = []string{"error", "fail", "fatal", "panic", "unable", "cannot", "can't", "could not", "couldn't", "invalid", "denied",
		"refused", "timed out", "timeout", "not found", "no such", "not ready", "waiting", "missing", "exception", "too long", "slow"}
	// volatile is what differs between two occurrences of an error: times, durations, pointers, IDs and a client's port.
	volatile = regexp.MustCompile(`\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.]*Z?|\b\d+\.\d+[mµn]?s\b|\b0x[0-9a-f]{6,}|` +
		`\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b\d{10,}|\b\d{5}(->)`)
)

// lastErrors returns the last distinct errors. While there is room and the program has not given up, it adds lesser trouble.
// A log without either gives its last lines that have no level.
func lastErrors(entries []entry, sightings []sighting) []string {
	type line struct {
		position int
		text     string
	}
	var lines []line
	seen := map[string]bool{}
	add := func(wanted func(*entry) bool) {
		for i := len(entries) - 1; i >= 0 && len(lines) < maxErrors; i-- {
			if e := &entries[i]; wanted(e) {
				if shape := shapeOf(e.message); shape != "" && !seen[shape] {
					seen[shape] = true
					lines = append(lines, line{i, steady(e.message)})
				}
			}
		}
	}

	sighted := make(map[*entry]bool, len(sightings))
	for _, s := range sightings {
		sighted[s.entry] = s.canBeFatal()
	}
	add(func(e *entry) bool { return e.exit == exits })
	gaveUp := len(lines) > 0
	// A plain last line is often main's error, whatever its words.
	add(func(e *entry) bool { return e.exit == mayExit && e == &entries[len(entries)-1] })
	add(func(e *entry) bool { return e.level >= errorLevel || sighted[e] || e.level == noLevel && hasTrouble(e) })
	if !gaveUp {
		add(hasTrouble)
	}
	if len(lines) == 0 || len(lines) == 1 && entries[lines[0].position].exit == mayExit {
		add(func(e *entry) bool { return e.level == noLevel })
	}

	slices.SortFunc(lines, func(a, b line) int { return a.position - b.position })
	var errors []string
	for _, l := range lines {
		errors = append(errors, l.text)
	}
	return errors
}

func hasTrouble(e *entry) bool {
	lower := strings.ToLower(e.message)
	return slices.ContainsFunc(troubleWords, func(word string) bool { return strings.Contains(lower, word) })
}

// shapeOf returns the letters of a message. Two that differ only in their numbers are the same error.
func shapeOf(message string) string {
	return strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, strings.TrimPrefix(message, "Error: "))
}

// steady returns the message as one short line that is the same at each occurrence. Of a long one it keeps the start, which says
// what failed, and the end, which says why.
func steady(message string) string {
	line := text.Line(volatile.ReplaceAllString(strings.ToValidUTF8(message, " "), "…$1"), 2*maxEntryBytes)
	if len(line) <= maxErrorBytes {
		return strings.Clone(line)
	}
	return text.Clip(line, maxErrorBytes/2) + strings.ToValidUTF8(line[len(line)-maxErrorBytes/2:], "")
}
