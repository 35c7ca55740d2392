package gate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// One change brings another if bringsShare of the other's shoots got both within bringsWithin, as in one reconciliation.
	bringsShare  = 0.8
	bringsWithin = time.Hour
)

// rollout is one version, and the shoots that have been given it.
type rollout struct {
	version
	exposures   []exposure
	first, last time.Time
	// replaces has the versions that it took the place of, and slots where.
	replaces sets.Set[version]
	slots    sets.Set[slot]
	// named is true if Rules.Only has chosen it, and no other change has brought it.
	named bool
	// unattended and ownersOwn hold if they do for all its updates, or for the change that has brought it, unless Rules.Only has
	// chosen it.
	unattended, ownersOwn bool
	// earlierWave is true if its shoots had the version before Rules.Since.
	earlierWave bool
}

// essential reports whether the change is surely what the gate is asked about, so that no other can pass in its place.
func (ro *rollout) essential() bool { return ro.named || ro.kind == v1alpha1.ChangeGardener }

// exposure is the time for which a shoot has had a version.
type exposure struct {
	*Shoot
	// at is when it got the version or, in an earlier wave, Rules.Since. replacedAt is zero if it still has it.
	got, at, replacedAt time.Time
}

// rollouts returns what has been rolled out: those that are named first, then by kind, and then those with more shoots first.
func (r Rules) rollouts(l *landscape) []*rollout {
	found := map[version]*rollout{}
	for _, s := range l.shoots {
		for i, u := range s.updates {
			if u.at.After(l.now) || isRollback(u, s.updates[:i]) {
				continue
			}
			ro := found[u.to.version]
			if ro == nil {
				ro = &rollout{version: u.to.version, first: u.at, replaces: sets.New[version](), slots: sets.New[slot]()}
				ro.named = slices.ContainsFunc(r.Only, ro.isNamedBy)
				ro.unattended, ro.ownersOwn = !ro.named, !ro.named
				found[ro.version] = ro
			}
			ro.add(s, u, replacedAt(u, s.updates[i+1:], l.now))
		}
	}
	return slices.SortedFunc(slices.Values(lo.Values(found)), func(a, b *rollout) int {
		if a.named != b.named {
			return lo.Ternary(a.named, -1, 1)
		}
		return cmp.Or(slices.Index(rolledOut, a.kind)-slices.Index(rolledOut, b.kind), len(b.exposures)-len(a.exposures),
			strings.Compare(a.text, b.text))
	})
}

func (v version) isNamedBy(part string) bool {
	return strings.Contains(strings.ToLower(v.text), strings.ToLower(part))
}

// bundles returns the changes to judge, each with those that it has brought, and then the earlier waves of the same versions.
func (r Rules) bundles(l *landscape) [][]*rollout {
	chosen := lo.Filter(bundle(r.rollouts(l)), func(b []*rollout, _ int) bool { return len(r.Only) == 0 || b[0].named })
	return append(chosen, lo.FilterMap(chosen, func(b []*rollout, _ int) ([]*rollout, bool) {
		wave := b[0].waveBefore(l, r.Since)
		return []*rollout{wave}, len(wave.exposures) > 0 && !b[0].unattended
	})...)
}

// waveBefore returns the shoots that got the version shortly before since, as if they had got it then. They are judged apart, so
// that their health neither speaks for the new wave nor drowns its failures.
func (ro *rollout) waveBefore(l *landscape, since time.Time) *rollout {
	wave := &rollout{version: ro.version, first: since, last: since, slots: ro.slots, earlierWave: true}
	for _, s := range l.shoots {
		if got, had := s.gotEarlier[ro.version]; had {
			next, _ := lo.Find(s.updates, func(u update) bool { return u.from.version == ro.version && !u.at.After(l.now) })
			wave.exposures = append(wave.exposures, exposure{s, got, since, next.at})
		}
	}
	return wave
}

// isRollback reports whether the update returns to what the slot had before the rollout.
func isRollback(u update, earlier []update) bool {
	first, found := lo.Find(earlier, func(e update) bool { return e.to.slot == u.to.slot })
	return found && first.from.value == u.to.value
}

func replacedAt(u update, later []update, now time.Time) time.Time {
	next, _ := lo.Find(later, func(n update) bool { return n.to.slot == u.to.slot && !n.at.After(now) })
	return next.at
}

// add takes each shoot's updates one after the other. A shoot that gets the version twice, as in two pools, counts from the first.
func (ro *rollout) add(s *Shoot, u update, replacedAt time.Time) {
	ro.replaces.Insert(u.from.version)
	ro.slots.Insert(u.to.slot)
	ro.first, ro.last = lo.Earliest(ro.first, u.at), lo.Latest(ro.last, u.at)
	ro.unattended, ro.ownersOwn = ro.unattended && u.unattended, ro.ownersOwn && u.ownersOwn
	if n := len(ro.exposures); n == 0 || ro.exposures[n-1].Shoot != s {
		ro.exposures = append(ro.exposures, exposure{s, u.at, u.at, replacedAt})
	} else if e := &ro.exposures[n-1]; !e.replacedAt.IsZero() && (replacedAt.IsZero() || replacedAt.After(e.replacedAt)) {
		e.replacedAt = replacedAt
	}
}

// bundle puts each rollout behind the first earlier one that has brought it, if there is one.
func bundle(rollouts []*rollout) (bundles [][]*rollout) {
	for _, ro := range rollouts {
		i := -1
		if len(bundles) > 0 {
			companions := ro.companions()
			i = slices.IndexFunc(bundles, func(b []*rollout) bool {
				return float64(companions[b[0].version]) >= bringsShare*float64(len(ro.exposures))
			})
		}
		if i < 0 {
			bundles = append(bundles, []*rollout{ro})
		} else {
			ro.ownersOwn, ro.unattended = ro.ownersOwn || bundles[i][0].ownersOwn, ro.unattended || bundles[i][0].unattended
			ro.named, bundles[i] = false, append(bundles[i], ro)
		}
	}
	return bundles
}

// companions counts, for each version, the rollout's shoots that got it at about the same time.
func (ro *rollout) companions() map[version]int {
	counts, lastCounted := map[version]int{}, map[version]*Shoot{}
	for _, e := range ro.exposures {
		for _, u := range e.updates {
			if v := u.to.version; u.at.Sub(e.at).Abs() <= bringsWithin && lastCounted[v] != e.Shoot {
				counts[v], lastCounted[v] = counts[v]+1, e.Shoot
			}
		}
	}
	return counts
}
