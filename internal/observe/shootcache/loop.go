package shootcache

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	firstRetry = 500 * time.Millisecond
	// jitter keeps the polls of different shoots from running at the same time.
	jitter = 0.1
)

// trigger makes a poll run early. Its budget limits how often a shoot that keeps changing is polled.
type trigger struct {
	pulled chan struct{}
	budget *rate.Limiter
}

func newTrigger() *trigger {
	return &trigger{pulled: make(chan struct{}, 1), budget: rate.NewLimiter(rate.Every(shoot.EagerPeriod), 10)}
}

func (t *trigger) pull() {
	select {
	case t.pulled <- struct{}{}:
	default:
	}
}

// loop repeats a poll after the pause that it returns, or sooner and with back-off if it fails.
func (s *Shoot) loop(ctx context.Context, what string, early *trigger, poll func() (time.Duration, error)) {
	var (
		fresh   = wait.Backoff{Duration: firstRetry, Factor: 2, Cap: s.cache.Period, Steps: math.MaxInt}
		backoff = fresh
		pulled  <-chan struct{}
		lastErr string
		spread  bool
	)
	if early != nil {
		pulled = early.pulled
	}
	for ctx.Err() == nil {
		var pause time.Duration
		began := time.Now()
		err := s.recoverPanic(func() (err error) {
			pause, err = poll()
			return err
		})
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			if lastErr != "" {
				s.log.Info("Reading the shoot again", "what", what)
			}
			backoff, lastErr = fresh, ""
			if !spread && pause >= s.cache.Period {
				// All shoots' polls begin when the operator starts. Shorten one pause at random, since jitter alone would take
				// hours to spread them.
				pause, spread = pause-rand.N(s.cache.Period), true
			}
		case snapshot.IsLimit(err):
			pause = max(pause, s.cache.Period)
		default:
			// The time that an attempt spent waiting for an answer counts towards the pause.
			pause = max(backoff.Step()-time.Since(began), firstRetry)
		}
		if err != nil && observe.Explain(err).Error() != lastErr {
			lastErr = observe.Explain(err).Error()
			s.log.Info("Could not read the shoot, will keep trying", "what", what, "error", err.Error())
		}

		select {
		case <-ctx.Done():
		case <-pulled:
			_ = early.budget.Wait(ctx)
		case <-time.After(wait.Jitter(time.Duration(float64(pause)*(1-jitter/2)), jitter)):
		}
	}
}

var errPanic = errors.New("the extension has a fault of its own; its log has the details")

// recoverPanic keeps a panic over one shoot's data from ending the process, which serves all other shoots too.
func (s *Shoot) recoverPanic(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error(fmt.Errorf("panic: %v", cause), "Panic while reading the shoot", "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	return do()
}
