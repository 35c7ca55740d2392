package logs

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A signature is a row of the table: how a fault shows in a line. The rows are in table_*.go, and the first that matches counts.
// Take a new one's words from the program's source, and add a line to samples_test.go.
//
// All that its patterns match is quoted and saved, so they must match no free text, and nothing that differs between two
// occurrences. The quote has the matches in the line's order, with "…" for what is between them. It must match the row again.
type signature struct {
	reason string
	// problem may have "{peer}" for what the program was talking to.
	problem string
	// A line has the signature if it matches both match and given, and not unless. Only match is required.
	match, given, unless *pattern
	// details are quoted too, if the line has them and they fit.
	details []*pattern
	// peer is the kind of the other end, unless the line shows another.
	peer   snapshot.PeerKind
	traits trait
}

type trait uint16

const (
	// talks marks a fault in a conversation: the line is searched for the peer.
	talks trait = 1 << iota
	// needsPeer marks words that say too little if the line shows no peer.
	needsPeer
	// ofPeer marks a fault that is the peer's.
	ofPeer
	// ofClient marks a server's complaint about a client. It is never why the server fails.
	ofClient
	// atExit marks words that a healthy program prints too, and that count only if it gives up on them.
	atExit
	// vague marks a symptom, behind which there often is a more telling line.
	vague
	// incidental marks what a healthy program lives with, and that matters only together with other evidence.
	incidental
	// explained marks an error whose own explanation is worth quoting. See explanation.
	explained
	// lasting marks a fault that is logged once, and stays until a line says that it is over.
	lasting
)

func (s *signature) is(t trait) bool { return s.traits&t != 0 }

// The first signature that a line has is its only one. An error wraps its cause, so the order says which of the two is the
// fault: a webhook that cannot be reached is a failing webhook, but a configuration that cannot be fetched is no bad configuration.
var signatures = slices.Concat(ofClients, ofWebhooks, ofResources, ofRestoring, ofEtcd, ofEncryption, ofFlags, ofCertificates,
	ofCredentials, ofConnections, ofFiles, ofCrashes, ofTimeouts, ofEndings)

var signatureIndex = sync.OnceValue(func() *index { return indexOf(signatures, func(s signature) *pattern { return s.match }) })

// maxQuoteBytes bounds a quote. A match that is longer is none, since it cannot be a name.
const maxQuoteBytes = 220

// A match is what a signature makes of a line.
type match struct {
	// row is the position in the table.
	row   int
	quote string
	peer  snapshot.Peer
	// writer is the program that wrote the line, if that is known.
	writer snapshot.PeerKind
}

func (m match) signature() *signature { return &signatures[m.row] }

// matchOf returns the first signature that an entry has. line is its message and hints. A saved quote may have earlier signatures
// than its line had, so the one that quotes it whole wins.
func matchOf(e *entry, line subject, writer snapshot.PeerKind) (first match, found bool) {
	candidates := signatureIndex().candidates(line)
	if len(candidates) == 0 || !e.isSaved() && isAside(line, writer) {
		return match{}, false
	}
	for _, row := range candidates {
		s := &signatures[row]
		if s.is(atExit) && e.exit == goesOn {
			continue
		}
		quote, matches := s.quote(e, line)
		if !matches {
			continue
		}
		m := match{row, quote, s.peerIn(e, line, quote, writer), writer}
		switch {
		case s.is(needsPeer) && m.peer == snapshot.Peer{}:
		case !e.isSaved() || quote == e.message:
			return m, true
		case !found:
			first, found = m, true
		}
	}
	return first, found
}

func isAside(line subject, writer snapshot.PeerKind) bool {
	// etcd's HTTP gateway dials etcd itself, and is left over at each shutdown.
	return asides.matches(line) || writer == snapshot.PeerEtcd && grpcDial.matches(line)
}

func (s *signature) quote(e *entry, line subject) (string, bool) {
	spans := [][]int{s.match.find(line)}
	if spans[0] == nil || s.unless.matches(line) {
		return "", false
	}
	if s.given != nil {
		if spans = append(spans, s.given.find(line)); spans[1] == nil {
			return "", false
		}
	}
	quote := excerpt(line.text, spans)
	if len(quote) > maxQuoteBytes {
		return "", false
	}
	add := func(span []int) {
		if span == nil {
			return
		}
		if longer := excerpt(line.text, append(spans, span)); len(longer) <= maxQuoteBytes {
			quote, spans = longer, append(spans, span)
		}
	}
	for _, detail := range s.details {
		add(detail.find(line))
	}
	if s.is(explained) && e.bounded {
		add(explanation(e.message, spans[0][0], quote))
	}
	return quote, true
}

const word = `(?:[A-Z]?[a-z]{1,16}(?:'[st])?|[A-Z]{2,4}|--[a-z][a-z-]*[a-z])`

var (
	// prose is a clause of three words or more, as far as it has no name, number or value. A part of a list would mislead.
	prose = regexp.MustCompile(`(?::|…|desc =) (` + word + `(?: one of ` + word + `(?:, ` + word + `)+| ` + word + `){2,})(?:[ ,;=\])]|\.$|$|\b:)`)
	// data is where an error begins to repeat what it was given.
	data = regexp.MustCompile("[ =]['`]|[{\n]")
)

// explanation returns the innermost clause of prose in a chain of errors, after from, that the quote still lacks. It is the only
// text that is quoted without being known, so it must be the program's own sentence: nothing in quotes, and no odd word.
func explanation(message string, from int, quote string) []int {
	if at := data.FindStringIndex(message[min(from, len(message)):]); at != nil {
		message = message[:from+at[0]]
	}
	var innermost []int
	for from < len(message) {
		at := prose.FindStringSubmatchIndex(message[from:])
		if at == nil {
			break
		}
		start, end := from+at[2], from+at[3]
		if strings.Count(message[:start], `"`)%2 == 0 && !strings.Contains(quote, message[start:end]) {
			innermost = []int{start, end}
		}
		from = end
	}
	return innermost
}

// excerpt returns the spans of the text in their order. It keeps punctuation between two of them, and elides anything else.
func excerpt(text string, spans [][]int) string {
	spans = slices.SortedFunc(slices.Values(spans), func(a, b []int) int { return a[0] - b[0] })
	var b strings.Builder
	end := spans[0][0]
	for _, span := range spans {
		if span[0] > end {
			if gap := text[end:span[0]]; gap == " " || gap == ": " || gap == ", " || gap == " - " {
				b.WriteString(gap)
			} else {
				b.WriteString(" … ")
			}
			end = span[0]
		}
		if span[1] > end {
			b.WriteString(text[end:span[1]])
			end = span[1]
		}
	}
	return b.String()
}
