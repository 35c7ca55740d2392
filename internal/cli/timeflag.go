package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

var errLengthIsNoPoint = errors.New(`a length does not say whether before or after: write "5m ago" or "in 5m"`)

// lengthVar is DurationVar with the grammar of timeValue. A point in time stands for the time that is left until then.
func lengthVar(cmd *cobra.Command, length *time.Duration, name string, value time.Duration, usage string) {
	flag := parsedFlag{kind: "duration", set: func(typed string) (err error) {
		*length, err = lengthFrom(time.Now(), typed)
		return err
	}}
	if *length = value; value != 0 {
		flag.initial = duration.HumanDuration(value)
	}
	cmd.Flags().Var(flag, name, usage)
}

func lengthFrom(now time.Time, typed string) (time.Duration, error) {
	value, err := parseTimeValue(typed)
	if errors.Is(err, errUnknownTimeForm) {
		return 0, errors.New("not a length such as 90m, 1.5h or 1d, nor a time such as 2026-03-02T12:00:00Z")
	} else if err != nil || value.form == asLength {
		return value.length, err
	}
	end := value.from(now, forwards)
	switch length := end.Sub(now); {
	case length <= 0:
		return 0, fmt.Errorf("%s has passed; it is %s", query.Timestamp(end), query.Timestamp(now))
	case length == math.MaxInt64:
		return 0, errTooLong
	default:
		return length, nil
	}
}

func addNowFlag(cmd *cobra.Command, now *query.When) {
	cmd.Flags().Var(parsedFlag{kind: "string", set: func(typed string) error {
		value, err := parseTimeValue(typed)
		switch {
		case errors.Is(err, errUnknownTimeForm):
			return errors.New("not an RFC 3339 time such as 2026-03-02T12:00:00Z, nor a time as shootcare prints it")
		case err != nil:
			return err
		case value.form == asLength:
			return errLengthIsNoPoint
		}
		*now = value.when(bothWays)
		return nil
	}}, "now", "judge a dump at this `TIME`")
}

func parsePast(flag, typed string) (timeValue, error) {
	value, err := parseTimeValue(typed)
	if err != nil {
		return value, fmt.Errorf("--%s must be a length of time such as 90m or 7d, or a time such as 2026-03-02; %q: %w", flag, typed, err)
	}
	return value, nil
}

func parseSince(typed string) (query.When, error) {
	since, err := parsePast("since", typed)
	return since.when(backwards), err
}

// parseSpan returns nil for an end that is empty. After a start that is a time, a time of day is the next one: "Mar 2 23:00" until
// 01:00 is two hours.
func parseSpan(typedSince, typedUntil string) (since, until query.When, _ error) {
	start, startErr := parsePast("since", cmp.Or(typedSince, "0s"))
	end, endErr := parsePast("until", cmp.Or(typedUntil, "0s"))
	if typedSince != "" {
		since = start.when(backwards)
	}
	if end.form == asTimeOfDay && start.form != asLength && start.form != asOffset {
		until = func(now time.Time) time.Time { return end.from(since(now), forwards) }
	} else if typedUntil != "" {
		until = end.when(backwards)
	}
	return since, until, cmp.Or(startErr, endErr)
}

func (v timeValue) when(d direction) query.When {
	return func(reference time.Time) time.Time { return v.from(reference, d) }
}
