package config

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/utils/lru"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// Resolver resolves settings. It remembers the CareConfigs that it has decoded, so that each is compiled once.
type Resolver struct {
	operator *Operator
	owners   *lru.Cache
}

// decodedOwner is a CareConfig, or why it is invalid.
type decodedOwner struct {
	*Owner
	err error
	// inherited are its policies on top of the operator's.
	inherited []Policy
	// pauseRequests are none if it is invalid.
	pauseRequests []string
	// meaning is a normalized form of the CareConfig. It is equal for two that differ only in formatting.
	meaning string
}

// NewResolver returns a Resolver, which is safe for concurrent use.
func NewResolver(operator *Operator) *Resolver {
	// A full seed has 250 shoots, each with at most two versions of its CareConfig.
	return &Resolver{operator: operator, owners: lru.New(1024)}
}

// Resolve returns the settings for the shoot. It needs only the snapshot's seed and garden parts.
//
// An owner's edit reaches the Extension only when the Shoot reconciles, which may be hours later. So whatever is more cautious in
// the garden's CareConfig applies at once, and an invalid one stops remediation, since it may be a mistyped attempt to stop
// repairs.
func (r *Resolver) Resolve(s *snapshot.Snapshot) *Settings {
	var onExtension *runtime.RawExtension
	if s.Extension != nil {
		onExtension = s.Extension.Spec.ProviderConfig
	}
	current := r.decode(onExtension)
	settings, latest, pools := settingsOf(r.operator, current), current, PoolNames(s.Shoot, s.Garden.Shoot)
	// Validate the Extension's CareConfig only if the Cluster has the same one. While the Shoot reconciles, the Cluster is ahead
	// of the Extension, whose CareConfig may name a pool that has just been removed.
	if entry := EntryOf(s.Shoot); entry == nil || r.decode(entry.ProviderConfig).meaning == current.meaning {
		settings.Invalid = current.problem(pools)
	}
	if entry := entryInGarden(s); entry != nil {
		latest = r.decode(entry.ProviderConfig)
		settings.Invalid = cmp.Or(settings.Invalid, latest.problem(pools))
		if latest.meaning != current.meaning {
			settings.Next = settingsOf(r.operator, latest)
			settings.limitMode(settings.Next.Mode)
		}
		if ptr.Deref(entry.Disabled, false) {
			settings.limitMode(v1alpha1.ModeDisabled)
		}
	}
	if s.SelfHosted() {
		settings.limitMode(v1alpha1.ModeDisabled)
	}

	settings.addPauses(v1alpha1.PauseInControllerConfiguration, r.operator.Remediation.PauseRequests)
	settings.addPauses(v1alpha1.PauseInSeed, PauseRequests(s.Seed))
	if s.Health != nil {
		settings.addPauses(v1alpha1.PauseInShootHealth, PauseRequests(s.Health))
	}
	settings.addPauses(v1alpha1.PauseInShoot, PauseRequests(s.Shoot))
	settings.addPauses(v1alpha1.PauseInCareConfig, slices.Compact(slices.Sorted(slices.Values(slices.Concat(current.pauseRequests, latest.pauseRequests)))))
	if settings.Next != nil {
		settings.Next.pauses = settings.pauses
	}
	settings.Mutes = mutesOf(s)
	return settings
}

// entryInGarden returns our entry in the garden's Shoot, which is empty if the owner has just removed it. It returns nil if the
// garden's Shoot does not apply: it was not read, or the Extension does not come from an entry.
func entryInGarden(s *snapshot.Snapshot) *gardencorev1beta1.Extension {
	if s.Garden.Shoot == nil {
		return nil
	}
	if entry := EntryOf(s.Garden.Shoot); entry != nil || EntryOf(s.Shoot) == nil {
		return entry
	}
	return &gardencorev1beta1.Extension{}
}

// EntryOf returns our entry in the Shoot's spec.extensions, or nil.
func EntryOf(shoot *gardencorev1beta1.Shoot) *gardencorev1beta1.Extension {
	if i := slices.IndexFunc(shoot.Spec.Extensions, isOurs); i >= 0 {
		return &shoot.Spec.Extensions[i]
	}
	return nil
}

func isOurs(entry gardencorev1beta1.Extension) bool { return entry.Type == v1alpha1.ExtensionType }

// problem returns what is wrong with the CareConfig in a Shoot that has these pools.
func (d *decodedOwner) problem(pools []string) error {
	if d.err != nil {
		return d.err
	}
	return d.validatePools(pools).ToAggregate()
}

func (r *Resolver) decode(config *runtime.RawExtension) *decodedOwner {
	raw := ptr.Deref(config, runtime.RawExtension{}).Raw
	if len(raw) > MaxBytes {
		return &decodedOwner{err: errTooLarge, meaning: errTooLarge.Error()}
	}
	if cached, ok := r.owners.Get(string(raw)); ok {
		return cached.(*decodedOwner)
	}
	d := &decodedOwner{}
	if d.Owner, d.err = decodeOwner(context.Background(), raw); d.err != nil {
		d.meaning = d.err.Error()
	} else {
		// These types always encode.
		meaning, _ := json.Marshal([]any{d.Remediation.Mode, d.Remediation.PauseRequests, d.written, d.Checks})
		d.inherited, d.pauseRequests, d.meaning = d.inheritFrom(r.operator), d.Remediation.PauseRequests, string(meaning)
	}
	r.owners.Add(string(raw), d)
	return d
}
