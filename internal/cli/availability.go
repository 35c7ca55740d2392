package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const monthLayout = "2006-01"

type availabilityCommand struct {
	access
	month  string
	output format
}

// availabilityReport is what availability prints as JSON or YAML.
type availabilityReport struct {
	history.Span
	Items []availabilityItem `json:"items"`
}

type availabilityItem struct {
	Namespace string                          `json:"namespace"`
	Condition gardencorev1beta1.ConditionType `json:"condition"`
	// Availability is null without any good or down time, and MeanSecondsToRecovery without any recovery.
	Availability          *float64 `json:"availability"`
	Incidents             int64    `json:"incidents"`
	MeanSecondsToRecovery *float64 `json:"meanSecondsToRecovery"`
	GoodSeconds           int64    `json:"goodSeconds"`
	DownSeconds           int64    `json:"downSeconds"`
	OwnerSeconds          int64    `json:"ownerSeconds"`
	HibernatedSeconds     int64    `json:"hibernatedSeconds"`
	UnobservedSeconds     int64    `json:"unobservedSeconds"`
}

func newAvailability() *cobra.Command {
	c := &availabilityCommand{}
	cmd := &cobra.Command{
		Use:   "availability [SHOOT]",
		Short: "Show each shoot's share of good time in a month",
		Long: `Show, for each condition of each shoot, the share of good time in a month, the
number of incidents and the mean time to recovery (MTTR).

The share is good time over good and down time. Time that was not observed,
hibernation, and failures that are the owner's own are shown apart.`,
		Example: `  shootcare availability demo/web
  shootcare availability --month 2026-02 -o csv > february.csv`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	c.addFlags(cmd, "seed")
	c.addAllNamespacesFlag(cmd)
	c.addSavedSeedFlags(cmd)
	cmd.Flags().StringVar(&c.month, "month", "", "the `MONTH` in UTC, as 2026-02 (default this one)")
	c.output.addFlag(cmd, formatCSV)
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
	seed, err := c.openHistories(cmd, args)
	if err != nil {
		return err
	}
	now := seed.now
	within := chosen.from(now, backwards).UTC()
	first := time.Date(within.Year(), within.Month(), 1, 0, 0, 0, 0, time.UTC)
	month, oldest := history.Span{From: first, To: first.AddDate(0, 1, 0)}, history.OldestDay(now)
	switch {
	case month.From.After(now):
		return fmt.Errorf("%s has not begun; it is %s", first.Format(monthLayout), timestamp(now))
	case !month.To.After(oldest):
		return fmt.Errorf("nothing is left of %s: only the last %d days are kept", first.Format(monthLayout), history.RetentionDays)
	case month.From.Before(oldest):
		note(cmd, "The days before %s are no longer kept, and count as unobserved.", oldest.Format(time.DateOnly))
	case month.To.After(now):
		month.To = now
		if !c.now.IsZero() && now.Before(seed.coverage.LastRenewal()) {
			note(cmd, "The objects were saved after --now. Time is stored as sums for each day, so %s may count in full.", now.Format(time.DateOnly))
		}
	}

	var shoots []view.ShootAvailability
	if err := seed.each(cmd.Context(), func(stored *v1alpha1.ShootHistory) {
		shoots = append(shoots, view.ShootAvailability{Namespace: stored.Namespace, Conditions: history.AvailabilityOf(&stored.Status, seed.coverage.Of(stored.Namespace), month, now)})
	}); err != nil {
		return err
	}
	switch c.output {
	case "":
		return newPrinter(cmd).Availability(shoots, month.From, now)
	case formatCSV:
		return reportOf(shoots, month).writeCSV(cmd.OutOrStdout())
	}
	return c.output.print(cmd.OutOrStdout(), reportOf(shoots, month))
}

func reportOf(shoots []view.ShootAvailability, month history.Span) availabilityReport {
	report := availabilityReport{Span: month, Items: []availabilityItem{}}
	for _, shoot := range shoots {
		for _, a := range shoot.Conditions {
			item := availabilityItem{
				Namespace: shoot.Namespace, Condition: a.Condition, Incidents: a.Incidents, GoodSeconds: a.GoodSeconds, DownSeconds: a.DownSeconds,
				OwnerSeconds: a.OwnerSeconds, HibernatedSeconds: a.HibernatedSeconds, UnobservedSeconds: a.UnobservedSeconds,
			}
			if share, known := history.Share(a.Sums); known {
				item.Availability = &share
			}
			if mean, known := a.MeanTimeToRecovery(); known {
				item.MeanSecondsToRecovery = new(mean.Seconds())
			}
			report.Items = append(report.Items, item)
		}
	}
	return report
}

func (r availabilityReport) writeCSV(out io.Writer) error {
	records := [][]string{{
		"month", "namespace", "condition", "availability", "incidents", "meanSecondsToRecovery",
		"goodSeconds", "downSeconds", "ownerSeconds", "hibernatedSeconds", "unobservedSeconds",
	}}
	optional := func(number *float64) string {
		if number == nil {
			return ""
		}
		return strconv.FormatFloat(*number, 'f', -1, 64)
	}
	integer := func(number int64) string { return strconv.FormatInt(number, 10) }
	for _, item := range r.Items {
		records = append(records, []string{
			r.From.Format(monthLayout), textCell(item.Namespace), textCell(string(item.Condition)), optional(item.Availability), integer(item.Incidents), optional(item.MeanSecondsToRecovery),
			integer(item.GoodSeconds), integer(item.DownSeconds), integer(item.OwnerSeconds), integer(item.HibernatedSeconds), integer(item.UnobservedSeconds),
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
