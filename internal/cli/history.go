package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

type historyCommand struct {
	queryCommand
	since string
}

func newHistory() *cobra.Command {
	c := &historyCommand{}
	cmd := &cobra.Command{
		Use:   "history [SHOOT]",
		Short: "Show the incidents, repairs and changes of a shoot or a seed",
		Long: `Show incidents, repairs and changes as a timeline, oldest first: those of the
last 24 hours, or with --since of up to 90 days. With SHOOT, each incident is
shown with all its causes. Without SHOOT, each is one row, and so is a change
that many shoots have had, unless you give -o wide.`,
		Example: `  # What happened in this seed last night?
  shootcare history --since 12h

  shootcare history demo/web --since 30d`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addFlags(cmd, "seed")
	c.addQueryFlags(cmd)
	cmd.Flags().StringVar(&c.since, "since", "24h", "since `TIME`: 90m, 7d, 2026-03-02")
	return cmd
}

func (c *historyCommand) run(cmd *cobra.Command, args []string) error {
	since, err := parseSince(c.since)
	if err != nil {
		return err
	}
	timeline, notes, err := c.History(cmd.Context(), cmp.Or(args...), since)
	switch tell(cmd, notes); {
	case err != nil:
		return err
	case !c.output.forPeople():
		return c.output.encode(cmd.OutOrStdout(), timeline)
	case len(timeline.Entries)+len(timeline.Changes)+len(timeline.Unobserved) == 0:
		note(cmd, "No incident and no repair is recorded since %s.", query.Timestamp(timeline.From))
		return nil
	case timeline.Namespace != "":
		return view.New(cmd.OutOrStdout()).ShootTimeline(timeline)
	}
	return c.output.printer(cmd.OutOrStdout()).SeedTimeline(timeline)
}
