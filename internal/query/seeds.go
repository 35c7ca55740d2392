package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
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

// seedAnswer is what one of many seeds has said.
type seedAnswer struct {
	seedStatus
	context string
	err     error
}

// listSeeds reads the seeds at the same time, until each has answered or timed out.
func (s Source) listSeeds(ctx context.Context, l *Listing, progress Progress, notes *Notes) error {
	contexts, err := s.Main.matchingContexts()
	if err != nil {
		return err
	}
	answers := make(chan seedAnswer, len(contexts))
	for _, name := range contexts {
		go func() {
			seed, err := s.ask(ctx, name, l.filter)
			answers <- seedAnswer{seed, name, err}
		}()
	}
	waiting, seen, allRead := sets.New(contexts...), map[types.UID]*Shoot{}, true
	var slowDue, partDue <-chan time.Time
	if l.Scope = ManySeeds; progress.Slow != nil {
		slowDue = time.After(slowSeedWait)
	}
	for ; waiting.Len() > 0; l.Now = time.Now() {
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
			slices.SortFunc(l.Shoots, worstFirst)
			if err := progress.Part(new(*l), *notes); err != nil {
				return err
			}
			l.Shoots, l.Gaps, *notes, partDue = []*Shoot{}, Gaps{}, nil, nil
		}
	}
	if s.Namespace != "" && l.read == 0 && allRead {
		return fmt.Errorf("there is no ShootHealth for %q in these seeds", s.Namespace)
	}
	return nil
}

// merge takes in one seed's answer. seen has the shoots of the earlier answers.
func (l *Listing) merge(answer seedAnswer, seen map[types.UID]*Shoot, notes *Notes) {
	if answer.err != nil {
		l.Unreachable = withProblem(l.Unreachable, answer.context, answer.err.Error())
	} else if warning := answer.beat.warning(); warning != "" && len(answer.shoots) > 0 {
		notes.Addf("Seed %s: %s", answer.context, warning)
		l.Unchecked = withProblem(l.Unchecked, answer.context, answer.beat.unchecked)
	}
	for text, namespaces := range answer.named {
		l.named[text] = namespaces.Union(l.named[text])
	}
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

func (s Source) ask(ctx context.Context, contextName string, filter Filter) (seedStatus, error) {
	live, err := s.Connect(Kubeconfig{Contexts: []string{contextName}})
	if err != nil {
		return seedStatus{}, err
	}
	seed, err := readSeedStatus(ctx, live.present(), "")
	if err != nil {
		return seed, live.Advise(err)
	}
	if s.Namespace != "" {
		chosen := spelledAs(s.Namespace, namespacesOf(seed.shoots), shootsIn(ctx, live))
		seed.shoots = slices.DeleteFunc(seed.shoots, func(shoot *Shoot) bool { return !slices.Contains(chosen, shoot.Namespace) })
	}
	seed.named = filter.search(seed.shoots, shootsIn(ctx, live))
	return seed, nil
}
