package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

type historyCommand struct {
	access
	since  string
	output format
}

func newHistory() *cobra.Command {
	c := &historyCommand{}
	cmd := &cobra.Command{
		Use:   "history [SHOOT]",
		Short: "Show past incidents and repairs, of one shoot or the whole seed",
		Long: `Show incidents and repairs as a timeline, oldest first: those of the last 24
hours, or with --since of up to 90 days. With SHOOT, each incident is shown with
all its causes. Without SHOOT, each is one row.`,
		Example: `  # What happened in this seed last night?
  shootcare history --since 12h

  shootcare history demo/web --since 30d`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addFlags(cmd, "seed")
	c.addAllNamespacesFlag(cmd)
	c.addSavedSeedFlags(cmd)
	cmd.Flags().StringVar(&c.since, "since", "24h", "since `TIME`: 90m, 7d, 2026-03-02")
	c.output.addFlag(cmd)
	return cmd
}

func (c *historyCommand) run(cmd *cobra.Command, args []string) error {
	since, err := parseTimeValue(c.since)
	if err != nil {
		return fmt.Errorf("--since must be a length of time such as 90m or 7d, or a time such as 2026-03-02; %q: %w", c.since, err)
	}
	seed, err := c.openHistories(cmd, args)
	if err != nil {
		return err
	}
	now := seed.now
	timeline := view.Timeline{Span: history.Span{From: since.from(now, backwards).UTC(), To: now}, Entries: []history.Entry{}}
	if !timeline.From.Before(now) {
		return fmt.Errorf("--since must be before %s, and %q is %s", timestamp(now), c.since, timestamp(timeline.From))
	}
	if oldest := history.OldestDay(now); timeline.From.Before(oldest) {
		timeline.From = oldest
		note(cmd, "Only the last %d days are kept.", history.RetentionDays)
	}
	timeline.Unobserved = seed.coverage.Gaps(timeline.Span)
	if err := seed.each(cmd.Context(), func(stored *v1alpha1.ShootHistory) {
		timeline.Entries = append(timeline.Entries, history.Timeline(stored, timeline.Span)...)
		if since, behind := seed.coverage.Unrecorded[stored.Namespace]; behind {
			note(cmd, "Changes of %s since %s may not have been written yet.", view.ShortName(stored.Namespace), timestamp(since))
		}
		if dropped := stored.Status.DroppedBefore; dropped != nil && dropped.After(timeline.From) {
			note(cmd, "The history of %s is full, so entries before %s may be missing.", view.ShortName(stored.Namespace), timestamp(dropped.Time))
		}
	}); err != nil {
		return err
	}
	slices.SortStableFunc(timeline.Entries, func(a, b history.Entry) int {
		return cmp.Or(a.Start().Compare(b.Start()), strings.Compare(a.Namespace, b.Namespace))
	})

	switch printer := newPrinter(cmd); {
	case c.output != "":
		return c.output.print(cmd.OutOrStdout(), timeline)
	case len(timeline.Entries)+len(timeline.Unobserved) == 0:
		note(cmd, "No incident and no repair is recorded since %s.", timestamp(timeline.From))
		return nil
	case seed.namespace != "":
		return printer.ShootTimeline(seed.namespace, timeline)
	default:
		return printer.SeedTimeline(timeline)
	}
}
