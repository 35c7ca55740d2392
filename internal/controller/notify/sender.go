package notify

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	sendTimeout = 15 * time.Second
	saveTimeout = 30 * time.Second
	// shutdownGrace lets a delivery finish and be recorded when the process stops, or the next leader would repeat it.
	shutdownGrace = 5 * time.Second

	firstBackoff = time.Second
	maxBackoff   = time.Minute
	// maxRejections is how often a message is offered to a receiver that objects to it, while it holds up the others.
	maxRejections = 5
	// maxSummarized keeps a summary small enough for a receiver, and bounds what is lost if it refuses one.
	maxSummarized = 100
)

var errNoAnswer = fmt.Errorf("no answer within %s", sendTimeout)

type receiver interface {
	Check(context.Context) error
	Send(context.Context, notify.Message) error
}

// A sender delivers one channel's news about all shoots, one message at a time. Channels share nothing but the store.
type sender struct {
	channel  string
	limit    *v1alpha1.RateLimit
	receiver receiver
	store    *store
	log      logr.Logger
	woken    chan struct{}

	// notBefore is the end of the back-off.
	notBefore  time.Time
	backoff    time.Duration
	rejections int
	// attempt is the message that failed last. It is sent again as it was, so that receivers can know it by its ID.
	attempt *attempt

	periodEnd time.Time
	sent      int32
	// overflowing is true once news has had to wait for the rate limit.
	overflowing bool
}

// An attempt is a message and the changes that it settles.
type attempt struct {
	message notify.Message
	changes []notify.Change
	// partial is true for a summary that has left changes for the next one.
	partial bool
}

func newSender(config v1alpha1.Notification, receiver receiver, store *store, log logr.Logger) *sender {
	initMetrics(config.Name)
	return &sender{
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

// Start sends until the context ends. A broken channel is no reason to stop looking after shoots, so it never fails.
func (s *sender) Start(ctx context.Context) error {
	if err := s.receiver.Check(ctx); err != nil && ctx.Err() == nil {
		deliveries.WithLabelValues(s.channel, outcomeFailed).Inc()
		s.log.Error(err, "The channel cannot deliver; its notifications wait until it can")
	}
	graceful, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(shutdownGrace, cancel) })

	for ctx.Err() == nil {
		changes := s.store.pending(s.channel)
		pending.WithLabelValues(s.channel).Set(float64(len(changes)))
		var due <-chan time.Time
		if len(changes) > 0 {
			delay := s.delay()
			if delay <= 0 {
				s.deliver(graceful, s.next(changes))
				continue
			}
			due = time.After(delay)
		}
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-due:
		}
	}
	return nil
}

// delay returns how long pending news has to wait.
func (s *sender) delay() time.Duration {
	if s.limit != nil && s.sent >= *s.limit.Messages && time.Now().Before(s.periodEnd) {
		s.overflowing = true
		return time.Until(s.periodEnd)
	}
	return time.Until(s.notBefore)
}

func (s *sender) next(changes []notify.Change) *attempt {
	if s.attempt != nil && s.attempt.isAmong(changes) {
		return s.attempt
	}
	s.rejections = 0
	if s.overflowing && len(changes) > 1 {
		first := changes[:min(len(changes), maxSummarized)]
		return &attempt{message: notify.Summary(first), changes: first, partial: len(first) < len(changes)}
	}
	return &attempt{message: notify.Single(changes[0]), changes: changes[:1]}
}

// isAmong is false if any of the attempt's changes has been dropped meanwhile, or its shoot has gone.
func (a *attempt) isAmong(changes []notify.Change) bool {
	ids := sets.New[string]()
	for _, change := range changes {
		ids.Insert(change.ID)
	}
	for _, change := range a.changes {
		if !ids.Has(change.ID) {
			return false
		}
	}
	return true
}

func (s *sender) deliver(ctx context.Context, a *attempt) {
	sendCtx, cancel := context.WithTimeoutCause(ctx, sendTimeout, errNoAnswer)
	defer cancel()
	err := s.receiver.Send(sendCtx, a.message)
	if ctx.Err() != nil {
		return
	}
	failure, _ := errors.AsType[*channel.Error](err)
	partly := failure != nil && failure.Refused > 0
	if partly {
		deliveries.WithLabelValues(s.channel, outcomeRefused).Add(float64(failure.Refused))
		s.log.Error(err, "Some recipients did not get a notification", "id", a.message.ID)
	}
	outcome := outcomeDelivered
	if err == nil || partly {
		s.succeeded(a)
		s.log.Info("Delivered a notification", "id", a.message.ID, "title", a.message.Title())
	} else {
		outcome = s.failed(a, err)
		s.log.Error(err, "Could not deliver a notification", "id", a.message.ID, "outcome", outcome, "nextAttempt", s.notBefore)
	}
	if outcome == outcomeDropped {
		deliveries.WithLabelValues(s.channel, outcome).Add(float64(len(a.changes)))
	} else {
		deliveries.WithLabelValues(s.channel, outcome).Inc()
	}
	if outcome == outcomeDelivered && a.message.Summarized > 0 {
		deliveries.WithLabelValues(s.channel, outcomeSummarized).Add(float64(a.message.Summarized))
	}
	s.record(ctx, a.changes, outcome != outcomeFailed, err)
}

func (s *sender) succeeded(a *attempt) {
	s.attempt, s.backoff, s.overflowing = nil, 0, a.partial
	if s.limit == nil {
		return
	}
	if now := time.Now(); !now.Before(s.periodEnd) {
		s.periodEnd, s.sent = now.Add(s.limit.Period.Duration), 0
	}
	s.sent++
}

func (s *sender) failed(a *attempt, err error) (outcome string) {
	s.attempt, s.backoff = a, min(max(2*s.backoff, firstBackoff), maxBackoff)
	delay := wait.Jitter(s.backoff, 0.2)
	if failure, ok := errors.AsType[*channel.Error](err); ok {
		delay = max(delay, failure.RetryAfter)
		if failure.Rejected {
			s.rejections++
		}
	}
	s.notBefore = time.Now().Add(delay)
	if s.rejections < maxRejections {
		return outcomeFailed
	}
	s.attempt, s.backoff = nil, 0
	return outcomeDropped
}

func (s *sender) record(ctx context.Context, changes []notify.Change, settled bool, err error) {
	namespaces := sets.New[string]()
	for _, change := range changes {
		namespaces.Insert(change.Shoot.ControlPlaneNamespace)
		s.store.edit(change.Shoot.ControlPlaneNamespace, func(ledger *notify.Ledger) {
			ledger.Note(s.channel, err)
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
