package cause

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	maxMessageBytes = 640
	maxRootBytes    = 160
)

// says reports whether a message of Kubernetes or of machine-controller-manager has one of the phrases, in any case.
func says(message string, phrases ...string) bool {
	message = strings.ToLower(message)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(message, strings.ToLower(phrase)) })
}

func sentence(s string) string {
	return strings.TrimRight(s, ". \n") + "."
}

// identifiers matches the text that is new with each attempt or each Pod: UUIDs, long hexadecimal IDs and tokens, times, and IP
// addresses with the ports that a kernel picks.
var identifiers = regexp.MustCompile(`(?i)[\w=+-]{100,}|\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(i-)?[0-9a-f]{16,}\b|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*Z?|(\b\d{1,3}(\.\d{1,3}){3}\b|\[[0-9a-f]*:[0-9a-f:]+\])(:\d+->)?`)

// withoutIdentifiers removes the identifiers, so that the same fault always has the same text and causes no status write.
func withoutIdentifiers(message string) string {
	return identifiers.ReplaceAllString(message, "…")
}

// withoutPodNames removes the generated suffix from the names of the workload's Pods, and the identifiers.
func withoutPodNames(message string, owner snapshot.PodOwner) string {
	generated := regexp.MustCompile(regexp.QuoteMeta(strings.ToValidUTF8(owner.GetName(), "")) + `-[a-z0-9]{5}\b`)
	return withoutIdentifiers(generated.ReplaceAllLiteralString(message, owner.GetName()+"-…"))
}
