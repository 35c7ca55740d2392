package httpfault

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
)

// Rule says what happens to matching requests. Its effects come in the order of the fields, and several rules apply in
// the order in which they were added.
type Rule struct {
	Match Match
	// Times limits how many requests the rule takes; 0 is no limit.
	Times int

	// Before runs while the request waits in the proxy.
	Before func(Request)
	// Hold keeps the request until Release. Without a Release, the server seems to hang. A request whose caller gives up
	// meanwhile never reaches the server.
	Hold bool
	// Drop resets the request without passing it on.
	Drop bool
	// Status answers in the server's place. With 429 and RetryAfter, in seconds, that is throttling.
	Status, RetryAfter int

	// After runs once the server has answered, and before the caller hears of it.
	After func(Request)
	// DropAnswer resets the request once the server has carried it out.
	DropAnswer bool
}

// Fault is a rule in force.
type Fault struct {
	proxy    *Proxy
	rule     Rule
	silences Match
	released chan struct{}
	hits     atomic.Int32
}

// Add puts a rule in force for the requests that arrive from now on.
func (p *Proxy) Add(rule Rule) *Fault { return p.add(&Fault{rule: rule}) }

func (p *Proxy) add(f *Fault) *Fault {
	f.proxy, f.released = p, make(chan struct{})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.faults = append(p.faults, f)
	return f
}

// Hits counts the requests that the rule has taken, held ones included.
func (f *Fault) Hits() int { return int(f.hits.Load()) }

// Release ends the fault, and lets go of what it holds. It may be called again.
func (f *Fault) Release() {
	p := f.proxy
	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.faults, f); i >= 0 {
		p.faults = slices.Delete(p.faults, i, i+1)
		close(f.released)
	}
}

func (f *Fault) takes(request Request) bool {
	if f.silences != nil || !f.rule.Match(request) {
		return false
	}
	if f.rule.Times > 0 && f.Hits() == f.rule.Times {
		return false
	}
	f.hits.Add(1)
	return true
}

func (f *Fault) before(ctx context.Context, request Request) {
	if f.rule.Before != nil {
		f.rule.Before(request)
	}
	if f.rule.Hold {
		select {
		case <-f.released:
		case <-ctx.Done():
			abort()
		}
	}
	if f.rule.Drop {
		abort()
	}
}

func after(faults []*Fault, request Request) error {
	for _, f := range faults {
		if f.rule.After != nil {
			f.rule.After(request)
		}
		if f.rule.DropAnswer {
			return errors.New("the answer is dropped")
		}
	}
	return nil
}
