package config

import (
	"cmp"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// MaxMute is how far ahead a mute may end.
	MaxMute = 7 * 24 * time.Hour
	// clockSkew is how far the clock of whoever wrote a request may be ahead of ours.
	clockSkew = 5 * time.Minute
)

// MutesSecret names the Secret in the garden that has a seed's mutes. Gardener lets the seed's extensions read it, and no shoot's
// owner, whereas every user may read a Seed. Gardener's function for the namespace would bring its clients into the command line.
func MutesSecret(seed string) types.NamespacedName {
	return types.NamespacedName{Namespace: "seed-" + seed, Name: v1alpha1.MutesSecretName}
}

// ShootMuteKey is the key of the mutes on that Secret that are for one shoot. A Shoot's project and name may not fit in a key.
func ShootMuteKey(shoot types.UID) RequestKey {
	return AnyShootMuteKey + RequestKey(cmp.Or(shoot, "unknown"))
}

// Mutes are the requests to keep the channels quiet about one shoot.
type Mutes struct {
	requests []v1alpha1.Pause
	// ignored is what the last verdict has ignored.
	ignored []v1alpha1.IgnoredMute
}

// MutesInGarden returns the mutes that a seed's Secret has for the shoot.
func MutesInGarden(secret metav1.Object, shoot types.UID) Mutes {
	forAll := MuteKey.Read(secret, v1alpha1.MuteInGarden)
	for i := range forAll {
		forAll[i].WholeSeed = true
	}
	return Mutes{requests: append(forAll, ShootMuteKey(shoot).Read(secret, v1alpha1.MuteInGarden)...)}
}

// MutesOnHealth returns the mutes that are written on the ShootHealth, and those that its verdict has found in the garden.
func MutesOnHealth(health *v1alpha1.ShootHealth) Mutes {
	listed := slices.Clone(health.Status.Mutes)
	for _, ignored := range health.Status.IgnoredMutes {
		listed = append(listed, ignored.Pause)
	}
	inGarden := slices.DeleteFunc(listed, func(mute v1alpha1.Pause) bool { return mute.Source != v1alpha1.MuteInGarden })
	return Mutes{requests: inGarden}.and(health)
}

func (m Mutes) and(health *v1alpha1.ShootHealth) Mutes {
	return Mutes{requests: append(m.requests, MuteKey.Read(health, v1alpha1.PauseInShootHealth)...), ignored: health.Status.IgnoredMutes}
}

// mutesOf reads the garden's Secret and the ShootHealth, and nothing that the shoot's owner can write.
func mutesOf(s *snapshot.Snapshot) Mutes {
	inGarden := MutesInGarden(&s.Garden.Mutes.Value, s.Shoot.UID)
	switch {
	case s.Health == nil:
		return inGarden
	case s.Garden.Mutes.Err != nil && len(s.Health.Status.Conditions) > 0:
		// The snapshot has no copy of the Secret, or perhaps an older one than the last verdict had.
		return MutesOnHealth(s.Health)
	}
	return inGarden.and(s.Health)
}

// At returns the mutes in force, the last to end first, and the requests that have not ended and mute nothing. It asks reached
// about each instant at which that changes.
func (m Mutes) At(now time.Time, reached func(time.Time) bool) (inForce []v1alpha1.Pause, ignored []v1alpha1.IgnoredMute) {
	for _, mute := range m.requests {
		ignore := func(problem v1alpha1.MuteProblem) {
			ignored = append(ignored, v1alpha1.IgnoredMute{Pause: mute, Problem: problem})
		}
		switch {
		case mute.Until == nil:
			ignore(v1alpha1.MuteHasNoEnd)
		case reached(mute.Until.Time):
		case mute.Until.After(now.Add(MaxMute + clockSkew)), m.wasTooLong(mute):
			ignore(v1alpha1.MuteTooLong)
		case mute.Since != nil && !reached(mute.Since.Add(-clockSkew)):
			ignore(v1alpha1.MuteNotBegun)
		default:
			inForce = append(inForce, mute)
		}
	}
	slices.SortStableFunc(inForce, func(a, b v1alpha1.Pause) int { return b.Until.Compare(a.Until.Time) })
	return inForce, ignored
}

// wasTooLong keeps a request with a mistyped end from silencing the shoot weeks later, when that end has come near.
func (m Mutes) wasTooLong(mute v1alpha1.Pause) bool {
	return slices.ContainsFunc(m.ignored, func(was v1alpha1.IgnoredMute) bool {
		return was.Problem == v1alpha1.MuteTooLong && was.Source == mute.Source &&
			was.Until.Equal(mute.Until) && was.Since.Equal(mute.Since)
	})
}
