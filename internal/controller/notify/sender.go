package notify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const (
	sendTimeout = 15 * time.Second
	saveTimeout = 30 * time.Second
	// shutdownGrace lets a delivery finish and be recorded when the process stops, or the next leader would repeat it.
	shutdownGrace = 5 * time.Second

	firstBackoff = time.Second
	maxBackoff   = time.Minute
	// maxRejections is how often a message that the receiver calls malformed is sent, before it is dropped.
	maxRejections = 5
	// maxSummarized keeps a summary small enough for a receiver, and bounds what is lost if it refuses one.
	maxSummarized = 100
)

var errNoAnswer = fmt.Errorf("no answer within %s", sendTimeout)

type receiver interface {
	Check(context.Context) error
	Send(context.Context, notify.Message) error
}

// A sender delivers one channel's changes about all shoots, one message at a time. Channels share nothing but the store.
type sender struct {
	channel  string
	limit    *v1alpha1.RateLimit
	receiver receiver
	store    *store
	log      logr.Logger
	woken    chan struct{}
	grouper  notify.Grouper

	// notBefore is the end of the back-off.
	notBefore  time.Time
	backoff    time.Duration
	rejections int
	// attempt is the message that failed last. It is sent again unchanged, so that receivers can recognise a duplicate by its ID.
	attempt *attempt

	periodEnd time.Time
	sent      int32
	// overflowing is true once a change has had to wait for the rate limit.
	overflowing bool
}

// An attempt is a message, and the changes that count as delivered once it is sent.
type attempt struct {
	notify.Delivery
	// partial is true for a summary that has left changes for the next one.
	partial bool
}

func newSender(config v1alpha1.Notification, receiver receiver, store *store, log logr.Logger) *sender {
	initMetrics(config.Name)
	return &sender{
		grouper: notify.Grouper{Wait: ptr.Deref(config.GroupWait, metav1.Duration{}).Duration},
		channel: config.Name, limit: config.RateLimit, receiver: receiver, store: store,
		log: log.WithValues("channel", config.Name), woken: make(chan struct{}, 1),
	}
}

// wake makes the sender look at the store. It does not wait.
func (s *sender) wake() {
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Start sends until the context ends. It never returns an error, which would stop the whole operator because of one broken
// channel.
func (s *sender) Start(ctx context.Context) error {
	if err := s.receiver.Check(ctx); err != nil && ctx.Err() == nil {
		s.count(outcomeFailed, 1)
		s.log.Error(err, "The channel cannot deliver; its notifications wait until it can")
	}
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })

	for ctx.Err() == nil {
		changes, affected := s.store.pending(s.channel)
		pending.WithLabelValues(s.channel).Set(float64(len(changes)))
		ready, heldUntil := s.grouper.Due(changes, affected, time.Now())
		var due <-chan time.Time
		if len(ready) > 0 {
			delay := s.delay()
			if delay <= 0 {
				s.deliver(graceful, s.next(changes, ready))
				continue
			}
			s.log.V(1).Info("Waiting for the rate limit or the next attempt", "delay", delay)
			due = time.After(delay)
		} else if !heldUntil.IsZero() {
			s.log.V(1).Info("Waiting for more shoots with the same cause", "changes", len(changes), "until", heldUntil)
			due = time.After(time.Until(heldUntil))
		}
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-due:
		}
	}
	return nil
}

// delay returns how long the rate limit or the back-off makes the next message wait.
func (s *sender) delay() time.Duration {
	if s.limit != nil && s.sent >= *s.limit.Messages && time.Now().Before(s.periodEnd) {
		s.overflowing = true
		return time.Until(s.periodEnd)
	}
	return time.Until(s.notBefore)
}

