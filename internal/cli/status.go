package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// healthPageSize keeps an answer small even if every shoot lists all the findings that it may.
const healthPageSize = 50

type statusCommand struct {
	access
	output                    format
	watch, unhealthy, byCause bool
	reason                    string
	texts                     []string
	patterns                  patterns
	printer                   *view.Printer
}

// listing is the shoots that were read and have not been printed yet.
type listing struct {
	layout      view.Layout
	now         time.Time
	version     string
	shoots      []v1alpha1.ShootHealth
	unreachable []view.Unreachable
	// unchecked are the seeds of which it is not known whether their verdicts are current.
	unchecked []view.Unreachable
	// read counts the shoots taken from this listing so far, before filtering. printed counts the rows printed.
	read, printed int
}

func (l *listing) addUnchecked(seed string, beat heartbeat) {
	if beat.unchecked != "" {
		l.unchecked = withSeed(l.unchecked, seed, beat.unchecked)
	}
}

// withSeed adds a seed and its problem, and keeps the list sorted.
func withSeed(seeds []view.Unreachable, seed, problem string) []view.Unreachable {
	seeds = append(seeds, view.Unreachable{Seed: seed, Error: problem})
	slices.SortFunc(seeds, func(a, b view.Unreachable) int { return strings.Compare(a.Seed, b.Seed) })
	return seeds
}

// shootList and causeList are what status prints with -o.
type (
	shootList struct {
		v1alpha1.ShootHealthList
		Unreachable []view.Unreachable `json:"unreachable,omitempty"`
		Unchecked   []view.Unreachable `json:"unchecked,omitempty"`
	}
	causeList struct {
		Causes      []view.CauseGroup  `json:"causes"`
		Unreachable []view.Unreachable `json:"unreachable,omitempty"`
		Unchecked   []view.Unreachable `json:"unchecked,omitempty"`
	}
)

func newStatus() *cobra.Command {
	c := &statusCommand{}
	cmd := &cobra.Command{
		Use:   "status [TEXT...]",
		Short: "List the shoots of seeds or of a garden, worst first",
		Long: `List shoots, worst first: in a seed those that shoot-care looks after, and in a
garden all that you may see. With TEXT, only those that it names, or whose
PROJECT/NAME or control-plane namespace contains it. Repeat --context, or give
it a pattern, to read many seeds.

A verdict that the operator has not kept current is Unknown. The exit code is 2
if a TEXT or -n matches no shoot, or a seed could not be read.`,
		Example: `  # What needs attention, and how does that change?
  shootcare status --unhealthy --watch

  # What is wrong in all these seeds, and for how many shoots?
  shootcare status --context 'seed-*' --by-cause

  # Who runs out of memory in project demo?
  shootcare status demo/ --reason OutOfMemory`,
		RunE: c.run,
	}
	c.addFlags(cmd, "seed or garden")
	flags := cmd.Flags()
	flags.Lookup("context").Usage = "context `NAME` or pattern; may be repeated"
	flags.BoolVarP(&c.watch, "watch", "w", false, "keep running, and add a row for each change")
	flags.BoolVar(&c.unhealthy, "unhealthy", false, "only shoots that are not Healthy or Hibernated")
	flags.BoolVar(&c.byCause, "by-cause", false, "one row for each cause, the most shoots first")
	flags.StringVar(&c.reason, "reason", "", "only with a cause, finding or hold of this `REASON`")
	c.addAllNamespacesFlag(cmd)
	c.addSavedSeedFlags(cmd)
	c.output.addFlag(cmd)
	return cmd
}

var errWatchNeedsOneSeed = errors.New("--watch follows the shoots of one seed: not a garden, many contexts or --by-cause")

func (c *statusCommand) run(cmd *cobra.Command, args []string) error {
	c.texts, c.printer = args, newPrinter(cmd)
	switch {
	case c.watch && len(c.savedSeed) > 0:
		return errors.New("--watch needs a live seed, not --seed")
	case c.watch && (c.byCause || c.main.contexts.many()):
		return errWatchNeedsOneSeed
	case c.main.contexts.many() && !c.readsSavedSeed():
		return c.runOnSeeds(cmd)
	}
	from, err := c.openHealths(cmd)
	switch {
	case err != nil:
		return err
	case from.isGarden:
		return c.runOnGarden(cmd, from.live)
	}
	return c.runOnSeed(cmd, from)
}

