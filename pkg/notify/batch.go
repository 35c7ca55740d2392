package notify

import (
	"cmp"
	"slices"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// batchKey says which changes can share a message. It is the zero value for those that are sent one by one.
type batchKey struct {
	cause    summary.SharedCause
	alarming bool
	// causeGone is true for conditions that go on failing without the cause.
	causeGone bool
}

// A batch is the changes that would go in one message.
type batch struct {
	batchKey
	members []*queued
	oldest  *queued
	newest  time.Time
	// blocking is true if a later change of one of its conditions cannot be sent until this batch has been.
	blocking bool
}

// batches has the one batch of each key that changes can still join.
type batches map[batchKey]*batch

// queued is a pending change.
type queued struct {
	*Change
	key   batchKey
	index int
	// turn is the change's time, or that of an earlier change of its shoot if the clock has jumped back.
	turn time.Time
	// next is the following change of the same subject, which must not overtake this one.
	next *queued
	// batch is nil while the change waits for an earlier one in another batch, and once it is sent.
	batch *batch
	sent  bool
}

func byTurn(a, b *queued) int {
	return cmp.Or(a.turn.Compare(b.turn), cmp.Compare(a.Shoot.ControlPlaneNamespace, b.Shoot.ControlPlaneNamespace), a.index-b.index)
}

// newBatches sorts the changes by the message that they would go in. Without grouping, each has a batch of its own.
func newBatches(pending []Change, grouping bool) (batches, []*queued) {
	queue := make([]*queued, len(pending))
	for i, change := range pending {
		queue[i] = &queued{Change: &pending[i], index: i, turn: change.Time.Time}
		if i > 0 && pending[i-1].Shoot == change.Shoot {
			queue[i].turn = latest(change.Time.Time, queue[i-1].turn)
		}
	}
	open, first := batches{}, map[string]*queued{}
	for _, q := range slices.Backward(queue) {
		q.next, first[q.subject()] = first[q.subject()], q
		if grouping && q.SharedCause != (summary.SharedCause{}) {
			q.key = batchKey{q.SharedCause, q.Alarming(), q.SharedCauseGone}
		}
		if q.Type == ConditionChanged && q.next != nil && q.next.key.cause == q.key.cause {
			// A condition often changes once more on its way to recovery. Put that change in the recovery's batch, instead of a
			// message of its own.
			q.key = q.next.key
		}
	}
	for _, q := range first {
		open.admit(q)
	}
	return open, queue
}

// admit adds the first unsent change of a subject to its batch, and with it those that follow with the same key.
func (open batches) admit(q *queued) {
	b := open[q.key]
	if b == nil || q.key == (batchKey{}) {
		b = &batch{batchKey: q.key, oldest: q}
		open[q.key] = b
	}
	b.members, b.newest, q.batch = append(b.members, q), latest(b.newest, q.Time.Time), b
	if byTurn(q, b.oldest) < 0 {
		b.oldest = q
	}
	if q.next != nil && q.next.key == q.key {
		open.admit(q.next)
	} else if q.next != nil {
		b.blocking = true
	}
}

// advance closes a batch of which these members have been sent. It admits the other members again, and the changes that have
// waited for the sent ones.
func (open batches) advance(b *batch, sent []*queued) {
	delete(open, b.batchKey)
	for _, q := range b.members {
		q.batch = nil
	}
	for _, q := range sent {
		q.sent = true
	}
	for _, q := range b.members {
		if q.sent {
			q = q.next
		}
		if q != nil && !q.sent && q.batch == nil {
			open.admit(q)
		}
	}
}
