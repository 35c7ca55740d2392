package notify

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-logr/logr"
	"github.com/samber/lo"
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
	// A pager's sender waits for the ledgers of all shoots when it starts.
	ledgersPoll    = 100 * time.Millisecond
	ledgersTimeout = 30 * time.Second
	// shutdownGrace lets a delivery finish and be recorded when the process stops, or the next leader would repeat it.
	shutdownGrace = 5 * time.Second

	// maxRejections is how often a message that the receiver calls malformed is sent, before it is dropped.
	maxRejections = 5
	// The sender reads its backlog anew once it has sent a tenth of it. So a backlog of any length takes work in proportion to
	// that length, and new changes soon join their groups.
	readsPerBacklog = 10
)

var retries = wait.Backoff{Duration: time.Second, Factor: 2, Cap: time.Minute, Jitter: 0.2, Steps: math.MaxInt}

var errNoAnswer = fmt.Errorf("no answer within %s", sendTimeout)

type receiver interface {
	Check(context.Context) error
	Send(context.Context, notify.Message) error
	Repeat(ctx context.Context, firing []notify.Change) error
}

// A sender delivers one channel's changes about all shoots, one message at a time. Channels share nothing but the store.
type sender struct {
	config   v1alpha1.Notification
	receiver receiver
	store    *store
	log      logr.Logger
	woken    chan struct{}
	grouper  notify.Grouper
	// complete, if set, says whether the store has the ledgers of all shoots.
	complete wait.ConditionWithContextFunc
	// nextRepeat is when Alertmanager is next sent what still fires.
	nextRepeat time.Time

	// notBefore is the end of the back-off.
	notBefore  time.Time
	backoff    wait.Backoff
	rejections int
	// unsent is the message that failed last. It is sent again unchanged, so that receivers can recognise a duplicate by its ID.
	unsent   *notify.Delivery
	deferred deferrals

	periodEnd time.Time
	sent      int32
	// overflowing is true from reaching the rate limit until the changes that waited for it are sent.
	overflowing bool
}

