package gate

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/sets"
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
	// ownersOwn is true if owners have made all of it, or all of the change that brought it. unattended is true if owners and
	// maintenance have, so that it trickles on at a pace which nobody sets.
	ownersOwn, unattended bool
}

// exposure is the time for which a shoot has had a version.
type exposure struct {
	*Shoot
	// replacedAt is zero if the shoot still has it.
	at, replacedAt time.Time
}

// rollouts returns what has been rolled out: by kind, and then those with more shoots first.
func (r Rules) rollouts(l *landscape) []*rollout {
	found := map[version]*rollout{}
	for _, s := range l.shoots {
		for i, u := range s.updates {
			if u.at.After(l.now) || isRollback(u, s.updates[:i]) || !r.chooses(u.to.version) {
				continue
			}
			ro := found[u.to.version]
			if ro == nil {
				ro = &rollout{
					version: u.to.version, first: u.at, replaces: sets.New[version](), slots: sets.New[slot](), ownersOwn: true, unattended: true,
				}
				found[ro.version] = ro
			}
			ro.add(s, u, replacedAt(u, s.updates[i+1:], l.now))
		}
	}
	return slices.SortedFunc(slices.Values(lo.Values(found)), func(a, b *rollout) int {
		return cmp.Or(slices.Index(rolledOut, a.kind)-slices.Index(rolledOut, b.kind), len(b.exposures)-len(a.exposures),
			strings.Compare(a.text, b.text))
	})
}

func (r Rules) chooses(v version) bool {
	named := func(only string) bool { return strings.Contains(strings.ToLower(v.text), strings.ToLower(only)) }
	return len(r.Only) == 0 || slices.ContainsFunc(r.Only, named)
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
	ro.ownersOwn, ro.unattended = ro.ownersOwn && u.ownersOwn, ro.unattended && (u.ownersOwn || u.byMaintenance)
	if n := len(ro.exposures); n == 0 || ro.exposures[n-1].Shoot != s {
		ro.exposures = append(ro.exposures, exposure{s, u.at, replacedAt})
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
			bundles[i] = append(bundles[i], ro)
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
