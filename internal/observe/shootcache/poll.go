package shootcache

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// eagerFor is how long after a node has come up the polls that concern it are repeated every shoot.EagerPeriod.
const eagerFor = 30 * time.Second

// triesPerPause is how often a rare input is tried within its usual pause, while that fails.
const triesPerPause = 5

// poll is the last result of a polled input, in an Inside that holds nothing else.
type poll struct {
	reading[*snapshot.Inside]
	now *trigger
	// due is when a rare input is read next. It outlasts a change of the Wants.
	due time.Time
}

// startReading starts one goroutine for each thing that could be slow, so that none delays another.
func (s *Shoot) startReading(ctx context.Context, wants shoot.Wants) {
	go s.loop(ctx, "healthz", s.healthzNow, func() (time.Duration, error) { return s.pollHealthz(ctx, wants) })
	if wants.Nodes {
		go s.loop(ctx, "nodes", s.nodesNow, func() (time.Duration, error) { return 0, s.followNodes(ctx) })
	}
	for input, poll := range s.polls {
		switch {
		case !input.Wanted(wants), input.Poll.WithHealthz:
		case input.Poll.Rare:
			go s.pollRarely(ctx, input, wants)
		default:
			go s.loop(ctx, input.Name, poll.now, func() (time.Duration, error) { return s.pollInput(ctx, input, wants) })
		}
	}
	watched := map[v1alpha1.TemplateReference]bool{}
	for _, template := range wants.Templates {
		if template.Name = ""; !watched[template] {
			watched[template] = true
			go s.loop(ctx, shoot.RequestKind(template).Kind, nil, func() (time.Duration, error) { return shoot.EagerPeriod, s.watchRequests(ctx, template) })
		}
	}
	s.startChecks(ctx, wants, operatorsInShoot, s.operatorChecksNow)
	s.startChecks(ctx, wants, ownersInShoot, s.ownerChecksNow)
}

// pollInput reads the input once, and returns the pause before the next time.
func (s *Shoot) pollInput(ctx context.Context, input *shoot.Input, wants shoot.Wants) (time.Duration, error) {
	in := s.readInput(ctx, input, wants, !s.hasUnhealthyNodes.Load())
	pause := time.Duration(input.Poll.Periods) * s.cache.Period
	if input.Poll.Sooner != nil {
		pause = cmp.Or(input.Poll.Sooner(in, s.cache.Period), pause)
	}
	return pause, *input.Err(in)
}

// pollRarely keeps a rare input current. Two of its results are never closer together than the input asks for.
func (s *Shoot) pollRarely(ctx context.Context, input *shoot.Input, wants shoot.Wants) {
	poll, every := s.polls[input], time.Duration(input.Poll.Periods)*s.cache.Period
	for {
		s.mutex.Lock()
		poll.due = cmp.Or(poll.due, time.Now().Add(rand.N(every)))
		// A read that has failed is repeated as soon as the API server is back.
		due, back := time.After(time.Until(poll.due)), lo.Ternary(poll.err != nil, poll.now.pulled, nil)
		s.mutex.Unlock()
		select {
		case <-ctx.Done():
			return
		case <-due:
		case <-back:
			_ = poll.now.budget.Wait(ctx)
		}
		pause, err := s.pollInput(ctx, input, wants)
		if ctx.Err() != nil {
			return
		}
		if err != nil && !snapshot.IsLimit(err) {
			pause = every / triesPerPause
		}
		s.mutex.Lock()
		poll.due = time.Now().Add(wait.Jitter(pause, jitter))
		s.mutex.Unlock()
	}
}

// pollHealthz asks /healthz, and then reads the inputs that go with it.
func (s *Shoot) pollHealthz(ctx context.Context, wants shoot.Wants) (time.Duration, error) {
	healthz := s.readHealthz(ctx)
	err := healthz.Err
	if failure := healthz.Value.Failure; failure != "" {
		err = errors.New(failure)
	}
	pause := s.cache.Period
	for _, input := range shoot.Inputs {
		if input.Poll != nil && input.Poll.WithHealthz && input.Wanted(wants) {
			next, failed := s.pollInput(ctx, input, wants)
			pause, err = min(pause, next), cmp.Or(err, failed)
		}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if time.Since(s.nodes.lastNodeChange) < eagerFor {
		return min(shoot.EagerPeriod, pause), err
	}
	return pause, err
}

func (s *Shoot) readHealthz(ctx context.Context) snapshot.Part[snapshot.Healthz] {
	was := s.Answers()
	answer := read(ctx, s, &s.healthz, "", requestTimeout, equal, func(ctx context.Context, c *shootclient.Connection) snapshot.Part[snapshot.Healthz] {
		answer := c.Healthz(ctx)
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			s.link.redial()
		}
		return answer
	})
	if answer.Err == nil && answer.Value.Failure == "" {
		s.mutex.Lock()
		again := !was && !s.answeredAt.IsZero()
		s.answeredAt = time.Now()
		s.mutex.Unlock()
		s.link.needsToken.Store(false)
		if again {
			// The API server is back, so read everything else now instead of after its back-off.
			s.nodesNow.pull()
			s.operatorChecksNow.pull()
			s.ownerChecksNow.pull()
			for _, poll := range s.polls {
				poll.now.pull()
			}
		}
	}
	return answer
}

