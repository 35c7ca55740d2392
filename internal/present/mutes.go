package present

import (
	"strings"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

var muteProblems = map[v1alpha1.MuteProblem]string{
	v1alpha1.MuteHasNoEnd: `It mutes nothing, because it does not end as in " [until 2026-03-02T14:00:00Z]".`,
	v1alpha1.MuteTooLong:  "It mutes nothing, because it was to end more than " + duration.HumanDuration(config.MaxMute) + " ahead.",
	v1alpha1.MuteNotBegun: "It has not begun.",
}

// Mutes is the tree of the requests to keep the channels quiet. It has no children if there is none.
func (s Shoot) Mutes() Branch {
	tree := Branch{Heading: []Span{{Text: "Notifications"}, {Text: "Not muted"}}}
	if until := s.Summary.MutedUntil(); until.After(s.Now) {
		tree.Heading = []Span{{Text: "Notifications"}, {"Muted", Pending}, {Text: "for another " + Age(s.Now, until)}}
	}
	if s.Status.IgnoresAlerts {
		tree.Heading = []Span{{Text: "Notifications"}, {"Muted", Pending}}
		tree.Children = []Branch{{Heading: Spans("The Shoot has the annotation " + v1beta1constants.AnnotationShootIgnoreAlerts)}}
	}
	add := func(mute v1alpha1.Pause, notes ...string) {
		if mute.Until == nil || mute.Until.After(s.Now) {
			details := strings.Join(lo.Compact([]string{config.PausePlace(mute), config.PauseDetails(mute)}), ", ")
			tree.Children = append(tree.Children, Branch{Heading: Spans(details), Notes: notes})
		}
	}
	for _, mute := range s.Status.Mutes {
		add(mute)
	}
	for _, ignored := range s.Status.IgnoredMutes {
		add(ignored.Pause, muteProblems[ignored.Problem])
	}
	return tree
}
