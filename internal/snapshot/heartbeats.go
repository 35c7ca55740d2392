package snapshot

import "strings"

// Heartbeat is one of a node's Leases. Live is as of when it was read: judged any later, a Lease of 40 seconds would
// expire between two polls.
type Heartbeat struct {
	Node string
	Live bool
}

// GetName lets heartbeats be sorted and found like other objects.
func (h Heartbeat) GetName() string { return h.Node }

// Heartbeats are sorted by node, like the nodes, so that a pass over both reads memory in order. With a map, a large
// shoot costs more for each node than a small one.
type Heartbeats []Heartbeat

// Live reports whether the node has a Lease that had not expired.
func (h Heartbeats) Live(node string) bool {
	return Named(h, node).Live
}

// Advance looks a node up, and drops those before it. It is for a copy, which is asked for nodes in their order.
func (h *Heartbeats) Advance(node string) (live, exists bool) {
	for ; len(*h) > 0; *h = (*h)[1:] {
		if order := strings.Compare((*h)[0].Node, node); order >= 0 {
			return order == 0 && (*h)[0].Live, order == 0
		}
	}
	return false, false
}
