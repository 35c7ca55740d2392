package notify

import (
	"iter"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	// A group is held while more shoots keep failing, but at most maxWaits times the channel's groupWait.
	maxWaits = 3
	// maxRecoveryWait is how long recoveries are held at most, so that one shoot that stays broken does not hide that all the
	// others have recovered.
	maxRecoveryWait = 15 * time.Minute
	// maxGrouped keeps a message small enough for a receiver.
	maxGrouped = 500
	// maxSummarized keeps a summary small enough for a receiver, and bounds what is lost if it refuses one.
	maxSummarized = 100
)

// Affected holds the open failures of each shared cause, as the control-plane namespaces of their shoots.
type Affected map[summary.SharedCause]affectedShoots

type affectedShoots struct {
	// failing still fail for the cause. lingering did until a short while ago, and have not recovered.
	failing, lingering sets.Set[string]
	// goneAt is when the last of the lingering ones lost the cause.
	goneAt time.Time
}

// Add adds the open failures of one shoot that the channel has been told of, or is about to be.
func (a Affected) Add(namespace string, ledger *Ledger, channel string) {
	for _, failure := range ledger.Failing {
		if failure.SharedCause == (summary.SharedCause{}) || !slices.Contains(failure.Told, channel) {
			continue
		}
		shoots, known := a[failure.SharedCause]
		if !known {
			shoots = affectedShoots{failing: sets.New[string](), lingering: sets.New[string]()}
		}
		if failure.SharedCauseGoneAt == nil {
			shoots.failing.Insert(namespace)
		} else {
			shoots.lingering.Insert(namespace)
			shoots.goneAt = latest(shoots.goneAt, failure.SharedCauseGoneAt.Time)
		}
		a[failure.SharedCause] = shoots
	}
}

// A Delivery is a message and the changes that count as delivered once it has been sent.
type Delivery struct {
	Message Message
	Changes []Change
	// Partial is true for a summary that has left changes for the next one.
	Partial bool
}

// A Grouper decides which of one channel's changes are sent now, and which wait for others with the same cause. If a seed
// node dies under ten shoots, and Wait is a minute:
//
//	03:12:00  the first shoot fails    sent at once
//	03:12:20  the last shoot fails     held, like the eight before it
//	03:13:20  a minute without more    one message for the nine
//	03:20:00  the first one recovers   held
//	03:21:00  the last one recovers    one message for the ten
//
// If the node is back and one shoot fails for another cause, the nine are sent a minute after the last of them.
//
// Its state is only in memory, so after a restart, one more shoot is announced by itself.
type Grouper struct {
	// Wait is the channel's groupWait. With zero, nothing is held.
	Wait time.Duration
	// lastAlarm is when a failure with each cause was last sent.
	lastAlarm map[summary.SharedCause]time.Time
	lastSent  time.Time
}

