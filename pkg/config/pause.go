package config

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// PauseSeparator lets one annotation hold several requests. A request has no line break, and printed on one line the
	// value still reads as a list.
	PauseSeparator = ";\n"
	// MaxPauseReasonBytes is the length of the longest reason that is shown whole.
	MaxPauseReasonBytes = 256

	maxPauseUserBytes = 128
)

// A request is plain text, so that it fits every place that takes one. It may end with its details, as in
// "zone outage [by alice, since 2026-03-02T12:00:00Z, until 2026-03-02T14:00:00Z]". Each of the three is optional, and a mute's
// end may be followed by ", planned".
var pauseDetails = regexp.MustCompile(
	`(?s)^(.*) \[(?:by ([^\[\],]+)(?:, )?)?(?:since ([^\s,]+)(?:, )?)?(?:until ([^\s,]+)(, planned)?)?\]$`)

// ParsePause reads a pause or a mute. If its details cannot be read, they count as part of the reason, and it has no end.
// A time that cannot be stored is left out, so a request with such an end has none either.
func ParsePause(request string, source v1alpha1.PauseSource) v1alpha1.Pause {
	if match := pauseDetails.FindStringSubmatch(request); match != nil {
		since, sinceErr := parseOptionalTime(match[3])
		until, untilErr := parseOptionalTime(match[4])
		if sinceErr == nil && untilErr == nil && match[3]+match[4] != "" {
			return v1alpha1.Pause{Reason: match[1], Source: source, By: match[2], Since: since, Until: until, Planned: match[5] != ""}
		}
	}
	return v1alpha1.Pause{Reason: request, Source: source}
}

func parseOptionalTime(value string) (*metav1.Time, error) {
	if value == "" {
		return nil, nil
	}
	parsed, err := time.Parse(time.RFC3339, value)
	// Times are stored in UTC, where an offset can take them out of the four-digit years. Go's zero time is stored as null.
	if parsed = parsed.UTC().Truncate(time.Second); err != nil || !parsed.After(time.Time{}) || parsed.Year() > 9999 {
		return nil, err
	}
	return new(metav1.NewTime(parsed)), nil
}

// FormatPause returns the request that ParsePause reads.
func FormatPause(pause v1alpha1.Pause) string {
	if details := PauseDetails(pause); details != "" {
		return pause.Reason + " [" + details + "]"
	}
	return pause.Reason
}

// PauseUser returns the user's name as a request stores it.
func PauseUser(name string) string {
	return text.Line(strings.NewReplacer("[", "(", "]", ")", ",", " ").Replace(name), maxPauseUserBytes)
}

// PauseDetails says who asked, when, and until when, as far as that is known.
func PauseDetails(pause v1alpha1.Pause) string {
	var details []string
	if by := PauseUser(pause.By); by != "" {
		details = append(details, "by "+by)
	}
	if pause.Since != nil {
		details = append(details, "since "+pause.Since.UTC().Format(time.RFC3339))
	}
	if pause.Until != nil {
		details = append(details, "until "+pause.Until.UTC().Format(time.RFC3339)+lo.Ternary(pause.Planned, ", planned", ""))
	}
	return strings.Join(details, ", ")
}

// PausePlace gives the request's reason, and says where it is written.
func PausePlace(pause v1alpha1.Pause) string {
	return fmt.Sprintf("%q in the %s%s", pause.Reason, pause.Source, lo.Ternary(pause.WholeSeed, ", for the whole seed", ""))
}

// A RequestKey is how the keys begin of the annotations that hold one kind of request. A key may have any suffix, so that kubectl
// annotate can add a request without touching anyone else's.
type RequestKey string

// Pauses and mutes differ only in their keys. Neither starts with the other, so no release takes one for the other.
const (
	PauseKey RequestKey = v1alpha1.AnnotationPauseRemediation
	MuteKey  RequestKey = v1alpha1.AnnotationMute
	// AnyShootMuteKey is how every ShootMuteKey begins.
	AnyShootMuteKey RequestKey = v1alpha1.AnnotationMuteShoot
)

// Annotations returns those that hold such requests.
func (k RequestKey) Annotations(annotations map[string]string) map[string]string {
	return lo.PickBy(annotations, func(key, _ string) bool { return strings.HasPrefix(key, string(k)) })
}

// Requests returns those written on a Seed, a Shoot or a ShootHealth.
func (k RequestKey) Requests(object metav1.Object) []string {
	var requests []string
	if health, is := object.(*v1alpha1.ShootHealth); is && k == PauseKey {
		requests = slices.Clone(health.Spec.PauseRequests)
	}
	annotations := k.Annotations(object.GetAnnotations())
	for _, key := range slices.Sorted(maps.Keys(annotations)) {
		requests = append(requests, strings.Split(annotations[key], PauseSeparator)...)
	}
	return requests
}

// Read returns the object's requests as a status lists them, also those that have ended.
func (k RequestKey) Read(object metav1.Object, source v1alpha1.PauseSource) []v1alpha1.Pause {
	return readRequests(k.Requests(object), source)
}

func readRequests(requests []string, source v1alpha1.PauseSource) (read []v1alpha1.Pause) {
	for _, request := range requests {
		pause := ParsePause(request, source)
		pause.Reason, pause.By = text.Line(pause.Reason, MaxPauseReasonBytes), text.Line(pause.By, maxPauseUserBytes)
		read = append(read, pause)
	}
	return read
}

// PauseRequests returns the pause requests written on a Seed, a Shoot or a ShootHealth.
func PauseRequests(object metav1.Object) []string { return PauseKey.Requests(object) }

func (s *Settings) addPauses(source v1alpha1.PauseSource, requests []string) {
	for _, pause := range readRequests(requests, source) {
		// Only a mute plans time.
		pause.Planned = false
		s.pauses = append(s.pauses, pause)
	}
}

// ActivePauses returns the pauses that have not ended. Most of them are not for the shoot's owner to read.
func (s *Settings) ActivePauses(reached func(time.Time) bool) []v1alpha1.Pause {
	return slices.DeleteFunc(slices.Clone(s.pauses), func(pause v1alpha1.Pause) bool { return pause.Until != nil && reached(pause.Until.Time) })
}

// PausedBy names the pauses that have not ended, in words that the shoot's owner may read. Of the operator's pauses it
// says only that there is one.
func (s *Settings) PausedBy(reached func(time.Time) bool) []string {
	var (
		names      []string
		byOperator bool
	)
	for _, pause := range s.ActivePauses(reached) {
		switch reason := text.Line(pause.Reason, 80); pause.Source {
		case v1alpha1.PauseInCareConfig:
			names = append(names, fmt.Sprintf("%q in the CareConfig", reason))
		case v1alpha1.PauseInShoot:
			names = append(names, fmt.Sprintf("%q in the Shoot's annotation", reason))
		default:
			byOperator = true
		}
	}
	if byOperator {
		return slices.Insert(names, 0, "a request of the operator")
	}
	return names
}
