package notify

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/samber/lo/it"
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

// Affected holds the open outages of each shared cause, as the control-plane namespaces of their shoots.
type Affected map[summary.SharedCause]affectedShoots

type affectedShoots struct {
	// failing still fail for the cause. lingering did until a short while ago, and have not recovered.
	failing, lingering sets.Set[string]
	// goneAt is when the last of the lingering ones lost the cause.
	goneAt time.Time
}

// Add adds the outage of one shoot, if the channel has been told of it or is about to be.
func (a Affected) Add(namespace string, ledger *Ledger, channel string) {
	outage := ledger.Outages[channel]
	if outage.SharedCause == (summary.SharedCause{}) {
		return
	}
	shoots, known := a[outage.SharedCause]
	if !known {
		shoots = affectedShoots{failing: sets.New[string](), lingering: sets.New[string]()}
	}
	if outage.SharedCauseGoneAt == nil {
		shoots.failing.Insert(namespace)
	} else {
		shoots.lingering.Insert(namespace)
		shoots.goneAt = lo.Latest(shoots.goneAt, outage.SharedCauseGoneAt.Time)
	}
	a[outage.SharedCause] = shoots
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

// batchKey says which changes can share a message. It is the zero value for those that are sent one by one.
type batchKey struct {
	cause    summary.SharedCause
	alarming bool
	// causeGone is true for shoots that go on failing without the cause.
	causeGone bool
}

// A batch is the changes that would go in one message.
type batch struct {
	batchKey
	changes []Change
	// blocking is true if a later change of one of its shoots cannot be sent until this batch has been.
	blocking bool
}

// Due returns what can be sent now, in order, and when the first of the rest can be; that is zero if nothing is held. The
// pending changes must come shoot by shoot, and in order for each.
func (g *Grouper) Due(pending []Change, affected Affected, now time.Time) (due []Delivery, next time.Time) {
	maps.DeleteFunc(g.lastAlarm, func(_ summary.SharedCause, at time.Time) bool { return g.lastSent.Sub(at) > (maxWaits+1)*g.Wait })
	risks, others := lo.FilterReject(pending, func(c Change, _ int) bool { return c.Risk != nil })
	dueRisks, next := g.dueRisks(risks, now)
	batches, byKey := g.batches(others)
	for _, b := range batches {
		shoots := affected[b.cause]
		oldest, newest := slices.MinFunc(b.changes, CompareAge).Time.Time, slices.MaxFunc(b.changes, CompareAge).Time.Time
		// at is when the batch may be sent. Zero is at once.
		var at time.Time
		switch {
		case b.batchKey == batchKey{}:
			// A change without a shared cause waits for nothing.
		case b.alarming && b.changes[0].Type == ConditionFailed && oldest.Sub(g.lastAlarm[b.cause]) > g.Wait:
			// The cause is news, so its first failure goes ahead of the others.
			b.changes = b.changes[:1]
		case b.blocking:
			// Holding the batch would hold a later change too.
		case b.alarming:
			at = g.settled(oldest, newest)
		case b.awaits(shoots.failing), byKey[batchKey{cause: b.cause, alarming: true}] != nil:
			// Recoveries wait while one of several shoots still fails, or while failures with this cause are yet to be sent.
			at = oldest.Add(maxRecoveryWait)
		case b.awaits(shoots.lingering):
			// The cause has gone. The shoots that still fail may be about to recover, or have another fault.
			at = lo.Earliest(g.settled(lo.Latest(oldest, shoots.goneAt), lo.Latest(newest, shoots.goneAt)), oldest.Add(maxRecoveryWait))
		}
		if !at.After(now) {
			due = append(due, b.delivery(shoots))
		} else if next.IsZero() || at.Before(next) {
			next = at
		}
	}
	return append(due, dueRisks...), next
}

// batches sorts the changes by the message that they would go in. It leaves out those that must not overtake an earlier
// change with the same subject in another batch.
func (g *Grouper) batches(pending []Change) (batches []*batch, byKey map[batchKey]*batch) {
	keys, following := make([]batchKey, len(pending)), map[string]batchKey{}
	for i, change := range slices.Backward(pending) {
		if g.Wait > 0 && change.SharedCause != (summary.SharedCause{}) {
			keys[i] = batchKey{change.SharedCause, change.Alarming(), change.SharedCauseGone}
		}
		if later, found := following[change.subject()]; found && change.Type == ConditionChanged && later.cause == keys[i].cause {
			// A cause may change once more on its way to recovery. Put that change in the recovery's batch, instead of a
			// message of its own.
			keys[i] = later
		}
		following[change.subject()] = keys[i]
	}

	byKey, bySubject, blocked := map[batchKey]*batch{}, map[string]*batch{}, sets.New[string]()
	for i, change := range pending {
		subject, b := change.subject(), byKey[keys[i]]
		if earlier := bySubject[subject]; blocked.Has(subject) || earlier != nil && earlier.batchKey != keys[i] {
			earlier.blocking = true
			blocked.Insert(subject)
			continue
		}
		if b == nil || keys[i] == (batchKey{}) {
			b = &batch{batchKey: keys[i]}
			byKey[keys[i]], batches = b, append(batches, b)
		}
		b.changes, bySubject[subject] = append(b.changes, change), b
	}
	return batches, byKey
}

// Summaries yields the changes of the deliveries in as few messages as can hold them.
func Summaries(due []Delivery) iter.Seq[Delivery] {
	all := lo.FlatMap(due, func(delivery Delivery, _ int) []Change { return delivery.Changes })
	return it.Map(slices.Chunk(all, maxSummarized), func(some []Change) Delivery {
		return Delivery{Message: Summary(some), Changes: some, Partial: some[len(some)-1].ID != all[len(all)-1].ID}
	})
}

// settled returns when to stop waiting for more changes, given the times of the first and the last so far.
func (g *Grouper) settled(first, last time.Time) time.Time {
	return lo.Earliest(last.Add(g.Wait), first.Add(maxWaits*g.Wait))
}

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
	return len(shoots) > 1 || len(shoots) == 1 && !shoots.IsSuperset(shootsOf(b.changes))
}

func (b *batch) delivery(affected affectedShoots) Delivery {
	changes := b.changes
	if len(changes) > maxGrouped {
		// Split between two shoots. Otherwise a message about recoveries could end with a change that came before one. A shoot has
		// fewer changes than that, so some remain.
		changes = changes[:slices.IndexFunc(changes, func(c Change) bool { return c.Shoot == changes[maxGrouped].Shoot })]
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
	return sets.New(lo.Map(changes, func(c Change, _ int) string { return c.Shoot.ControlPlaneNamespace })...)
}