func newSender(config v1alpha1.Notification, receiver receiver, store *store, log logr.Logger) *sender {
	initMetrics(config.Name)
	store.channels = append(store.channels, config.Name)
	return &sender{
		grouper: notify.Grouper{Wait: ptr.Deref(config.GroupWait, metav1.Duration{}).Duration},
		config:  config, receiver: receiver, store: store,
		log: log.WithValues("channel", config.Name), woken: make(chan struct{}, 1), backoff: retries, deferred: deferrals{},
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

	if s.config.IsPager() && s.complete != nil {
		// Until then, an alert that is open would look as if it were not. One ledger that cannot be read must not hold all pages.
		_ = wait.PollUntilContextTimeout(ctx, ledgersPoll, ledgersTimeout, true, s.complete)
	}

	for ctx.Err() == nil {
		var due <-chan time.Time
		repeat := s.repeatIfDue(ctx)
		if delay := s.delay(); delay > 0 {
			s.log.V(1).Info("Waiting for the rate limit or the next attempt", "delay", delay)
			due = time.After(delay)
		} else if tried, heldUntil := s.sendDue(ctx, graceful); tried {
			continue
		} else if !heldUntil.IsZero() {
			s.log.V(1).Info("Waiting for more shoots with the same cause", "until", heldUntil)
			due = time.After(time.Until(heldUntil))
		}
		select {
		case <-ctx.Done():
		case <-s.woken:
		case <-due:
		case <-repeat:
		}
	}
	return nil
}

// repeatIfDue sends Alertmanager what still fires, since that forgets its alerts when it restarts. It returns the timer for the
// next time, or nil for other channels.
func (s *sender) repeatIfDue(ctx context.Context) <-chan time.Time {
	if s.config.Type != v1alpha1.ChannelAlertmanager {
		return nil
	}
	if !time.Now().Before(s.nextRepeat) {
		sendCtx, cancel := context.WithTimeoutCause(ctx, sendTimeout, errNoAnswer)
		defer cancel()
		if err := s.receiver.Repeat(sendCtx, s.store.firing(s.config)); err != nil && ctx.Err() == nil {
			s.count(outcomeFailed, 1)
			s.log.Error(err, "Could not repeat the alerts")
		}
		s.nextRepeat = time.Now().Add(channel.RepeatPeriod)
	}
	return time.After(time.Until(s.nextRepeat))
}

// delay returns how long the rate limit or the back-off makes the next message wait.
func (s *sender) delay() time.Duration {
	if s.config.RateLimit != nil && s.sent >= *s.config.RateLimit.Messages && time.Now().Before(s.periodEnd) {
		s.overflowing = true
		return time.Until(s.periodEnd)
	}
	return time.Until(s.notBefore)
}

// sendDue reads the backlog, and repeats the last message if that has failed. Otherwise it sends the first messages that are
// due or, once the rate limit has been reached, summaries. If none is due, it returns until when changes are held, or zero.
// It begins no delivery after ctx has ended, and gives none up before graceful has.
func (s *sender) sendDue(ctx, graceful context.Context) (tried bool, heldUntil time.Time) {
	changes, affected := s.store.pending(s.config.Name)
	changes, deferredUntil := s.deferred.without(changes, time.Now())
	due, heldUntil := s.grouper.Due(changes, affected, time.Now())
	if len(due) == 0 {
		s.overflowing = false
		return false, sooner(heldUntil, deferredUntil)
	}
	if s.unsent != nil && allPending(s.unsent.Changes, changes) {
		s.deliver(graceful, *s.unsent)
		return true, time.Time{}
	}
	next, share := slices.Values(due), len(changes)/readsPerBacklog
	if s.rejections = 0; s.overflowing && len(due) > 1 {
		next = notify.Summaries(due)
	}
	for delivery := range next {
		if share -= len(delivery.Changes); !s.deliver(graceful, delivery) || share <= 0 || s.delay() > 0 || ctx.Err() != nil {
			break
		}
	}
	return true, time.Time{}
}

// allPending is false if any of the changes has been dropped meanwhile, or its shoot has gone.
func allPending(changes, pending []notify.Change) bool {
	id := func(c notify.Change, _ int) string { return c.ID }
	return lo.Every(lo.Map(pending, id), lo.Map(changes, id))
}

// deliver reports whether the receiver has taken the message.
func (s *sender) deliver(ctx context.Context, d notify.Delivery) bool {
	if s.config.Type == v1alpha1.ChannelPagerDuty && s.store.othersHoldOpen(s.config.Name, d.Changes[0]) {
		s.record(ctx, d.Changes, true, nil)
		return true
	}
	sendCtx, cancel := context.WithTimeoutCause(ctx, sendTimeout, errNoAnswer)
	defer cancel()
	err := s.receiver.Send(sendCtx, d.Message)
	if ctx.Err() != nil {
		return false
	}
	failure, known := errors.AsType[*channel.Error](err)
	if !known {
		failure = &channel.Error{}
	}
	if failure.OfOneShoot {
		s.setAside(ctx, d, failure)
		return false
	}
	if failure.Refused > 0 {
		s.count(outcomeRefused, failure.Refused)
		s.log.Error(err, "Some recipients did not get a notification", "id", d.Message.ID)
	}
	outcome := outcomeDelivered
	if err == nil || failure.Refused > 0 {
		s.succeeded(d)
		s.log.Info("Delivered a notification", "id", d.Message.ID, "title", d.Message.Title())
	} else {
		outcome = s.failed(d, failure)
		s.log.Error(err, "Could not deliver a notification", "id", d.Message.ID, "outcome", outcome, "nextAttempt", s.notBefore)
	}
	s.record(ctx, d.Changes, outcome != outcomeFailed, err)
	return outcome == outcomeDelivered
}

func (s *sender) count(outcome string, n int) {
	deliveries.WithLabelValues(s.config.Name, outcome).Add(float64(n))
}

func (s *sender) succeeded(d notify.Delivery) {
	s.count(outcomeDelivered, 1)
	s.count(outcomeSummarized, d.Message.Summarized)
	s.unsent, s.backoff, s.overflowing = nil, retries, d.Partial
	s.grouper.Sent(d.Changes, time.Now())
	if s.config.RateLimit == nil {
		return
	}
	if now := time.Now(); !now.Before(s.periodEnd) {
		s.periodEnd, s.sent = now.Add(s.config.RateLimit.Period.Duration), 0
	}
	s.sent++
}

func (s *sender) failed(d notify.Delivery, failure *channel.Error) (outcome string) {
	s.unsent, s.notBefore = &d, time.Now().Add(max(s.backoff.Step(), failure.RetryAfter))
	if failure.Rejected {
		s.rejections++
	}
	if s.rejections < maxRejections {
		s.count(outcomeFailed, 1)
		return outcomeFailed
	}
	s.unsent, s.backoff = nil, retries
	s.count(outcomeDropped, len(d.Changes))
	return outcomeDropped
}

func (s *sender) record(ctx context.Context, changes []notify.Change, settled bool, err error) {
	namespaces := sets.New[string]()
	for _, change := range changes {
		namespaces.Insert(change.Shoot.ControlPlaneNamespace)
		s.store.edit(change.Shoot.ControlPlaneNamespace, func(ledger *notify.Ledger) {
			ledger.RecordResult(s.config.Name, err)
			if settled {
				ledger.Settle(s.config.Name, change.ID)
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
