package present

import (
	"fmt"
	"strings"
	"time"

	"github.com/samber/lo"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Headline returns the one figure with the share of the time that it rests on, then what it is of, and then how the objective fares.
func Headline(a query.Availability) []string {
	var lead string
	switch f := a.APIServer; {
	case f == nil:
		// An owner is told neither which seeds nor how many.
		named := len(a.Unreachable) > 0 && a.Unreachable[0].Seed != ""
		lead = "API server: no overall figure, with " + lo.Ternary(named, text.Count(len(a.Unreachable), "seed"), "some data") + " unread"
	case f.Availability == nil:
		lead = "API server: no figure, with " + Observed(*f) + " of the time observed"
	default:
		lead = "API server " + Percent(*f) + " available, with " + Observed(*f) + " of the time observed"
	}
	subject := lo.Ternary(a.Namespace == "", text.Count(len(a.Shoots), "shoot"), "Shoot "+summary.ShortName(a.Namespace))
	month := a.From.Format("January 2006") + lo.Ternary(a.Ended(), "", " so far")
	sentences := []string{lead, subject + ", " + month + " (UTC). Measured from " + a.MeasuredFrom + "."}
	if o := a.Objective; o != nil {
		verdicts := fmt.Sprintf("%d missed, %d undecided, %d %s", o.Missed, o.Undecided, o.Met, VerdictSpan(history.Met, a).Text)
		if a.Namespace != "" {
			budget := *a.Shoots[0].APIServer.Budget
			verdicts = VerdictSpan(budget.Verdict, a).Text + ". Error budget left: " + BudgetLeft(budget) + " of " + exactLength(budget.Seconds)
		}
		if len(a.Unreachable) > 0 && a.Namespace == "" {
			verdicts += ", and an unknown number unread"
		}
		sentences = append(sentences, fmt.Sprintf("Objective %v%%: %s.", o.Percent, verdicts))
	}
	return sentences
}

var verdictTones = map[history.Verdict]Tone{history.Met: Good, history.Missed: Bad, history.Undecided: Unsure}

// VerdictSpan names a verdict on the month.
func VerdictSpan(v history.Verdict, month query.Availability) Span {
	return verdictTones[v].Span(string(v) + lo.Ternary(v == history.Met && !month.Ended(), " so far", ""))
}

// Percent rounds down, so that only a time without any down time shows as 100%.
func Percent(f query.Figures) string {
	if f.Availability == nil {
		return "-"
	}
	thousandths := f.GoodSeconds * 100_000 / (f.GoodSeconds + f.DownSeconds)
	return fmt.Sprintf("%d.%03d%%", thousandths/1000, thousandths%1000)
}

// Observed rounds down too.
func Observed(f query.Figures) string {
	observed := f.GoodSeconds + f.DownSeconds + f.OwnerSeconds + f.HibernatedSeconds + f.PlannedSeconds
	tenths := observed * 1000 / max(observed+f.UnobservedSeconds, 1)
	if tenths == 0 && observed > 0 {
		return "<0.1%"
	}
	return fmt.Sprintf("%d.%d%%", tenths/10, tenths%10)
}

// MTTR is the mean time to recovery.
func MTTR(f query.Figures) string {
	if f.MeanSecondsToRecovery == nil {
		return "-"
	}
	return duration.HumanDuration(time.Duration(*f.MeanSecondsToRecovery) * time.Second)
}

// Length gives a time roughly, and none as a dash.
func Length(seconds int64) string {
	return lo.Ternary(seconds == 0, "-", duration.HumanDuration(time.Duration(seconds)*time.Second))
}

// BudgetLeft is exact, and negative for a budget that is overdrawn.
func BudgetLeft(b history.Budget) string { return exactLength(b.LeftSeconds) }

func exactLength(seconds int64) string {
	return strings.NewReplacer("h0m0s", "h", "m0s", "m").Replace((time.Duration(seconds) * time.Second).String())
}

// TimeApart names the time that does not count towards availability, or is empty.
func TimeApart(f query.Figures) string {
	var parts []string
	for i, seconds := range []int64{f.OwnerSeconds, f.PlannedSeconds, f.HibernatedSeconds, f.UnobservedSeconds} {
		if seconds > 0 {
			parts = append(parts, Length(seconds)+" "+[]string{"of the owner's own failures", "planned", "hibernated", "unobserved"}[i])
		}
	}
	return strings.Join(parts, ", ")
}

// DayMark sums up a day. The symbols differ in shape, so they can be read without colour.
type DayMark int

// The marks, in the order of a legend.
const (
	DayGood DayMark = iota
	DayDip
	DayDown
	DayOwner
	DayHibernated
	DayUnobserved
	DayPlanned
)

var dayMarks = []struct {
	symbol, meaning string
	tone            Tone
}{
	DayGood: {"█", "good", Good}, DayDip: {"▄", "99% or more", Pending}, DayDown: {"▁", "less", Bad},
	DayOwner: {"o", "owner's own", Pending}, DayHibernated: {"z", "hibernated", Plain}, DayUnobserved: {"·", "unobserved", Unsure},
	DayPlanned: {"p", "planned work", Plain},
}

// Symbol is one character.
func (m DayMark) Symbol() string { return dayMarks[m].symbol }

// Meaning is for a legend.
func (m DayMark) Meaning() string { return dayMarks[m].meaning }

// Tone is the symbol's.
func (m DayMark) Tone() Tone { return dayMarks[m].tone }

// MarkOf puts any down time first, then any failure that was the owner's, then any planned time, and then the state that took
// most of the day.
func MarkOf(day history.DayFigures) DayMark {
	switch share, _ := history.Share(day.Sums); {
	case day.DownSeconds > 0 && share >= 0.99:
		return DayDip
	case day.DownSeconds > 0:
		return DayDown
	case day.OwnerSeconds > 0:
		return DayOwner
	case day.PlannedSeconds > 0:
		return DayPlanned
	case day.GoodSeconds > max(day.HibernatedSeconds, day.UnobservedSeconds):
		return DayGood
	case day.HibernatedSeconds > day.UnobservedSeconds:
		return DayHibernated
	}
	return DayUnobserved
}