// Due returns the messages that can be sent now and wait for no other, and when the first of the held ones can be; that is
// zero if nothing is held. The pending changes must come shoot by shoot, and in order for each.
func (g *Grouper) Due(pending []Change, affected Affected, now time.Time) (due []Delivery, next time.Time) {
	maps.DeleteFunc(g.lastAlarm, func(_ summary.SharedCause, at time.Time) bool { return g.lastSent.Sub(at) > (maxWaits+1)*g.Wait })
	open, queue := newBatches(pending, g.Wait > 0)
	for _, q := range queue {
		b := q.batch
		if b == nil || b.oldest != q {
			continue
		}
		if members, at := g.release(b, open, affected[b.cause], now); members != nil {
			due = append(due, b.delivery(members, affected[b.cause]))
		} else if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return due, next
}

// Drain yields the messages that can be sent now, one after the other and the oldest first. The caller sends each, and calls
// Sent, before it takes the next: the changes that have waited for one message join those that follow.
func (g *Grouper) Drain(pending []Change, affected Affected, now time.Time) iter.Seq[Delivery] {
	return func(yield func(Delivery) bool) {
		open, queue := newBatches(pending, g.Wait > 0)
		slices.SortFunc(queue, byTurn)
		for _, q := range queue {
			b := q.batch
			if b == nil {
				continue
			}
			if members, _ := g.release(b, open, affected[b.cause], now); members != nil {
				if !yield(b.delivery(members, affected[b.cause])) {
					return
				}
				open.advance(b, members)
			}
		}
	}
}

// Summarize returns one message for the first changes of the deliveries.
func Summarize(due []Delivery) Delivery {
	var all []Change
	for _, delivery := range due {
		all = append(all, delivery.Changes...)
	}
	first := all[:min(len(all), maxSummarized)]
	return Delivery{Message: Summary(first), Changes: first, Partial: len(first) < len(all)}
}

// release returns the members of the batch that may be sent now, or else until when it is held.
func (g *Grouper) release(b *batch, open batches, shoots affectedShoots, now time.Time) (members []*queued, at time.Time) {
	oldest := b.oldest.Time.Time
	switch {
	case b.batchKey == batchKey{}:
		// A change without a shared cause waits for nothing.
	case b.alarming && b.oldest.Type == ConditionFailed && oldest.Sub(g.lastAlarm[b.cause]) > g.Wait:
		// The cause is news, so its first failure goes ahead of the others.
		return []*queued{b.oldest}, time.Time{}
	case b.blocking:
		// Holding the batch would hold a later change too.
	case b.alarming:
		at = g.settled(oldest, b.newest)
	case b.awaits(shoots.failing), open[batchKey{cause: b.cause, alarming: true}] != nil:
		// Recoveries wait while one of several shoots still fails, or while failures with this cause are yet to be sent.
		at = oldest.Add(maxRecoveryWait)
	case b.awaits(shoots.lingering):
		// The cause has gone. The shoots that still fail may be about to recover, or have another fault.
		at = earliest(g.settled(latest(oldest, shoots.goneAt), latest(b.newest, shoots.goneAt)), oldest.Add(maxRecoveryWait))
	}
	if at.After(now) {
		return nil, at
	}
	slices.SortFunc(b.members, func(p, q *queued) int { return p.index - q.index })
	if len(b.members) <= maxGrouped {
		return b.members, time.Time{}
	}
	// Split between two shoots. Otherwise a message about recoveries could end with a change that came before one. A shoot has
	// at most maxOutbox changes, so some remain.
	divided := b.members[maxGrouped].Shoot
	return b.members[:slices.IndexFunc(b.members, func(q *queued) bool { return q.Shoot == divided })], time.Time{}
}

// settled returns when to stop waiting for more changes, given the times of the first and the last so far.
func (g *Grouper) settled(first, last time.Time) time.Time {
	return earliest(last.Add(g.Wait), first.Add(maxWaits*g.Wait))
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }
func latest(times ...time.Time) time.Time   { return slices.MaxFunc(times, time.Time.Compare) }

// Sent records that the changes have been delivered.
func (g *Grouper) Sent(changes []Change, now time.Time) {
	g.lastSent = now
	for _, change := range changes {
		if change.Alarming() && change.SharedCause != (summary.SharedCause{}) && !change.SharedCauseGone {
			set(&g.lastAlarm, change.SharedCause, now)
		}
	}
}

// awaits reports whether some shoots still fail, and they and the batch's are more than one.
func (b *batch) awaits(shoots sets.Set[string]) bool {
	other := func(q *queued) bool { return !shoots.Has(q.Shoot.ControlPlaneNamespace) }
	return len(shoots) > 1 || len(shoots) == 1 && slices.ContainsFunc(b.members, other)
}

func (b *batch) delivery(members []*queued, affected affectedShoots) Delivery {
	changes := make([]Change, len(members))
	for i, q := range members {
		changes[i] = *q.Change
	}
	if len(changes) == 1 {
		return Delivery{Message: Single(changes[0]), Changes: changes}
	}
	message, notFailing := Summary(changes), len(shootsOf(changes).Difference(affected.failing))
	message.Group = &Group{SharedCause: b.cause, Failing: len(affected.failing)}
	if b.alarming && !b.causeGone {
		message.Group.Failing += notFailing
		if i := slices.IndexFunc(changes, func(c Change) bool { return c.Cause != nil && c.Cause.Root == b.cause.Root }); i >= 0 {
			cause := changes[i].Cause
			message.Group.Message, message.Group.Next, message.Group.NextInShoot = cause.Message, cause.Next, cause.NextInShoot
		}
	} else {
		message.Group.Recovered = notFailing
		message.Group.lingering = len(affected.lingering) > 0
	}
	return Delivery{Message: message, Changes: changes}
}

func shootsOf(changes []Change) sets.Set[string] {
	shoots := sets.New[string]()
	for _, change := range changes {
		shoots.Insert(change.Shoot.ControlPlaneNamespace)
	}
	return shoots
}
