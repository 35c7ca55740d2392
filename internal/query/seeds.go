package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// sortingWait is how long the first seed's shoots wait for those of the others, to be sorted with them.
	sortingWait = 2 * time.Second
	// slowSeedWait is how long Status waits before it names the seeds that have not answered.
	slowSeedWait = 3 * time.Second
)

// Progress lets a caller show something while Status waits for the slowest of many seeds. Either function may be nil.
type Progress struct {
	// Slow is called once, with the contexts that have not answered after slowSeedWait.
	Slow func(contexts []string)
	// Part is given what has come so far, which is then left out of later parts and of the answer. An error ends Status.
	Part func(*Listing, Notes) error
}

// seedAnswer is what one seed has said.
type seedAnswer struct {
	context string
	shoots  []*Shoot
	named   patterns
	beat    heartbeat
	err     error
}

// listSeeds reads the seeds at the same time, until each has answered or timed out.
func (s Source) listSeeds(ctx context.Context, filter Filter, progress Progress, notes *Notes) (*Listing, error) {
	contexts, err := s.Main.matchingContexts()
	if err != nil {
		return nil, err
	}
	answers := make(chan seedAnswer, len(contexts))
	for _, name := range contexts {
		go func() { answers <- s.ask(ctx, name, filter) }()
	}
	var (
		l, seen          = newListing(ManySeeds, filter), map[types.UID]*Shoot{}
		waiting, allRead = sets.New(contexts...), true
		slowDue, partDue <-chan time.Time
	)
	if progress.Slow != nil {
		slowDue = time.After(slowSeedWait)
	}
	for waiting.Len() > 0 {
		select {
		case answer := <-answers:
			waiting, allRead = waiting.Delete(answer.context), allRead && answer.err == nil
			l.merge(answer, seen, notes)
			if partDue == nil && progress.Part != nil {
				partDue = time.After(sortingWait)
			}
		case <-slowDue:
			progress.Slow(sets.List(waiting))
		case <-partDue:
			part := *l
			sortWorstFirst(part.Shoots, ManySeeds)
			if err := progress.Part(&part, *notes); err != nil {
				return nil, err
			}
			l.Shoots, l.Gaps, *notes, partDue = []*Shoot{}, Gaps{}, nil, nil
		}
		l.Now = time.Now()
	}
	if s.Namespace != "" && l.read == 0 && allRead {
		return nil, fmt.Errorf("there is no ShootHealth for %q in these seeds", s.Namespace)
	}
	return l, nil
}

// merge takes in one seed's answer. seen has the shoots of the earlier answers.
func (l *Listing) merge(answer seedAnswer, seen map[types.UID]*Shoot, notes *Notes) {
	if answer.err != nil {
		l.Unreachable = withProblem(l.Unreachable, answer.context, answer.err.Error())
	} else if warning := answer.beat.warning(); warning != "" {
		notes.Addf("Seed %s: %s", answer.context, warning)
	}
	l.Unchecked = withProblem(l.Unchecked, answer.context, answer.beat.unchecked)
	l.named.add(answer.named)
	for _, shoot := range answer.shoots {
		// A kubeconfig often has several contexts for one cluster. List the shoot once, under the context whose name sorts first.
		if earlier := seen[shoot.UID]; earlier == nil {
			seen[shoot.UID] = shoot
			l.add(shoot)
		} else if shoot.Seed < earlier.Seed {
			*earlier = *NewShoot(earlier.ShootHealth, shoot.Seed, earlier.Unchecked)
		}
	}
}

func (s Source) ask(ctx context.Context, contextName string, filter Filter) seedAnswer {
	live, err := s.Connect(Kubeconfig{Contexts: []string{contextName}})
	if err != nil {
		return seedAnswer{context: contextName, err: err}
	}
	stored, err := listHealths(ctx, live.present(), "")
	if err != nil {
		return seedAnswer{context: contextName, err: live.Advise(err)}
	}
	if s.Namespace != "" {
		chosen := spelledAs(s.Namespace, stored.namespaces(), shootsIn(ctx, live))
		stored.items = slices.DeleteFunc(stored.items, func(h *v1alpha1.ShootHealth) bool { return !slices.Contains(chosen, h.Namespace) })
	}
	answer := seedAnswer{context: contextName, named: filter.search(stored.namespaces(), shootsIn(ctx, live))}
	if len(stored.items) > 0 {
		answer.beat = readHeartbeat(ctx, live.present())
		answer.shoots = stored.shoots(answer.beat)
	}
	return answer
}
