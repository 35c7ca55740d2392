package query

import (
	"bytes"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// RequestsOn returns the requests of a kind that are written on the object itself, and have not ended.
func RequestsOn(object client.Object, kind config.RequestKey, source v1alpha1.PauseSource, now time.Time) []v1alpha1.Pause {
	return activePauses(kind.Requests(object), source, now)
}

// PausesOf returns the active requests that a ShootHealth, a Shoot or a Seed shows, from every source.
func PausesOf(object client.Object, now time.Time) []v1alpha1.Pause {
	switch o := object.(type) {
	case *v1alpha1.ShootHealth:
		// Those on the ShootHealth are read from the object itself, because its status may lag.
		elsewhere := slices.DeleteFunc(slices.Clone(o.Status.Pauses), func(pause v1alpha1.Pause) bool {
			return pause.Source == v1alpha1.PauseInShootHealth || HasEnded(pause, now)
		})
		return append(RequestsOn(o, config.PauseKey, v1alpha1.PauseInShootHealth, now), elsewhere...)
	case *gardencorev1beta1.Shoot:
		pauses := RequestsOn(o, config.PauseKey, v1alpha1.PauseInShoot, now)
		// Decoding a CareConfig compiles its checks, which is too slow for every Shoot of a garden.
		if entry := config.EntryOf(o); entry != nil && bytes.Contains(lo.FromPtr(entry.ProviderConfig).Raw, []byte("pauseRequests")) {
			if owner, err := config.DecodeOwner(entry.ProviderConfig.Raw); err == nil {
				pauses = append(pauses, activePauses(owner.Remediation.PauseRequests, v1alpha1.PauseInCareConfig, now)...)
			}
		}
		return pauses
	}
	return RequestsOn(object, config.PauseKey, v1alpha1.PauseInSeed, now)
}

func activePauses(requests []string, source v1alpha1.PauseSource, now time.Time) []v1alpha1.Pause {
	pauses := lo.Map(requests, func(request string, _ int) v1alpha1.Pause { return config.ParsePause(request, source) })
	return slices.DeleteFunc(pauses, func(pause v1alpha1.Pause) bool { return HasEnded(pause, now) })
}

// HasEnded reports whether the request has run out.
func HasEnded(pause v1alpha1.Pause, now time.Time) bool {
	return pause.Until != nil && !now.Before(pause.Until.Time)
}