// readInput reads a polled input, and returns an Inside that holds only that.
func (s *Shoot) readInput(ctx context.Context, input *shoot.Input, wants shoot.Wants, allNodesHealthy bool) *snapshot.Inside {
	same := func(a, b *snapshot.Inside) bool {
		if input == shoot.LeasesInput && len(s.nodes.readySince(a.Leases.Value.ReadAt)) > 0 {
			// Report a change even if the Leases are the same: some nodes became ready after the previous read, so their Leases
			// were not judged.
			return false
		}
		if input.Poll.Same != nil {
			return input.Poll.Same(a, b)
		}
		return equal(a, b)
	}
	in := &snapshot.Inside{}
	outcome := read(ctx, s, &s.polls[input].reading, input.Poll.Question(wants), input.Poll.Timeout, same,
		func(ctx context.Context, c *shootclient.Connection) snapshot.Part[*snapshot.Inside] {
			reader := s.reader(c)
			s.mutex.Lock()
			reader.AllNodesHealthy, reader.Previous = allNodesHealthy, s.polls[input].value
			s.mutex.Unlock()
			input.Read(ctx, reader, wants, in)
			return snapshot.Part[*snapshot.Inside]{Value: in, Err: *input.Err(in)}
		})
	if outcome.Err != nil {
		*input.Err(in) = outcome.Err
	}
	return in
}

// watchRequests triggers the next poll early whenever a remediator's object changes.
func (s *Shoot) watchRequests(ctx context.Context, template v1alpha1.TemplateReference) error {
	const lifetime = 5 * time.Minute
	connection, err := s.Connection(ctx)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lifetime)
	defer cancel()
	kind := shoot.RequestKind(template)
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	watcher, err := connection.Watch(ctx, list, client.InNamespace(template.Namespace))
	if observe.Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		if event.Type != watch.Error {
			s.polls[shoot.Medik8sInput].now.pull()
		}
	}
	return nil
}

// read performs one read in the shoot, and stores the outcome. The shoot's mutex is held while same is called.
func read[T any](ctx context.Context, s *Shoot, into *reading[T], question string, timeout time.Duration, same func(a, b T) bool,
	ask func(context.Context, *shootclient.Connection) snapshot.Part[T],
) snapshot.Part[T] {
	began := time.Now()
	outcome := attempt(ctx, s, timeout, func(ctx context.Context) snapshot.Part[T] {
		connection, err := s.Connection(ctx)
		if err != nil {
			return snapshot.Part[T]{Err: observe.Explain(err)}
		}
		return ask(ctx, connection)
	})
	if ctx.Err() != nil {
		// We cancelled the read ourselves, so do not store it as a failure of the shoot.
		return snapshot.Part[T]{Err: ctx.Err()}
	}
	s.noteOutcome(outcome.Err)
	s.update(func() bool {
		return s.awaitsAccess(into.answered(question), outcome.Err) || into.store(question, began, outcome, same)
	})
	return outcome
}

// attempt runs a read, and turns a panic into an error. Otherwise the read would stay pending, and its last verdict would never
// change.
func attempt[T any](ctx context.Context, s *Shoot, timeout time.Duration, ask func(context.Context) snapshot.Part[T]) (outcome snapshot.Part[T]) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	outcome.Err = s.recoverPanic(func() error {
		outcome = ask(ctx)
		return outcome.Err
	})
	return outcome
}

// update calls change with the mutex held, and triggers the controllers if change returns true.
func (s *Shoot) update(change func() bool) {
	news := func() bool {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		return change()
	}()
	if news {
		s.cache.Changes.Wake(s.namespace)
	}
}

// awaitsAccess reports whether a first request was refused only because the token or the rights have not arrived yet.
// The caller holds the mutex.
func (s *Shoot) awaitsAccess(answeredBefore bool, err error) bool {
	return !answeredBefore && NoAccess(err) && time.Since(s.activeAt) < accessGrace
}

func (s *Shoot) inAccessGrace() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return time.Since(s.activeAt) < accessGrace
}

func equal[T any](a, b T) bool {
	return reflect.DeepEqual(a, b)
}
