package cli

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/duration"
	"pgregory.net/rapid"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

var noonInMarch = time.Date(2026, time.March, 2, 12, 0, 0, 0, time.UTC)

func TestWhatATimeValueStandsFor(t *testing.T) {
	for _, c := range []struct {
		typed string
		looks direction
		want  string
	}{
		{"1d", backwards, "2026-03-01T12:00:00Z"},
		{"1.5h", forwards, "2026-03-02T13:30:00Z"},
		{"0.5d", forwards, "2026-03-03T00:00:00Z"},
		{"2d10h", backwards, "2026-02-28T02:00:00Z"},
		{"1w", forwards, "2026-03-09T12:00:00Z"},
		{"1y", backwards, "2025-03-02T12:00:00Z"},
		{"30m0s", forwards, "2026-03-02T12:30:00Z"},
		{"0", forwards, "2026-03-02T12:00:00Z"},
		{"6m ago", bothWays, "2026-03-02T11:54:00Z"},
		{"in 4m", bothWays, "2026-03-02T12:04:00Z"},
		{"2026-2", backwards, "2026-02-01T00:00:00Z"},
		{"February 2026", backwards, "2026-02-01T00:00:00Z"},
		{"2026-2-3", backwards, "2026-02-03T00:00:00Z"},
		{"2026-03-02T13:00:00+01:00", bothWays, "2026-03-02T12:00:00Z"},
		{"2026-03-02 13:00 +0100", bothWays, "2026-03-02T12:00:00Z"},
		{" Mar  2 08:12 ", backwards, "2026-03-02T08:12:00Z"},
		{"Dec 31 23:00", backwards, "2025-12-31T23:00:00Z"},
		{"Feb 29", backwards, "2028-02-29T00:00:00Z"},
		{"15:49", backwards, "2026-03-01T15:49:00Z"},
		{"15:49", bothWays, "2026-03-02T15:49:00Z"},
		{"08:12:10", forwards, "2026-03-03T08:12:10Z"},
		{"08:12 UTC", backwards, "2026-03-02T08:12:00Z"},
	} {
		g := NewWithT(t)
		value, err := parseTimeValue(c.typed)
		g.Expect(err).NotTo(HaveOccurred(), c.typed)
		g.Expect(query.Timestamp(value.from(noonInMarch, c.looks))).To(Equal(c.want), c.typed)
	}
}

func TestARefusedTimeValueNamesTheCause(t *testing.T) {
	for typed, cause := range map[string]string{
		"5": "needs a unit", "1.5": "needs a unit", "1M": "months differ", "1,5h": "takes a point", "1:30": "a length or a time of day",
		"03/02/2026": "the day or the month", "2.3.2026 12:00": "the day or the month", "2026-03-02 12:00 CET": "abbreviation", "11:00 pm": "am or pm",
		"2026-13": "month out of range", "2026-02-30": "day out of range", "25:00": "hour out of range", "2026-03-02T12:60:00Z": "minute out of range",
		"300y": "292 years", "200y200y": "292 years", "99999999999999999999s": "292 years",
		"": "no length and no time", "yesterday": "no length and no time", "1d2": "no length and no time", "90 minutes": "no length and no time",
	} {
		_, err := parseTimeValue(typed)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(cause)), typed)
	}
}

func TestEveryPrintedTimeAndLengthIsReadBack(t *testing.T) {
	day := 24 * time.Hour
	layouts := map[string]time.Duration{
		time.RFC3339Nano: time.Nanosecond, time.RFC3339: time.Second, time.DateTime + " UTC": time.Second, "Jan 2 15:04:05 MST": time.Second,
		"Jan 2 15:04": time.Minute, time.DateOnly: day, "20060102T150405Z": time.Second,
	}
	rapid.Check(t, func(t *rapid.T) {
		g, length := NewWithT(t), time.Duration(rapid.Int64Range(0, int64(90*day)).Draw(t, "length"))
		then := noonInMarch.Add(-length)
		for layout, precision := range layouts {
			value, err := parseTimeValue(then.Format(layout))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(value.from(noonInMarch, backwards)).To(BeTemporally("==", then.Truncate(precision)), layout)
		}
		g.Expect(lengthFrom(noonInMarch, length.String())).To(Equal(length))
		read, err := lengthFrom(noonInMarch, duration.HumanDuration(length))
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(duration.HumanDuration(read)).To(Equal(duration.HumanDuration(length)))
	})
}

func TestAPointInTimeAsALength(t *testing.T) {
	g := NewWithT(t)
	g.Expect(lengthFrom(noonInMarch, "2026-03-03")).To(Equal(12 * time.Hour))
	for typed, cause := range map[string]string{"Mar 2 11:55": "2026-03-02T11:55:00Z has passed", "5m ago": "has passed", "9999-12-31": "292 years", "soon": "such as 90m"} {
		_, err := lengthFrom(noonInMarch, typed)
		g.Expect(err).To(MatchError(ContainSubstring(cause)), typed)
	}
}
