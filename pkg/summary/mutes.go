package summary

import (
	"time"

	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// MutedUntil returns when the last of the listed mutes ends, or zero if there is none. The shoot is muted while that lies ahead,
// however old the status is.
func (s Summary) MutedUntil() time.Time { return lastEnd(s.Status.Mutes) }

// PlannedUntil is MutedUntil for the mutes whose time is kept apart in availability.
func (s Summary) PlannedUntil() time.Time {
	return lastEnd(lo.Filter(s.Status.Mutes, func(mute v1alpha1.Pause, _ int) bool { return mute.Planned }))
}

func lastEnd(mutes []v1alpha1.Pause) time.Time {
	return lo.Latest(lo.Map(mutes, func(mute v1alpha1.Pause, _ int) time.Time { return lo.FromPtr(mute.Until).Time })...)
}
