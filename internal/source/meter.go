package source

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"time"
)

// Limits on one read do not bound the process, because every shoot of a seed may be at its limit at once. So a read that
// grows needs a place in a lane, and waits for one. Small reads, which are nearly all, never wait.
const (
	smallRead = 2 << 20
	largeRead = 32 << 20
	// maxListBytes bounds all pages of one list, and maxPages a server that continues without end.
	maxListBytes = 512 << 20
	maxPages     = 1000
)

// A tenant can serve kinds of its own as slowly as it likes, so those never take a place from Nodes and Leases.
var (
	builtInLane    = newLane(1)
	remediatorLane = newLane(1)
	checkLane      = newLane(2)
)

// lane has tiers of places, which a read takes in order, so that no two can wait for each other.
type lane []tier

type tier struct {
	above  int
	places chan struct{}
}

func newLane(large int) lane {
	return lane{{smallRead, make(chan struct{}, 4)}, {largeRead, make(chan struct{}, large)}}
}

// meter follows one read, in one goroutine. The connection charges it before an answer is decoded.
type meter struct {
	lane lane
	// place is the one that is held, in the tier before next.
	place chan struct{}
	next  int
	// weight is what the answers since the last release take in memory, and received is the size of all of them.
	weight, received int
	// placedAt is when the read first took a place.
	placedAt time.Time
}

type meterKey struct{}

// enter has the requests under the context metered. The caller must release the meter.
func (l lane) enter(ctx context.Context) (context.Context, *meter) {
	m := &meter{lane: l}
	return context.WithValue(ctx, meterKey{}, m), m
}

func (m *meter) charge(ctx context.Context, received, weight int) error {
	if m.received += received; m.received > maxListBytes {
		return &LimitError{fmt.Sprintf("the list is larger than the limit of %d MiB", maxListBytes>>20)}
	}
	for m.weight += weight; m.next < len(m.lane) && m.weight > m.lane[m.next].above; m.next++ {
		select {
		case m.lane[m.next].places <- struct{}{}:
			m.vacate()
			m.place, m.placedAt = m.lane[m.next].places, cmp.Or(m.placedAt, time.Now())
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// release says that what has been read so far is no longer held.
func (m *meter) release() {
	m.vacate()
	m.next, m.weight = 0, 0
}

func (m *meter) vacate() {
	if m.place != nil {
		<-m.place
		m.place = nil
	}
}

// jsonWeight is about what JSON takes as Go's maps and slices, which is up to 45 times its size.
func jsonWeight(data []byte) int {
	count := func(token string) int { return bytes.Count(data, []byte(token)) }
	return len(data) + 32*count(",") + 48*(count("{")+count("[")) + 288*count(`{"`)
}

// protobufWeight is the same for the densest objects that an API server stores.
func protobufWeight(data []byte) int {
	return 10 * len(data)
}

// worstWeight is the same for whatever a tenant's server may send: two bytes of protobuf can stand for an empty object.
func worstWeight(data []byte) int {
	return 160 * len(data)
}
