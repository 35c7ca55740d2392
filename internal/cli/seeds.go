package cli

import (
	"context"
	"fmt"
	"slices"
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
	context  string
	shoots   []v1alpha1.ShootHealth
	patterns patterns
	beat     heartbeat
	err      error
}

// runOnSeeds reads the seeds at the same time. A table of shoots does not wait for a slow seed, whose rows follow later.
// --by-cause and -o print one result, so they wait until every seed has answered or timed out.
func (c *statusCommand) runOnSeeds(cmd *cobra.Command) error {
	contextNames, err := c.main.matchingContexts()
	if err != nil {
		return err
	}
	c.patterns = patterns{}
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
				found.unreachable, failed = withSeed(found.unreachable, answer.context, answer.err.Error()), errReported
				complain(cmd, fmt.Errorf("seed %s: %w", answer.context, answer.err))
			} else if warning := answer.beat.warning(); warning != "" {
				note(cmd, "Seed %s: %s", answer.context, warning)
			}
			found.addUnchecked(answer.context, answer.beat)
			c.patterns.add(answer.patterns)
			for _, shoot := range answer.shoots {
				if annotations, again := seen[shoot.UID]; again {
					// A kubeconfig often has several contexts for one cluster. List the shoot once, under the context whose name
					// sorts first.
					annotations[view.AnnotationSeed] = min(annotations[view.AnnotationSeed], answer.context)
				} else {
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
	if found.now = time.Now(); c.namespace != "" && len(seen) == 0 && failed == nil {
		return fmt.Errorf("there is no ShootHealth for %q in these seeds", c.namespace)
	}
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
	shoots, lookup := all.Items, shootsIn(ctx, live)
	if c.namespace != "" {
		chosen := spelledAs(c.namespace, namespacesOf(shoots), lookup)
		shoots = slices.DeleteFunc(shoots, func(h v1alpha1.ShootHealth) bool { return !slices.Contains(chosen, h.Namespace) })
	}
	for i := range shoots {
		metav1.SetMetaDataAnnotation(&shoots[i].ObjectMeta, view.AnnotationSeed, contextName)
	}
	answer := seedAnswer{context: contextName, shoots: shoots, patterns: findPatterns(c.texts, shoots, lookup)}
	if len(shoots) > 0 {
		answer.beat = readHeartbeat(ctx, live.view())
		answer.beat.qualifyAll(shoots)
	}
	return answer
}
