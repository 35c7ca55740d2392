package cli

import (
	"cmp"
	"io"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

type statusCommand struct {
	queryCommand
	filter         query.Filter
	watch, byCause bool
}

func newStatus() *cobra.Command {
	c := &statusCommand{}
	cmd := &cobra.Command{
		Use:   "status [TEXT...]",
		Short: "List the shoots of seeds or of a garden, worst first",
		Long: `List shoots, worst first: in a seed those that shoot-care looks after, and in a
garden all that you may see. With TEXT, only those that it names, or whose
PROJECT/NAME or control-plane namespace contains it.

A verdict that the operator has not kept current is Unknown.`,
		Example: `  # What needs attention, and how does that change?
  shootcare status --unhealthy --watch

  # What is wrong in all these seeds, and for how many shoots?
  shootcare status --context 'seed-*' --by-cause

  # Which shoots are one failure away?
  shootcare status --at-risk

  # Who runs out of memory in project demo?
  shootcare status demo/ --reason OutOfMemory`,
		RunE: c.run,
	}
	c.addFlags(cmd, "seed or garden")
	c.addSelectionFlags(cmd, &c.filter)
	flags := cmd.Flags()
	flags.BoolVarP(&c.watch, "watch", "w", false, "keep running, and add a row for each change")
	flags.BoolVar(&c.filter.Unhealthy, "unhealthy", false, "only shoots that are not Healthy or Hibernated")
	flags.BoolVar(&c.filter.AtRisk, "at-risk", false, "only shoots with risks, or with unchecked ones")
	flags.BoolVar(&c.byCause, "by-cause", false, "one row for each cause, the most shoots first")
	flags.StringVar(&c.filter.Reason, "reason", "", "only with this `REASON` of a fault, risk or hold")
	c.addQueryFlags(cmd)
	return cmd
}

func (c *statusCommand) run(cmd *cobra.Command, args []string) error {
	c.filter.Texts = args
	printer := c.output.printer(cmd.OutOrStdout())
	printer.RisksFirst = c.filter.AtRisk
	if c.watch {
		return c.follow(cmd, printer)
	}
	var unread error
	show := func(l *query.Listing, notes query.Notes) error {
		tell(cmd, notes)
		unread = cmp.Or(complainOfUnread(cmd, l.Gaps), unread)
		return c.print(cmd.OutOrStdout(), printer, l)
	}
	// A table of shoots does not wait for a slow seed, whose rows follow later.
	listing, notes, err := c.Status(cmd.Context(), c.filter, lo.Ternary(c.output.forPeople() && !c.byCause, show, nil))
	if listing == nil {
		tell(cmd, notes)
		return err
	}
	if err = cmp.Or(show(listing, notes), err); err == nil && c.output.forPeople() && !printer.HasRows() {
		note(cmd, "%s", listing.WhyEmpty(c.byCause))
	}
	return cmp.Or(err, unread)
}

func (c *statusCommand) print(out io.Writer, printer *view.Printer, l *query.Listing) error {
	switch {
	case c.byCause && c.output.forPeople():
		return printer.Causes(l.ByCause(), l.Now)
	case c.byCause:
		return c.output.encode(out, l.ByCause())
	case c.output.forPeople():
		return printer.Shoots(l)
	}
	return c.output.encode(out, l)
}

// follow prints the changes until it is interrupted, or its output is closed.
func (c *statusCommand) follow(cmd *cobra.Command, printer *view.Printer) (failed error) {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	err := c.Watch(ctx, c.filter, c.byCause, func(change query.Change) {
		tell(cmd, change.Notes)
		if failed = cmp.Or(failed, c.printChange(cmd.OutOrStdout(), printer, change)); failed != nil {
			stop()
		}
	})
	return cmp.Or(failed, err)
}

func (c *statusCommand) printChange(out io.Writer, printer *view.Printer, change query.Change) error {
	switch {
	case c.byCause && change.Causes == nil:
		return nil
	case c.output.forPeople():
		return printer.Change(change, time.Now())
	case c.byCause:
		return c.output.encodeNext(out, change.Causes)
	}
	if len(change.Unreachable) > 0 {
		if err := c.output.encodeNext(out, query.Gaps{Unreachable: change.Unreachable}); err != nil {
			return err
		}
	}
	for _, shoot := range change.Shoots {
		if err := c.output.encodeNext(out, shoot); err != nil {
			return err
		}
	}
	return nil
}
