package shootcache

import (
	"errors"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

// stalePolls is how many polls an answer outlives, so that one lost request changes no verdict.
const stalePolls = 3

var errStale = errors.New("no answer in time")

// reading is the last answer to one question, and how the last attempt went.
type reading[T any] struct {
	// key is the question. An answer to another question is no answer.
	key   string
	value T
	// at is when the request that brought the value began, and tried when the last one did.
	at, tried time.Time
	err       error
}

// note stores the outcome of a request, unless a later one has been stored.
func (r *reading[T]) note(key string, began time.Time, outcome snapshot.Part[T]) {
	if began.Before(r.tried) {
		return
	}
	var limit *source.LimitError
	if key != r.key || errors.As(outcome.Err, &limit) {
		*r = reading[T]{key: key}
	}
	r.tried, r.err = began, outcome.Err
	if outcome.Err == nil {
		r.value, r.at = outcome.Value, began
	}
}

func (r *reading[T]) view(key string, period time.Duration) snapshot.Part[T] {
	switch age := time.Since(r.at); {
	case key != r.key || r.tried.IsZero():
		return snapshot.Part[T]{Err: snapshot.ErrPending}
	case r.err != nil && age > stalePolls*period:
		return snapshot.Part[T]{Err: r.err}
	case age > stalePolls*period+2*listTimeout:
		return snapshot.Part[T]{Err: errStale}
	}
	return snapshot.Part[T]{Value: r.value}
}

// answered reports whether the question has ever had an answer.
func (r *reading[T]) answered(key string) bool {
	return key == r.key && !r.at.IsZero()
}