// next repeats the last attempt if that has failed. Otherwise it takes the first message that is ready or, once the rate
// limit has been reached, a summary of them all.
func (s *sender) next(changes []notify.Change, ready []notify.Delivery) *attempt {
	if s.attempt != nil && s.attempt.stillPending(changes) {
		return s.attempt
	}
	s.rejections = 0
	if !s.overflowing || len(ready) == 1 {
		return &attempt{Delivery: ready[0]}
	}
	var all []notify.Change
	for _, delivery := range ready {
		all = append(all, delivery.Changes...)
	}
	first := all[:min(len(all), maxSummarized)]
	return &attempt{Delivery: notify.Delivery{Message: notify.Summary(first), Changes: first}, partial: len(first) < len(all)}
}

// stillPending is false if any of the attempt's changes has been dropped meanwhile, or its shoot has gone.
func (a *attempt) stillPending(changes []notify.Change) bool {
	return !slices.ContainsFunc(a.Changes, func(sent notify.Change) bool {
		return !slices.ContainsFunc(changes, func(c notify.Change) bool { return c.ID == sent.ID })
	})
}

func (s *sender) deliver(ctx context.Context, a *attempt) {
	sendCtx, cancel := context.WithTimeoutCause(ctx, sendTimeout, errNoAnswer)
	defer cancel()
	err := s.receiver.Send(sendCtx, a.Message)
	if ctx.Err() != nil {
		return
	}
	failure, known := errors.AsType[*channel.Error](err)
	if !known {
		failure = &channel.Error{}
	}
	if failure.Refused > 0 {
		s.count(outcomeRefused, failure.Refused)
		s.log.Error(err, "Some recipients did not get a notification", "id", a.Message.ID)
	}
	outcome := outcomeDelivered
	if err == nil || failure.Refused > 0 {
		s.succeeded(a)
		s.log.Info("Delivered a notification", "id", a.Message.ID, "title", a.Message.Title())
	} else {
		outcome = s.failed(a, failure)
		s.log.Error(err, "Could not deliver a notification", "id", a.Message.ID, "outcome", outcome, "nextAttempt", s.notBefore)
	}
	s.record(ctx, a.Changes, outcome != outcomeFailed, err)
}

func (s *sender) count(outcome string, n int) {
	deliveries.WithLabelValues(s.channel, outcome).Add(float64(n))
}

func (s *sender) succeeded(a *attempt) {
	s.count(outcomeDelivered, 1)
	s.count(outcomeSummarized, a.Message.Summarized)
	s.attempt, s.backoff, s.overflowing = nil, 0, a.partial
	s.grouper.Sent(a.Changes, time.Now())
	if s.limit == nil {
		return
	}
	if now := time.Now(); !now.Before(s.periodEnd) {
		s.periodEnd, s.sent = now.Add(s.limit.Period.Duration), 0
	}
	s.sent++
}

func (s *sender) failed(a *attempt, failure *channel.Error) (outcome string) {
	s.attempt, s.backoff = a, min(max(2*s.backoff, firstBackoff), maxBackoff)
	s.notBefore = time.Now().Add(max(wait.Jitter(s.backoff, 0.2), failure.RetryAfter))
	if failure.Rejected {
		s.rejections++
	}
	if s.rejections < maxRejections {
		s.count(outcomeFailed, 1)
		return outcomeFailed
	}
	s.attempt, s.backoff = nil, 0
	s.count(outcomeDropped, len(a.Changes))
	return outcomeDropped
}

func (s *sender) record(ctx context.Context, changes []notify.Change, settled bool, err error) {
	namespaces := sets.New[string]()
	for _, change := range changes {
		namespaces.Insert(change.Shoot.ControlPlaneNamespace)
		s.store.edit(change.Shoot.ControlPlaneNamespace, func(ledger *notify.Ledger) {
			ledger.RecordResult(s.channel, err)
			if settled {
				ledger.Settle(s.channel, change.ID)
			}
		})
	}
	ctx, cancel := context.WithTimeout(ctx, saveTimeout)
	defer cancel()
	for namespace := range namespaces {
		if err := s.store.save(ctx, namespace); err != nil {
			s.log.Error(err, "Could not record a delivery; the next resync does", "namespace", namespace)
		}
	}
}
