package present

import (
	"fmt"
	"strings"
	"time"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
)

// OwnersAvailability gives the API server's figures from the owner's report, and then what they rest on. It is empty without them.
func OwnersAvailability(a *report.Availability) []string {
	if a == nil || len(a.Months) == 0 {
		return nil
	}
	var months []string
	for _, month := range a.Months {
		months = append(months, ownersMonth(month))
	}
	return []string{
		"API server: " + strings.Join(months, "; ") + ".",
		"Measured from " + a.MeasuredFrom + ", up to " + a.Until.UTC().Format(DateAndTime) + " UTC.",
	}
}

func ownersMonth(month report.Month) string {
	name, theirs := month.Month, month.APIServer
	if first, err := time.Parse(report.MonthLayout, name); err == nil {
		name = first.Month().String()
	}
	f := query.Figures{
		GoodSeconds: theirs.GoodSeconds, DownSeconds: theirs.DownSeconds,
		PlannedSeconds: theirs.NotCountedSeconds, UnobservedSeconds: theirs.UnobservedSeconds,
	}
	share, uncounted := "no figure", ""
	// An owner can edit the report, so only the seconds say whether there is a share.
	if f.GoodSeconds+f.DownSeconds > 0 {
		f.Availability = new(float64)
		share = Percent(f) + " available"
	}
	if theirs.NotCountedSeconds > 0 {
		uncounted = ", " + Length(theirs.NotCountedSeconds) + " not counted"
	}
	return fmt.Sprintf("%s in %s (%s observed%s)", share, name, Observed(f), uncounted)
}
