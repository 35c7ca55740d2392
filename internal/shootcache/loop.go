package shootcache

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

const (
	firstRetry = 500 * time.Millisecond
	// jitter keeps the shoots' polls from falling into step.
	jitter = 0.1
)

// trigger brings a poll forward. A shoot that pulls it without end still gets only so many polls.
type trigger struct {
	pulled chan struct{}
	budget *rate.Limiter
}

func newTrigger() *trigger {
	return &trigger{pulled: make(chan struct{}, 1), budget: rate.NewLimiter(rate.Every(eagerPeriod), 10)}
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
		retry   = firstRetry
		pulled  <-chan struct{}
		lastErr string
		spread  bool
	)
	if early != nil {
		pulled = early.pulled
	}
	for ctx.Err() == nil {
		var pause time.Duration
		err := s.survive(func() (err error) {
			pause, err = poll()
			return err
		})
		var limit *source.LimitError
		switch {
		case ctx.Err() != nil:
			return
		case err == nil:
			if lastErr != "" {
				s.log.Info("Reading the shoot again", "what", what)
			}
			retry, lastErr = firstRetry, ""
			if !spread && pause >= s.cache.Period {
				// All shoots' polls begin when the operator does. Jitter alone would take hours to spread them.
				pause, spread = pause-rand.N(s.cache.Period), true
			}
		case errors.As(err, &limit):
			pause = max(pause, s.cache.Period)
		default:
			pause, retry = retry, min(2*retry, s.cache.Period)
		}
		if err != nil && source.Explain(err).Error() != lastErr {
			lastErr = source.Explain(err).Error()
			s.log.Info("Could not read the shoot, will keep trying", "what", what, "error", err.Error())
		}

		select {
		case <-ctx.Done():
		case <-pulled:
			_ = early.budget.Wait(ctx)
		case <-time.After(deadline.Together(time.Now(), wait.Jitter(time.Duration(float64(pause)*(1-jitter/2)), jitter), s.cache.Period)):
		}
	}
}

var errPanic = errors.New("the extension has a fault of its own; its log has the details")

// survive keeps a panic over one shoot's data from ending the process, and with it the care of all others.
func (s *Shoot) survive(do func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error(fmt.Errorf("panic: %v", cause), "Panic while reading the shoot", "stack", string(debug.Stack()))
			err = errPanic
		}
	}()
	return do()
}
