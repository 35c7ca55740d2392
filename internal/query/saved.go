package query

import (
	"cmp"
	"context"
	"runtime/debug"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

// notableLag is how far apart in time the seed's and the shoot's dumps may be before the user is warned.
const notableLag = 5 * time.Minute

// dumpMemory is the memory that loading a dump of the largest allowed size needs.
const dumpMemory = 1280 << 20

// Load reads one cluster's saved objects. Without a path it returns nil.
func (s Source) Load(paths []string, notes *Notes) (*dump.Store, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	// Without a memory limit, the garbage collector would let a large dump take twice the memory that it needs.
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), dumpMemory))
	store, err := dump.Load(s.Stdin, paths...)
	if err == nil {
		*notes = append(*notes, store.Notes...)
	}
	return store, err
}

// JudgedAt returns Now or else when the shoot was saved, and then also how long before that the seed was. shoot may be nil.
func (s Source) JudgedAt(ctx context.Context, seed, shoot *dump.Store, notes *Notes) (now time.Time, seedLag time.Duration) {
	seedAt, shootAt := dump.TakenAt(ctx, seed, shoot, time.Now())
	if s.Now != nil {
		return s.Now(cmp.Or(shootAt, time.Now())), 0
	} else if shootAt.IsZero() {
		notes.Addf("The dump has no Lease that says when it was taken, so it is judged at the present time. Give --now.")
		return time.Now(), 0
	}
	for _, at := range slices.CompactFunc([]time.Time{seedAt, shootAt}, time.Time.Equal) {
		if lease, others := dump.LoneLease(ctx, at, seed, shoot); lease != "" {
			notes.Addf("Only Lease %s says that the dump was taken at %s. If its clock is ahead, give --now %s.",
				lease, Timestamp(at), Timestamp(others))
		}
	}
	if seedLag = shootAt.Sub(seedAt); seedLag.Abs() > notableLag {
		notes.Addf("By their Leases, the seed was saved at %s and the shoot at %s. If that is wrong, give --now.",
			Timestamp(seedAt), Timestamp(shootAt))
	}
	return shootAt, seedLag
}
