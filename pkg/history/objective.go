package history

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Objective is the share of good time that is aimed for, in millionths. Zero means that there is none.
type Objective int64

const whole Objective = 1_000_000

var percentage = regexp.MustCompile(`^(\d{1,3})(?:[.,](\d{1,4})0*)? ?%?$`)

// ParseObjective reads a percentage, such as 99.9 or 99,9%.
func ParseObjective(typed string) (Objective, error) {
	parts := percentage.FindStringSubmatch(strings.TrimSpace(typed))
	if parts == nil {
		return 0, errors.New("not a percentage with up to four decimals, such as 99.9")
	}
	// Only digits are left.
	millionths, _ := strconv.ParseInt(parts[1]+(parts[2] + "0000")[:4], 10, 64)
	if o := Objective(millionths); o > whole/100 && o <= whole {
		return o, nil
	}
	// 0.999 and 1 are most likely shares, which every shoot would meet as a percentage.
	return 0, errors.New("not a percentage above 1 and up to 100; for three nines write 99.9")
}

// Percent returns the objective as a number such as 99.9.
func (o Objective) Percent() float64 { return float64(o) / float64(whole/100) }

func (o Objective) String() string { return strconv.FormatFloat(o.Percent(), 'f', -1, 64) }

// Verdict says whether an objective is met.
type Verdict string

// The verdicts.
const (
	// Met holds even if all the unobserved time was down. In a month that has not ended, it holds so far.
	Met Verdict = "met"
	// Missed holds even if all the unobserved time was good, and all the rest of the month will be.
	Missed    Verdict = "missed"
	Undecided Verdict = "undecided"
)

// Budget is the down time that an objective allows in a month.
type Budget struct {
	Verdict Verdict `json:"verdict"`
	// Seconds is the allowed share of the time that counts or may count: good, down, unobserved, and still to come.
	Seconds int64 `json:"budgetSeconds"`
	// LeftSeconds is what the known down time has left of it. It is negative if the objective is missed.
	LeftSeconds int64 `json:"budgetLeftSeconds"`
}

// Judge compares the time that was spent with the objective. toCome is what is left of the month.
func (o Objective) Judge(s Spent, toCome time.Duration) Budget {
	allowedIn := func(seconds int64) int64 { return seconds * int64(whole-o) / int64(whole) }
	soFar := s.GoodSeconds + s.DownSeconds + s.UnobservedSeconds
	b := Budget{Verdict: Undecided, Seconds: allowedIn(soFar + int64(toCome/time.Second))}
	if b.LeftSeconds = b.Seconds - s.DownSeconds; b.LeftSeconds < 0 {
		b.Verdict = Missed
	} else if s.DownSeconds+s.UnobservedSeconds <= allowedIn(soFar) {
		b.Verdict = Met
	}
	return b
}
