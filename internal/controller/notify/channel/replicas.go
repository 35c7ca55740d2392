package channel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/samber/lo"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

const (
	// alertsPerRequest is as in Prometheus, and keeps a request under the megabyte that proxies allow by default.
	alertsPerRequest = 64
	// replicaTimeout bounds a request. One that hangs thus ends before its message's time does, and the error names the replica.
	replicaTimeout = 10 * time.Second
)

var (
	// A 400 may also come from a proxy, or from a TLS port that was spoken to without TLS.
	alertmanagerBlamesMessage = regexp.MustCompile(`invalid (label set|annotations)|start time|label pair`)
	errReplicaTimeout         = fmt.Errorf("no answer within %s", replicaTimeout)
)

// A replica is one Alertmanager. Replicas share silences but not alerts, so each must be told. Each has its own backlog and
// one request at a time: a slow one delays no other, and never gets an alert's start after its end.
type replica struct {
	address string
	// turn is held while a request is under way.
	turn chan struct{}

	mutex   sync.Mutex
	to      *endpoint
	secret  credentials
	backlog alerts
	failing bool
}

// findReplicas makes the replicas those of the Secret. One that stays keeps its backlog.
func (a *alertmanager) findReplicas(secret credentials) error {
	authorization, err := secret.bearerOrBasic()
	if err != nil {
		return err
	}
	var replicas []*replica
	for _, address := range lo.Uniq(secret.addresses()) {
		to, err := newEndpoint(secret, address, alertmanagerBlamesMessage)
		if err != nil {
			return err
		}
		to.endIn("/api/v2/alerts")
		to.authorization = authorization
		r, known := lo.Find(a.replicas, func(r *replica) bool { return r.address == address })
		if !known {
			r = &replica{address: address, turn: make(chan struct{}, 1), backlog: alerts{}}
		}
		r.mutex.Lock()
		r.to, r.secret = to, secret
		r.mutex.Unlock()
		replicas = append(replicas, r)
	}
	if len(replicas) == 0 {
		return fmt.Errorf("key %q is missing or empty", keyURL)
	}
	a.replicas = replicas
	return nil
}

// post returns as soon as one replica has the alerts. The requests to the others go on.
func (a *alertmanager) post(ctx context.Context, news alerts) error {
	results := make(chan error, len(a.replicas))
	for _, r := range a.replicas {
		r.mutex.Lock()
		maps.Copy(r.backlog, news)
		r.mutex.Unlock()
		go func() { results <- r.catchUp(context.WithoutCancel(ctx)) }()
	}
	var messages []string
	var failures []*Error
	for range a.replicas {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case err := <-results:
			if err == nil {
				return nil
			}
			failure, _ := errors.AsType[*Error](err)
			messages, failures = append(messages, err.Error()), append(failures, lo.CoalesceOrEmpty(failure, &Error{}))
		}
	}
	slices.Sort(messages)
	return &Error{
		message:    strings.Join(messages, "; "),
		RetryAfter: lo.Min(lo.Map(failures, func(e *Error, _ int) time.Duration { return e.RetryAfter })),
		Rejected:   lo.EveryBy(failures, func(e *Error) bool { return e.Rejected }),
	}
}

func (r *replica) isBehind() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return len(r.backlog) > 0
}

// catchUp sends the backlog. What does not arrive stays in it, until the replica would have ended the alert by itself.
func (r *replica) catchUp(ctx context.Context) error {
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-time.After(replicaTimeout):
		return errReplicaTimeout
	}
	r.mutex.Lock()
	r.backlog.dropOlderThan(alertLifetime)
	to, backlog := r.to, slices.Collect(maps.Values(r.backlog))
	r.mutex.Unlock()

	for batch := range slices.Chunk(backlog, alertsPerRequest) {
		requestCtx, cancel := context.WithTimeoutCause(ctx, replicaTimeout, errReplicaTimeout)
		err := to.postJSON(requestCtx, batch)
		cancel()
		r.record(ctx, batch, err)
		if err != nil {
			return fmt.Errorf("%s: %w", to.url.Host, err)
		}
	}
	return nil
}

// record takes a batch off the backlog if the replica has it or will never take it. It logs when a replica begins to fail and
// when it is back, since no message fails while another replica works.
func (r *replica) record(ctx context.Context, batch []*alert, err error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if failure, ok := errors.AsType[*Error](err); err == nil || ok && failure.Rejected {
		for _, alert := range batch {
			if r.backlog[alert.Labels] == alert {
				delete(r.backlog, alert.Labels)
			}
		}
	}
	switch log := logf.FromContext(ctx, "replica", r.to.url.Host); {
	case err != nil && !r.failing:
		log.Error(redacted(err, r.secret), "An Alertmanager does not take alerts")
	case err == nil && r.failing:
		log.Info("An Alertmanager takes alerts again")
	}
	r.failing = err != nil
}
