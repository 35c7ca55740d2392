package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const (
	// sortingWait is how long the first seed's rows wait for those of the others, to be sorted with them.
	sortingWait = 2 * time.Second
	// slowSeedWait is how long status waits before it names the seeds that have not answered.
	slowSeedWait = 3 * time.Second
)

// seedAnswer is what one seed has said.
type seedAnswer struct {
	context string
	shoots  []v1alpha1.ShootHealth
	// stale is a warning about the operator's heartbeat, or empty.
	stale string
	err   error
}

// runOnSeeds reads the seeds at the same time. A table of shoots does not wait for a slow seed, whose rows follow later.
// --by-cause and -o print one result, so they wait until every seed has answered or timed out.
func (c *statusCommand) runOnSeeds(cmd *cobra.Command) error {
	contextNames, err := c.main.matchingContexts()
	if err != nil {
		return err
	}
	answers := make(chan seedAnswer, len(contextNames))
	for _, name := range contextNames {
		go func() { answers <- c.ask(cmd.Context(), name) }()
	}
	var (
		found    = &listing{layout: view.ManySeeds}
		seen     = map[types.UID]map[string]string{}
		waiting  = sets.New(contextNames...)
		noteDue  = time.After(slowSeedWait)
		printDue <-chan time.Time
		failed   error
	)
	for waiting.Len() > 0 {
		select {
		case answer := <-answers:
			waiting.Delete(answer.context)
			if answer.err != nil {
				found.unreachable, failed = append(found.unreachable, view.Unreachable{Seed: answer.context, Error: answer.err.Error()}), errReported
				slices.SortFunc(found.unreachable, func(a, b view.Unreachable) int { return strings.Compare(a.Seed, b.Seed) })
				complain(cmd, fmt.Errorf("seed %s: %w", answer.context, answer.err))
			} else if answer.stale != "" {
				note(cmd, "Seed %s: %s", answer.context, answer.stale)
			}
			for _, shoot := range answer.shoots {
				if annotations, again := seen[shoot.UID]; again {
					// A kubeconfig often has several contexts for one cluster. List the shoot once, under the context whose name
					// sorts first.
					annotations[view.AnnotationSeed] = min(annotations[view.AnnotationSeed], answer.context)
				} else if c.namespace == "" || standsFor(c.namespace, shoot.Namespace) {
					seen[shoot.UID], found.shoots = shoot.Annotations, append(found.shoots, shoot)
				}
			}
			if printDue == nil && c.output == "" && !c.byCause {
				printDue = time.After(sortingWait)
			}
		case <-noteDue:
			note(cmd, "Still waiting for %s. --request-timeout limits the wait for each answer.", text.Enumerate(sets.List(waiting), ", "))
		case <-printDue:
			found.now, printDue = time.Now(), nil
			if err := c.printRows(found); err != nil {
				return err
			}
		}
	}
	found.now = time.Now()
	if err := c.print(cmd, found); err != nil {
		return err
	}
	return failed
}

func (c *statusCommand) ask(ctx context.Context, contextName string) seedAnswer {
	live, err := c.connect(kubeconfig{path: c.main.path, contexts: contexts{contextName}})
	if err != nil {
		return seedAnswer{context: contextName, err: err}
	}
	all, err := listHealths(ctx, live, "")
	if err != nil {
		return seedAnswer{context: contextName, err: live.advise(err)}
	}
	for i := range all.Items {
		metav1.SetMetaDataAnnotation(&all.Items[i].ObjectMeta, view.AnnotationSeed, contextName)
	}
	return seedAnswer{context: contextName, shoots: all.Items, stale: staleOperator(ctx, live.view())}
}
