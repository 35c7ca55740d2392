package story

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

const (
	// patience bounds one step, on an overloaded machine.
	patience     = 2 * time.Minute
	pollInterval = 250 * time.Millisecond
)

// look returns the evidence that something has happened, or what is there instead.
type look func(context.Context) (evidence string, err error)

type step struct {
	title string
	look  look
}

func (s *Stage) awaitEach(ctx context.Context, steps ...step) error {
	for _, step := range steps {
		if err := s.await(ctx, step.title, step.look); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) await(ctx context.Context, title string, look look) error {
	deadline := time.After(patience)
	for {
		evidence, err := look(ctx)
		if err == nil {
			s.say("ok  %s\n             %s", title, evidence)
			return nil
		}
		select {
		case <-time.After(pollInterval):
		case <-deadline:
			return fmt.Errorf("did not see %q within %s: %w", title, patience, err)
		case <-s.Operator.Exited():
			return fmt.Errorf("the operator ended before %q", title)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// shootChanges replays every version of the Shoot in order, so that a state that passes quickly is not missed.
type shootChanges struct {
	watch.Interface
	current gardencorev1beta1.Shoot
}

func (s *Stage) watchShoot(ctx context.Context) (*shootChanges, error) {
	w, err := s.Landscape.Garden.Client.Watch(ctx, &gardencorev1beta1.ShootList{},
		client.InNamespace(landscape.ProjectNamespace), client.MatchingFields{"metadata.name": s.Shoot.Name})
	return &shootChanges{Interface: w}, err
}

// until moves on to the first version in which the condition has that status, and its description all those words.
func (c *shootChanges) until(kind gardencorev1beta1.ConditionType, status gardencorev1beta1.ConditionStatus, words ...string) look {
	return func(context.Context) (string, error) {
		for {
			condition := helper.GetCondition(c.current.Status.Conditions, kind)
			seen := describe(kind, condition)
			if condition != nil && condition.Status == status && containsAll(seen, words) {
				return seen, nil
			}
			select {
			case event := <-c.ResultChan():
				shoot, ok := event.Object.(*gardencorev1beta1.Shoot)
				if !ok {
					return "", errors.New("the watch on the Shoot has ended")
				}
				c.current = *shoot
			case <-time.After(pollInterval):
				return "", fmt.Errorf("want %s with %q, and have %s", status, words, seen)
			}
		}
	}
}

func containsAll(text string, words []string) bool {
	for _, word := range words {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

func describe(kind gardencorev1beta1.ConditionType, c *gardencorev1beta1.Condition) string {
	if c == nil {
		return fmt.Sprintf("%s is absent", kind)
	}
	return fmt.Sprintf("%s=%s (%s): %s", kind, c.Status, c.Reason, c.Message)
}
