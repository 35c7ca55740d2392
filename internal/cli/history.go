package cli

import (
	"cmp"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/web"
)

type historyCommand struct {
	reportCommand
	question     query.HistoryQuestion
	since, until string
}

func newHistory() *cobra.Command {
	c := &historyCommand{}
	cmd := &cobra.Command{
		Use:   "history [SHOOT | PROJECT/]...",
		Short: "Show the outages, repairs and changes of a shoot or of seeds",
		Long: `Show outages, repairs and changes as a timeline, oldest first: those of the last
24 hours, or of up to 90 days. For one SHOOT, each outage is shown with all its
causes. Otherwise each is one row, and so is a change that many shoots have had,
unless you give -o wide.`,
		Example: `  # What happened last night?
  shootcare history --context 'seed-*' --since 12h

  # A post-mortem's timeline
  shootcare history demo/web --since 03:00 --until 05:00 -o markdown`,
		RunE: c.run,
	}
	c.addFlags(cmd, "seed")
	c.addSelectionFlags(cmd, &c.question.Filter)
	c.addReportFlags(cmd, formatMarkdown)
	cmd.Flags().StringVar(&c.since, "since", "24h", "since `TIME`: 90m, 7d, 2026-03-02")
	cmd.Flags().StringVar(&c.until, "until", "", "until `TIME` (default now)")
	return cmd
}

func (c *historyCommand) run(cmd *cobra.Command, args []string) (err error) {
	q := c.question
	q.Texts, q.EveryChange = args, c.forOwner || c.output == formatWide || c.output == formatJSON || c.output == formatYAML
	// With --until alone, the 24 hours end then.
	if q.Since, q.Until, err = parseSpan(lo.Ternary(cmd.Flags().Changed("since"), c.since, ""), c.until); err != nil {
		return err
	}
	timeline, notes, err := c.History(cmd.Context(), q)
	tell(cmd, notes)
	unread := complainOfUnread(cmd, timeline.Gaps)
	if err == nil && c.forOwner {
		timeline, err = timeline.ForOwner()
	}
	switch {
	case err != nil:
		return err
	case c.output == formatMarkdown:
		err = view.Markdown(cmd.OutOrStdout(), timeline, c.notesForFile(notes))
	case c.output == formatHTML:
		err = web.WriteTimeline(cmd.OutOrStdout(), timeline, c.notesForFile(notes))
	case !c.output.forPeople():
		err = c.output.encode(cmd.OutOrStdout(), timeline)
	case timeline.Empty() && unread == nil:
		note(cmd, "No outage and no repair is recorded since %s%s.", query.Timestamp(timeline.From), untilWords(timeline))
	default:
		err = c.output.printer(cmd.OutOrStdout()).Timeline(timeline)
	}
	return cmp.Or(err, unread)
}

func untilWords(t query.Timeline) string {
	if t.To.Equal(t.Now) {
		return ""
	}
	return " until " + query.Timestamp(t.To)
}