func (c *statusCommand) runOnSeed(cmd *cobra.Command, from clusterView) (err error) {
	ctx := cmd.Context()
	if c.namespace != "" {
		if c.namespace, err = c.findNamespace(ctx, from, healthKind, nil); err != nil {
			return err
		}
	}
	all, err := listHealths(ctx, from, c.namespace)
	if apierrors.IsForbidden(err) && c.namespace == "" && len(c.texts) == 1 && !c.allNamespaces {
		// Rights in the one shoot's namespace are enough, as they are for describe.
		if namespace, notFound := c.findNamespace(ctx, from, healthKind, c.texts); notFound == nil {
			c.namespace = namespace
			all, err = listHealths(ctx, from, namespace)
		}
	}
	switch {
	case err != nil:
		return from.live.advise(err)
	case c.namespace != "" && len(all.Items) == 0:
		return fmt.Errorf("there is no ShootHealth in namespace %s", c.namespace)
	}
	c.patterns = findPatterns(c.texts, all.Items, shootsIn(ctx, from))
	if c.watch {
		if err := c.patterns.unmatched(len(all.Items)); err != nil {
			return err
		}
		return c.follow(cmd, from, all)
	}
	l := &listing{layout: view.OneSeed, now: from.now, version: all.ResourceVersion, shoots: all.Items}
	if len(l.shoots) > 0 {
		beat := noteStaleOperator(cmd, from)
		beat.qualifyAll(l.shoots)
		l.addUnchecked("", beat)
	}
	return c.print(cmd, l)
}

func (c *statusCommand) runOnGarden(cmd *cobra.Command, garden *cluster) error {
	if c.watch {
		return errWatchNeedsOneSeed
	}
	ctx, keys := cmd.Context(), map[string]client.ObjectKey{}
	shoots, err := listShoots(ctx, garden, c.namespace, keys)
	if apierrors.IsForbidden(err) && c.namespace == "" && !c.allNamespaces {
		namespaces := c.ownProjects(ctx, garden)
		if len(namespaces) == 0 {
			return errors.New("you may not list the Shoots of all projects; name yours with -n garden-PROJECT")
		}
		for _, namespace := range namespaces {
			var more []v1alpha1.ShootHealth
			if more, err = listShoots(ctx, garden, namespace, keys); err != nil {
				break
			}
			shoots = append(shoots, more...)
		}
	}
	switch {
	case err != nil:
		return garden.advise(err)
	case c.namespace != "" && len(shoots) == 0:
		return fmt.Errorf("there is no Shoot in namespace %s", c.namespace)
	}
	c.patterns = findPatterns(c.texts, shoots, func(id string) client.ObjectKey { return keys[id] })
	if slices.ContainsFunc(shoots, hasOwnCondition) {
		note(cmd, "A garden cannot show whether the operator runs. If it does not, %s and %s may be out of date.", v1alpha1.NodeRemediationHealthy, v1alpha1.CustomChecksHealthy)
	}
	return c.print(cmd, &listing{layout: view.Garden, now: time.Now(), shoots: shoots})
}

// hasOwnCondition reports whether the Shoot has a condition that only the operator keeps current.
func hasOwnCondition(shoot v1alpha1.ShootHealth) bool {
	return slices.ContainsFunc(shoot.Status.Conditions, func(c gardencorev1beta1.Condition) bool { return v1alpha1.IsOwnType(c.Type) })
}

// ownProjects returns the namespaces to list for a user who may not list all: the context's, and those of the Shoots named.
func (c *statusCommand) ownProjects(ctx context.Context, garden *cluster) []string {
	namespaces := sets.New(garden.namespace)
	for _, text := range c.texts {
		if shoot, err := c.getShoot(ctx, garden, []string{text}); err == nil {
			namespaces.Insert(shoot.Namespace)
		}
	}
	return sets.List(namespaces.Delete(""))
}

