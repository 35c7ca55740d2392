package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/samber/lo"
	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/web"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

type availabilityCommand struct {
	reportCommand
	question query.AvailabilityQuestion
	month    string
}

func newAvailability() *cobra.Command {
	c := &availabilityCommand{}
	cmd := &cobra.Command{
		Use:   "availability [SHOOT | PROJECT/]...",
		Short: "Show the shoots' share of good time in a month",
		Long: `Show the API servers' share of good time in a month, and how much of it was
observed, the worst shoot first. One SHOOT, or -o wide, shows each condition.

With --slo the exit code is 1 if a shoot has missed it, or else 3 if one is
undecided.`,
		Example: `  shootcare availability demo/web

  # Who missed 99.9% in February?
  shootcare availability --context 'seed-*' --month 2026-02 --slo 99.9

  shootcare availability demo/ --month 2026-02 -o csv > february.csv`,
		RunE: c.run,
	}
	c.addFlags(cmd, "seed")
	c.addSelectionFlags(cmd, &c.question.Filter)
	c.addReportFlags(cmd, formatCSV)
	cmd.Flags().StringVar(&c.month, "month", "", "the `MONTH` in UTC, as 2026-02 (default this one)")
	cmd.Flags().Var(parsedFlag{kind: "string", set: func(typed string) (err error) {
		c.question.Objective, err = history.ParseObjective(typed)
		return err
	}}, "slo", "the API server's objective in `PERCENT`, as 99.9")
	return cmd
}

func (c *availabilityCommand) run(cmd *cobra.Command, args []string) error {
	chosen, err := parseTimeValue(cmp.Or(c.month, "0s ago"))
	if err == nil && chosen.form == asLength {
		err = errLengthIsNoPoint
	}
	if err != nil {
		return fmt.Errorf("--month must be a year and a month such as 2026-02, or a time in that month; %q: %w", c.month, err)
	}
	c.question.Texts, c.question.Month = args, chosen.when(backwards)
	month, notes, err := c.Availability(cmd.Context(), c.question)
	tell(cmd, notes)
	unread := complainOfUnread(cmd, month.Gaps)
	if err == nil && c.forOwner {
		month, err = month.ForOwner()
	}
	switch {
	case err != nil:
	case c.output.forPeople():
		err = c.output.printer(cmd.OutOrStdout()).Availability(month)
	case c.output == formatHTML:
		err = web.WriteAvailability(cmd.OutOrStdout(), month, c.notesForFile(notes))
	case c.output == formatCSV:
		err = writeCSV(cmd.OutOrStdout(), month)
	default:
		err = c.output.encode(cmd.OutOrStdout(), month)
	}
	// A miss is certain, whatever an unread seed holds.
	count := lo.FromPtr(month.Objective)
	return cmp.Or(err, lo.Ternary(count.Missed > 0, ErrUnhealthy, nil), unread, lo.Ternary(count.Undecided > 0, ErrUndecided, nil))
}

func writeCSV(out io.Writer, month query.Availability) error {
	header := []string{
		"month", "namespace", "condition", "availability", "incidents", "meanSecondsToRecovery",
		"goodSeconds", "downSeconds", "ownerSeconds", "hibernatedSeconds", "unobservedSeconds", "plannedSeconds",
		"observed", "seed", "verdict", "budgetSeconds", "budgetLeftSeconds",
	}
	optional := func(number *float64) string {
		if number == nil {
			return ""
		}
		return strconv.FormatFloat(*number, 'f', -1, 64)
	}
	integer := func(number int64) string { return strconv.FormatInt(number, 10) }
	// The writer keeps its first error.
	file, name := csv.NewWriter(out), month.From.Format(query.MonthLayout)
	_ = file.Write(header)
	for _, seed := range month.Unreachable {
		record := make([]string, len(header))
		record[0], record[slices.Index(header, "seed")], record[slices.Index(header, "verdict")] = name, textCell(seed.Seed), "unread"
		_ = file.Write(record)
	}
	for _, item := range month.Items {
		budget := make([]string, 3)
		if item.Budget != nil {
			budget = []string{string(item.Verdict), integer(item.Seconds), integer(item.LeftSeconds)}
		}
		_ = file.Write(append([]string{
			name, textCell(item.Namespace), textCell(string(item.Condition)),
			optional(item.Availability), integer(item.Incidents), optional(item.MeanSecondsToRecovery),
			integer(item.GoodSeconds), integer(item.DownSeconds), integer(item.OwnerSeconds),
			integer(item.HibernatedSeconds), integer(item.UnobservedSeconds), integer(item.PlannedSeconds),
			optional(&item.Observed), textCell(item.Seed),
		}, budget...))
	}
	file.Flush()
	return file.Error()
}

// textCell keeps a spreadsheet from reading the text as a formula or a number, also one that splits cells at semicolons.
func textCell(cell string) string {
	cell = text.Line(strings.ReplaceAll(cell, ";", " "), maxMessageBytes)
	if cell != "" && strings.IndexFunc(cell, unicode.IsLetter) != 0 {
		return "'" + cell
	}
	return cell
}
