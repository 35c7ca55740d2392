package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strings"
	"time"
)

// timeValue is what any flag about time takes: a length, or a point in time in any form that we print. A time without a zone is
// in UTC, as all that we print are.
type timeValue struct {
	form timeForm
	// length is set for asLength and asOffset, and point for the other forms.
	length time.Duration
	point  time.Time
}

type timeForm int

const (
	asLength    timeForm = iota // 1d12h
	asOffset                    // 6m ago, in 4m
	asFullTime                  // 2026-03-02T12:00:00Z, 2026-03-02, 2026-2
	asDayOfYear                 // Mar 2 12:04
	asTimeOfDay                 // 12:04
)

// direction is where a flag looks, as seen from the present.
type direction int

const (
	backwards direction = iota - 1
	bothWays
	forwards
)

// from returns the point that the value stands for at the time now. A length is measured in the direction. A time of day is the
// first one in the direction, and a date without a year is the nearest one.
func (v timeValue) from(now time.Time, d direction) time.Time {
	switch v.form {
	case asLength:
		return now.Add(time.Duration(d) * v.length)
	case asOffset:
		return now.Add(v.length)
	case asFullTime:
		return v.point
	}
	var nearest time.Time
	year, month, day := now.In(v.point.Location()).Date()
	// Four steps each way reach a 29 February.
	for step := -4; step <= 4; step++ {
		candidate := v.on(year, month, day+step)
		fits := candidate.Compare(now) != -int(d) || d == bothWays
		if v.form == asDayOfYear {
			candidate = v.on(year+step, v.point.Month(), v.point.Day())
			fits = candidate.Day() == v.point.Day()
		}
		if fits && candidate.Sub(now).Abs() < nearest.Sub(now).Abs() {
			nearest = candidate
		}
	}
	return nearest
}

func (v timeValue) on(year int, month time.Month, day int) time.Time {
	return time.Date(year, month, day, v.point.Hour(), v.point.Minute(), v.point.Second(), v.point.Nanosecond(), v.point.Location())
}

var errUnknownTimeForm = errors.New("that is no length and no time")

// mistakes are what could be read in more than one way, or is nearly right.
var mistakes = []struct {
	pattern *regexp.Regexp
	cause   string
}{
	{regexp.MustCompile(`^[-+]?[\d.]*[1-9][\d.]*$`), "a number needs a unit: s, m, h, d, w or y"},
	{regexp.MustCompile(`^[\d.]+ ?(M|mo|months?)$`), "months differ in length, and minutes are m: write days, as in 30d"},
	{regexp.MustCompile(`^\d+,\d+[a-z]+$`), "a fraction takes a point, as in 1.5h"},
	{regexp.MustCompile(`^\d:\d\d(:\d\d)?$`), "that could be a length or a time of day: write it as 1h30m or as 01:30"},
	{regexp.MustCompile(`^\d\d?[-/.]\d\d?([-/.]\d+)?( |$)`), "the day or the month could be first: write the year first, as in 2026-03-02"},
	{regexp.MustCompile(`(?i):\d\d ?[ap]m$`), "hours go up to 23, without am or pm"},
	{regexp.MustCompile(`:\d\d [A-Za-z]{2,5}$`), "a zone's abbreviation can stand for several zones: write UTC, or an offset such as +01:00"},
}

func parseTimeValue(typed string) (timeValue, error) {
	typed = strings.Join(strings.Fields(typed), " ")
	bare := strings.TrimSuffix(typed, " UTC")
	for _, mistake := range mistakes {
		if mistake.pattern.MatchString(bare) {
			return timeValue{}, errors.New(mistake.cause)
		}
	}
	if rest, found := strings.CutSuffix(typed, " ago"); found {
		length, err := parseLength(rest)
		return timeValue{form: asOffset, length: -length}, err
	}
	if rest, found := strings.CutPrefix(typed, "in "); found {
		length, err := parseLength(rest)
		return timeValue{form: asOffset, length: length}, err
	}
	if length, err := parseLength(typed); !errors.Is(err, errUnknownTimeForm) {
		return timeValue{length: length}, err
	}
	return parsePoint(bare)
}

var (
	lengthPart  = regexp.MustCompile(`(\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|[smhdwy])`)
	wholeLength = regexp.MustCompile(`^[-+]?(0|(` + lengthPart.String() + `)+)$`)
	// hoursIn has the units that time.ParseDuration lacks. A year is as long as in kubectl's ages.
	hoursIn = map[string]int64{"d": 24, "w": 7 * 24, "y": 365 * 24}
)

func parseLength(typed string) (sum time.Duration, err error) {
	if !wholeLength.MatchString(typed) {
		return 0, errUnknownTimeForm
	}
	for _, part := range lengthPart.FindAllStringSubmatch(typed, -1) {
		unit, times := part[2], int64(1)
		if hours, found := hoursIn[unit]; found {
			unit, times = "h", hours
		}
		length, err := time.ParseDuration(part[1] + unit)
		if err != nil || int64(length) > int64(math.MaxInt64-sum)/times {
			return 0, errTooLong
		}
		sum += length * time.Duration(times)
	}
	if strings.HasPrefix(typed, "-") {
		return -sum, nil
	}
	return sum, nil
}

var errTooLong = errors.New("that is more than 292 years")

var pointLayouts = []struct {
	form    timeForm
	layouts []string
}{
	{asFullTime, append(withClock("2006-1-2T", "2006-1-2 "), "2006-1-2", "2006-1", "January 2006", "Jan 2006", "20060102T150405Z")},
	{asDayOfYear, append(withClock("Jan 2 "), "Jan 2")},
	{asTimeOfDay, withClock("")},
}

// withClock returns the layouts of each date followed by a time of day, with and without seconds and a zone.
func withClock(dates ...string) (layouts []string) {
	for _, date := range dates {
		for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700"} {
			layouts = append(layouts, date+"15:04:05"+zone, date+"15:04"+zone)
		}
	}
	return layouts
}

func parsePoint(typed string) (timeValue, error) {
	var problem error
	for _, group := range pointLayouts {
		for _, layout := range group.layouts {
			point, err := time.ParseInLocation(layout, typed, time.UTC)
			if err == nil {
				return timeValue{form: group.form, point: point}, nil
			}
			if e, ok := errors.AsType[*time.ParseError](err); ok && strings.HasSuffix(e.Message, "out of range") && strings.ContainsAny(typed, "-:") {
				problem = cmp.Or(problem, fmt.Errorf("that time does not exist%s", e.Message))
			}
		}
	}
	return timeValue{}, cmp.Or(problem, errUnknownTimeForm)
}
