package query

import (
	"cmp"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/types"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// A shootCopy is a shoot's record as one seed has it. A shoot is read twice if a kubeconfig has two contexts for its seed, and
// after a migration, until the old seed has deleted its namespace.
type shootCopy struct {
	namespace, seed string
	// object is the record's own UID, and shoot the Shoot's, if the record has it.
	object, shoot types.UID
	// changed is when a history last changed its state, and zero for a ShootHealth.
	changed, created time.Time
	// holdsUntil tells two readings of one object apart.
	holdsUntil time.Time
}

func copyOfHealth(s *Shoot) shootCopy {
	return shootCopy{
		namespace: s.Namespace, seed: s.Seed, object: s.UID, shoot: lo.FromPtr(s.Status.Shoot).UID, created: s.CreationTimestamp.Time,
		holdsUntil: s.holdsUntil,
	}
}

func copyOfHistory(stored *v1alpha1.ShootHistory, seed string, holdsUntil time.Time) shootCopy {
	c := shootCopy{
		namespace: stored.Namespace, seed: seed, object: stored.UID, shoot: lo.FromPtr(stored.Status.Shoot).UID,
		created: stored.CreationTimestamp.Time, holdsUntil: holdsUntil,
	}
	for _, condition := range stored.Status.Conditions {
		c.changed = lo.Latest(c.changed, condition.Since.Time)
	}
	return c
}

func (c shootCopy) isSameObject(other shootCopy) bool {
	return c.object != "" && c.object == other.object
}

// surelySame takes two verdicts for one shoot's only with proof: hiding one could hide an outage.
func surelySame(a, b shootCopy) bool { return a.isSameObject(b) || a.shoot != "" && a.shoot == b.shoot }

// likelySame takes two histories for one shoot's unless they prove otherwise. Only two gardens can give two shoots one namespace.
func likelySame(a, b shootCopy) bool { return a.shoot == b.shoot || a.shoot == "" || b.shoot == "" }

// outdates reports whether c is the one to keep: the later, or else that of the seed whose name sorts first.
func (c shootCopy) outdates(other shootCopy) bool {
	return cmp.Or(c.changed.Compare(other.changed), c.created.Compare(other.created), c.holdsUntil.Compare(other.holdsUntil),
		strings.Compare(other.seed, c.seed)) > 0
}

// once returns one item for each shoot. left is called for each record that a migration has left behind, and may be nil.
func once[T any](items []T, copyOf func(T) shootCopy, same func(a, b shootCopy) bool, left func(kept, old shootCopy)) []T {
	// last leads to a namespace's latest place in kept, and before from each place to the one before it, or to -1.
	kept, before, last := make([]T, 0, len(items)), make([]int, 0, len(items)), make(map[string]int, len(items))
	for _, item := range items {
		c := copyOf(item)
		latest := lo.ValueOr(last, c.namespace, -1)
		i := latest
		for i >= 0 && !same(c, copyOf(kept[i])) {
			i = before[i]
		}
		if i < 0 {
			last[c.namespace] = len(kept)
			kept, before = append(kept, item), append(before, latest)
			continue
		}
		winner, loser := copyOf(kept[i]), c
		if c.outdates(winner) {
			kept[i], winner, loser = item, c, winner
		}
		if left != nil && !winner.isSameObject(loser) {
			left(winner, loser)
		}
	}
	return kept
}
