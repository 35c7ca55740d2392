package snapshot

import (
	"strings"
	"time"
)

const (
	// MaxClockSkew is how far in the future a Lease may be dated and still be believed.
	MaxClockSkew = 5 * time.Minute
	// renewedWithin is how recently we must have seen a renewal of a Lease that is dated further ahead. Kubelets and node
	// agents renew their Leases every 10 seconds.
	renewedWithin = time.Minute
)

// Heartbeat is one of a node's Leases.
type Heartbeat struct {
	Node string
	// Live is true if the Lease had not expired when it was read. Compared with a later time, a Lease of 40 seconds would expire
	// between two polls.
	Live bool
	// Future is set for a Lease whose renewal is so far ahead that the node's clock must be wrong.
	Future *FutureLease
}

// FutureLease is what we know about a Lease whose own times cannot be believed.
type FutureLease struct {
	// Expires is the time in the Lease. It changes with each renewal.
	Expires time.Time
	// SeenRenewed is when we last saw it change, by our own clock. It is zero if we never did.
	SeenRenewed time.Time
}

// GetName lets heartbeats be sorted and found like other objects.
func (h Heartbeat) GetName() string { return h.Node }

// Heartbeats are sorted by node name, like the nodes, so that one pass over both lists matches them up. In a large shoot
// that is faster than a map.
type Heartbeats []Heartbeat

// Next returns the node's heartbeat for a Lease that was read just now. h holds the heartbeats of the read before, if any. A
// Lease that is dated in the future would look live for years after its node has died, so it counts as live only if we have seen
// it change within renewedWithin.
func (h Heartbeats) Next(node string, renewed, expires, now time.Time) Heartbeat {
	beat := Heartbeat{Node: node, Live: !expires.Before(now)}
	if !renewed.After(now) {
		return beat
	}
	before := Named(h, node)
	switch {
	case before.Future != nil && before.Future.Expires.Equal(expires):
		beat.Future = before.Future
	case !renewed.After(now.Add(MaxClockSkew)):
		return beat
	case before.Node == "":
		beat.Future = &FutureLease{Expires: expires}
	default:
		beat.Future = &FutureLease{Expires: expires, SeenRenewed: now}
	}
	beat.Live = now.Sub(beat.Future.SeenRenewed) < renewedWithin
	return beat
}

// Live reports whether the node has a Lease that had not expired.
func (h Heartbeats) Live(node string) bool {
	return Named(h, node).Live
}

// Advance looks a node up, and drops the heartbeats before it. Call it on a copy of the slice, with the nodes in order.
func (h *Heartbeats) Advance(node string) (live, exists bool) {
	for ; len(*h) > 0; *h = (*h)[1:] {
		if order := strings.Compare((*h)[0].Node, node); order >= 0 {
			return order == 0 && (*h)[0].Live, order == 0
		}
	}
	return false, false
}
