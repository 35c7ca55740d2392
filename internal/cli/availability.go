package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

type availabilityCommand struct {
	queryCommand
	month string
}

func newAvailability() *cobra.Command {
	c := &availabilityCommand{}
	cmd := &cobra.Command{
		Use:   "availability [SHOOT]",
		Short: "Show each shoot's share of good time in a month",
		Long: `Show, for each condition of each shoot, the share of good time in a month, the
number of incidents and the mean time to recovery (MTTR).

The share is good time over good and down time. Unobserved, hibernated and
planned time, and the owner's own failures, are shown apart.`,
		Example: `  shootcare availability demo/web
  shootcare availability --month 2026-02 -o csv > february.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addFlags(cmd, "seed")
	c.addQueryFlags(cmd, formatCSV)
	cmd.Flags().StringVar(&c.month, "month", "", "the `MONTH` in UTC, as 2026-02 (default this one)")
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
	month, notes, err := c.Availability(cmd.Context(), cmp.Or(args...), chosen.when(backwards))
	switch tell(cmd, notes); {
	case err != nil:
		return err
	case c.output.forPeople():
		return c.output.printer(cmd.OutOrStdout()).Availability(month)
	case c.output == formatCSV:
		return writeCSV(cmd.OutOrStdout(), month)
	}
	return c.output.encode(cmd.OutOrStdout(), month)
}

func writeCSV(out io.Writer, month query.Availability) error {
	records := [][]string{{
		"month", "namespace", "condition", "availability", "incidents", "meanSecondsToRecovery",
		"goodSeconds", "downSeconds", "ownerSeconds", "hibernatedSeconds", "unobservedSeconds", "plannedSeconds",
	}}
	optional := func(number *float64) string {
		if number == nil {
			return ""
		}
		return strconv.FormatFloat(*number, 'f', -1, 64)
	}
	integer := func(number int64) string { return strconv.FormatInt(number, 10) }
	for _, item := range month.Items {
		records = append(records, []string{
			month.From.Format(query.MonthLayout), textCell(item.Namespace), textCell(string(item.Condition)),
			optional(item.Availability), integer(item.Incidents), optional(item.MeanSecondsToRecovery),
			integer(item.GoodSeconds), integer(item.DownSeconds), integer(item.OwnerSeconds),
			integer(item.HibernatedSeconds), integer(item.UnobservedSeconds), integer(item.PlannedSeconds),
		})
	}
	return csv.NewWriter(out).WriteAll(records)
}

// textCell keeps a spreadsheet from reading the text as a formula or a number, also one that splits cells at semicolons.
func textCell(cell string) string {
	cell = text.Line(strings.ReplaceAll(cell, ";", " "), maxMessageBytes)
	if strings.IndexFunc(cell, unicode.IsLetter) != 0 {
		return "'" + cell
	}
	return cell
}
