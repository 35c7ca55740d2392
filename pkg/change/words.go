// Package change finds what was done to a shoot, and words it. It does no I/O.
package change

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const maxClauseBytes = 640

// Clause words the change in one line and in the past tense, as in "kube-apiserver's image went from v1.33.4 to v1.34.1".
func Clause(c v1alpha1.Change) string {
	clause := happened(c)
	switch end, canEnd := requestEnds[c.Kind]; {
	case canEnd && c.To == end:
		clause = lo.Ternary(c.By == "", "a", c.By+"'s") + " " + strings.ToLower(string(c.Kind)) + " in the " + c.Name + " ended"
	case c.By == v1alpha1.ByMaintenance && !canEnd && c.Kind != v1alpha1.ChangeRepairRequest:
		clause += " in maintenance"
	case c.By != "":
		clause += " by " + c.By
	}
	return text.Line(clause, maxClauseBytes)
}

func happened(c v1alpha1.Change) string {
	// What many shoots have in common may lack a start, or a pool.
	went := func(what, from, to string) string {
		return what + " went " + lo.Ternary(c.From == "", "", "from "+from+" ") + "to " + to
	}
	switch c.Kind {
	case v1alpha1.ChangeGardener:
		return went("Gardener", c.From, c.To)
	case v1alpha1.ChangeKubernetes:
		return went(lo.Ternary(c.Name == "", "Kubernetes", "pool "+c.Name+"'s Kubernetes"), c.From, c.To)
	case v1alpha1.ChangeMachineImage:
		return went(lo.Ternary(c.Name == "", "machine images", "pool "+c.Name+"'s machine image"), c.From, c.To)
	case v1alpha1.ChangeImage:
		from, to := ImageDifference(c.From, c.To)
		return went(c.Name+"'s "+lo.Ternary(c.Container == "" || c.Container == c.Name, "", c.Container+" ")+"image", from, to)
	case v1alpha1.ChangeSpec:
		return "the spec was edited at " + text.Enumerate(c.Fields, ", ")
	case v1alpha1.ChangeMaintenance:
		return "maintenance updated the Shoot"
	case v1alpha1.ChangeHibernation:
		return lo.Ternary(c.To == v1alpha1.StateHibernated, "the shoot began to hibernate", "the shoot began to wake up")
	case v1alpha1.ChangeMigration:
		return went("the control plane's seed", c.From, c.To)
	case v1alpha1.ChangePause:
		return "repairs were paused in the " + c.Name
	case v1alpha1.ChangeMute:
		return "notifications were muted " + lo.Ternary(c.To == v1alpha1.StatePlanned, "for planned work ", "") + "in the " + c.Name
	case v1alpha1.ChangeRepairRequest:
		return fmt.Sprintf("%s was requested for node %s", c.To, c.Name)
	}
	// A later release has recorded it.
	return fmt.Sprintf("%s %s changed", c.Kind, c.Name)
}

// ImageDifference shortens two image references to what tells them apart: their tags, or else the starts of their digests.
// References to different repositories keep those.
func ImageDifference(from, to string) (string, string) {
	a, b := parseImage(from), parseImage(to)
	switch {
	case a.repository != b.repository:
		return a.repository + a.version(false), b.repository + b.version(false)
	case a.version(true) == "" || b.version(true) == "":
		return from, to
	}
	return a.version(a.tag == b.tag)[1:], b.version(a.tag == b.tag)[1:]
}

// ShortImage returns an image's name without its registry and path, and its tag or else the start of its digest.
func ShortImage(reference string) string {
	i := parseImage(reference)
	return path.Base(i.repository) + i.version(false)
}

// image is a reference in its parts. The tag and the digest keep their separators.
type image struct{ repository, tag, digest string }

func parseImage(reference string) (i image) {
	const shownOfDigest = len("@sha256:") + 12
	if at := strings.Index(reference, "@"); at >= 0 {
		reference, i.digest = reference[:at], reference[at:min(len(reference), at+shownOfDigest)]
	}
	// A colon before the last slash is that of the registry's port.
	if at := strings.LastIndex(reference, ":"); at > strings.LastIndex(reference, "/") {
		reference, i.tag = reference[:at], reference[at:]
	}
	i.repository = reference
	return i
}

func (i image) version(withDigest bool) string {
	return i.tag + lo.Ternary(withDigest || i.tag == "", i.digest, "")
}

// Before says how long after the change something began, as in "4 minutes after kube-apiserver's image went from v1.33.4 to
// v1.34.1".
func Before(c v1alpha1.Change, began time.Time) string {
	gap := began.Sub(c.At.Time)
	switch {
	case gap < 0, c.FoundLate && gap < time.Minute:
		// Which came first is not known.
		return "around the time when " + Clause(c)
	case c.FoundLate:
		return "at least " + length(gap) + " after " + Clause(c)
	case gap < time.Second:
		return "just after " + Clause(c)
	}
	return length(gap) + " after " + Clause(c)
}

func length(d time.Duration) string {
	switch {
	case d < time.Minute:
		return text.Count(int(d.Seconds()), "second")
	case d < 2*time.Hour:
		return text.Count(int(d.Minutes()), "minute")
	}
	return text.Count(int(d.Hours()), "hour")
}