// print prints what is left of the listing, in the form that the flags ask for.
func (c *statusCommand) print(cmd *cobra.Command, l *listing) (err error) {
	switch {
	case c.byCause:
		err = c.printCauses(cmd, l)
	case c.output != "":
		list := shootList{Unreachable: l.unreachable, Unchecked: l.unchecked}
		list.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("ShootHealthList"))
		// Without any shoot, items is [] and not null.
		list.ResourceVersion, list.Items = l.version, append([]v1alpha1.ShootHealth{}, c.take(l)...)
		err = c.output.print(cmd.OutOrStdout(), list)
	default:
		err = c.printRows(l)
	}
	switch err = cmp.Or(err, c.patterns.unmatched(l.read)); {
	case err != nil || c.output != "" || l.printed > 0:
	case l.read > 0 && c.byCause && c.reason == "" && len(c.texts) == 0 && len(l.unchecked) == 0:
		note(cmd, "Nothing is wrong with %s.", text.Count(l.read, "shoot"))
	case l.read > 0:
		note(cmd, "No shoot matches, out of %d.", l.read)
	case l.layout == view.Garden:
		note(cmd, "There is no Shoot that you may list.")
	default:
		note(cmd, "No shoot has the extension %s enabled.", v1alpha1.ExtensionType)
	}
	return err
}

// take empties the listing's shoots, and returns those that pass the filters, worst first.
func (c *statusCommand) take(l *listing) []v1alpha1.ShootHealth {
	shoots := slices.DeleteFunc(l.shoots, func(health v1alpha1.ShootHealth) bool { return !c.wanted(health) })
	l.read, l.shoots = l.read+len(l.shoots), nil
	view.SortWorstFirst(shoots)
	return shoots
}

func (c *statusCommand) printRows(l *listing) error {
	shoots, unreachable := c.take(l), l.unreachable
	if len(shoots)+len(unreachable) == 0 {
		return nil
	}
	l.printed, l.unreachable = l.printed+len(shoots)+len(unreachable), nil
	return c.printer.Table(l.layout, shoots, unreachable, l.now)
}

func (c *statusCommand) printCauses(cmd *cobra.Command, l *listing) error {
	groups := view.GroupByCause(l.layout, c.take(l))
	named := slices.DeleteFunc(slices.Clone(groups), func(g view.CauseGroup) bool { return !strings.EqualFold(g.Reason, c.reason) })
	if len(named) > 0 {
		// Show only the cause that --reason names. The other causes would be counted among the filtered shoots only, which
		// misleads.
		groups = named
	}
	if c.output != "" {
		return c.output.print(cmd.OutOrStdout(), causeList{Causes: groups, Unreachable: l.unreachable, Unchecked: l.unchecked})
	}
	if l.printed = len(groups) + len(l.unreachable); l.printed == 0 {
		return nil
	}
	return c.printer.Causes(groups, l.unreachable, l.now)
}

// listHealths returns the ShootHealths in the namespace, or in all.
func listHealths(ctx context.Context, from client.Reader, namespace string) (*v1alpha1.ShootHealthList, error) {
	all := &v1alpha1.ShootHealthList{}
	for next := ""; ; {
		page := &v1alpha1.ShootHealthList{}
		if err := from.List(ctx, page, client.InNamespace(namespace), client.Limit(healthPageSize), client.Continue(next)); err != nil {
			return nil, fmt.Errorf("listing ShootHealths: %w", err)
		}
		for i := range page.Items {
			all.Items = append(all.Items, *presentable(&page.Items[i]))
		}
		if all.ResourceVersion, next = page.ResourceVersion, page.Continue; next == "" {
			return all, nil
		}
	}
}

func presentable(health *v1alpha1.ShootHealth) *v1alpha1.ShootHealth {
	health.SetGroupVersionKind(healthKind)
	health.ManagedFields = nil
	return health
}

func (c *statusCommand) wanted(health v1alpha1.ShootHealth) bool {
	return c.patterns.admit(health.Namespace) &&
		(!c.unhealthy || view.HealthOf(health.Status) < view.Healthy) && (c.reason == "" || hasReason(health.Status, c.reason))
}

func hasReason(status v1alpha1.ShootHealthStatus, reason string) bool {
	is := func(other string) bool { return strings.EqualFold(other, reason) }
	r := status.Remediation
	return slices.ContainsFunc(view.CausesOf(status), func(c v1alpha1.Cause) bool { return is(c.Reason) }) ||
		slices.ContainsFunc(status.Findings, func(f v1alpha1.Finding) bool { return is(f.Reason) }) ||
		slices.ContainsFunc(status.Conditions, func(c gardencorev1beta1.Condition) bool { return is(c.Reason) }) ||
		r != nil && (is(r.Reason) || slices.ContainsFunc(r.Nodes, func(n v1alpha1.NodeStatus) bool { return is(n.Reason) }))
}
