package shootcache

import (
	"errors"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var errStale = errors.New("no answer in time")

// reading is the last result of one recurring read, and the outcome of the last attempt.
type reading[T any] struct {
	// key identifies what is read. When the key changes, the stored result is discarded.
	key   string
	value T
	// at is when the last successful request began, and tried when the last request began.
	at, tried time.Time
	err       error
}

// note stores the outcome of a request, unless a later one has been stored.
func (r *reading[T]) note(key string, began time.Time, outcome snapshot.Part[T]) {
	if began.Before(r.tried) {
		return
	}
	if key != r.key || snapshot.IsLimit(outcome.Err) {
		*r = reading[T]{key: key}
	}
	r.tried, r.err = began, outcome.Err
	if outcome.Err == nil {
		r.value, r.at = outcome.Value, began
	}
}

// store does what note does, and reports whether the outcome could change a verdict.
func (r *reading[T]) store(key string, began time.Time, outcome snapshot.Part[T], same func(a, b T) bool) bool {
	news := outcome.Err != nil || r.err != nil || !r.answered(key) || !same(r.value, outcome.Value)
	r.note(key, began, outcome)
	return news
}

// view returns the last answer, or why it cannot be used: there is none yet, the polls have failed for too long, or
// they have stopped returning.
func (r *reading[T]) view(key string, period time.Duration) snapshot.Part[T] {
	switch age := time.Since(r.at); {
	case key != r.key || r.tried.IsZero():
		return snapshot.Part[T]{Err: snapshot.ErrPending}
	case r.err != nil && age > observe.StalePeriods*period:
		return snapshot.Part[T]{Err: r.err}
	case age > observe.StalePeriods*period+2*listTimeout:
		return snapshot.Part[T]{Err: errStale}
	}
	return snapshot.Part[T]{Value: r.value}
}

// answered reports whether the read has ever succeeded.
func (r *reading[T]) answered(key string) bool {
	return key == r.key && !r.at.IsZero()
}
