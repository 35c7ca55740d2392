package httpfault

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"time"
)

// Request is what a caller sent.
type Request struct {
	Method, Path string
	Query        url.Values
	// Body is JSON for custom resources and for patches, and may be protobuf otherwise.
	Body []byte
	At   time.Time
	// Status is the answer of the server or of a rule, even if the caller never got it. It is 0 until there is one.
	Status int
}

// IsWatch reports whether the request opens a watch.
func (r Request) IsWatch() bool { return r.Query.Get("watch") == "true" }

// IsWrite reports whether the request may change something.
func (r Request) IsWrite() bool { return r.Method != http.MethodGet }

// String keeps a failed assertion on requests readable.
func (r Request) String() string { return fmt.Sprint(r.Method, " ", r.Path, " ", r.Status) }

// GomegaString is String.
func (r Request) GomegaString() string { return r.String() }

// subject is the same for a watch and the one that resumes it.
func (r Request) subject() string {
	return fmt.Sprint(r.Path, " ", r.Query.Get("labelSelector"), " ", r.Query.Get("fieldSelector"))
}

// Match selects requests. It must not call the proxy. The functions that make one take a regular expression, which may
// match any part of the path.
type Match func(Request) bool

// Any matches every request to the path.
func Any(path string) Match {
	pattern := regexp.MustCompile(path)
	return func(r Request) bool { return pattern.MatchString(r.Path) }
}

// On matches one method.
func On(method, path string) Match {
	return Any(path).And(func(r Request) bool { return r.Method == method })
}

// Reads matches gets and lists, but not watches.
func Reads(path string) Match {
	return Any(path).And(func(r Request) bool { return !r.IsWrite() && !r.IsWatch() })
}

// Writes matches creations, updates, patches and deletions.
func Writes(path string) Match { return Any(path).And(Request.IsWrite) }

// Watches matches watches.
func Watches(path string) Match { return Any(path).And(Request.IsWatch) }

// And matches what both match.
func (m Match) And(other Match) Match {
	return func(r Request) bool { return m(r) && other(r) }
}

// Or matches what either matches.
func (m Match) Or(other Match) Match {
	return func(r Request) bool { return m(r) || other(r) }
}
