package view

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

// mutes is the tree of the requests to keep the channels quiet. It has no children if there is none.
func (s description) mutes() branch {
	tree := branch{heading: []span{{text: "Notifications"}, {text: "Not muted"}}}
	if until := s.Summary.MutedUntil(); until.After(s.Now) {
		tree.heading = []span{{text: "Notifications"}, {"Muted", pending}, {text: "for another " + age(s.Now, until)}}
	}
	if s.Status.IgnoresAlerts {
		tree.heading = []span{{text: "Notifications"}, {"Muted", pending}}
		tree.children = []branch{{heading: plainCells("The Shoot has the annotation " + v1beta1constants.AnnotationShootIgnoreAlerts)}}
	}
	add := func(mute v1alpha1.Pause, notes ...string) {
		if mute.Until == nil || mute.Until.After(s.Now) {
			details := strings.Join(lo.Compact([]string{config.PausePlace(mute), config.PauseDetails(mute)}), ", ")
			tree.children = append(tree.children, branch{heading: plainCells(details), notes: notes})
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
