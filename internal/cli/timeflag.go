package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

var errLengthIsNoPoint = errors.New(`a length does not say whether before or after: write "5m ago" or "in 5m"`)

// lengthVar is DurationVar with the grammar of timeValue. A point in time stands for the time that is left until then.
func lengthVar(cmd *cobra.Command, length *time.Duration, name string, value time.Duration, usage string) {
	*length = value
	cmd.Flags().Var((*lengthFlag)(length), name, usage)
}

type lengthFlag time.Duration

func (l *lengthFlag) Set(typed string) error {
	length, err := lengthFrom(time.Now(), typed)
	*l = lengthFlag(length)
	return err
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
		return 0, fmt.Errorf("%s has passed; it is %s", timestamp(end), timestamp(now))
	case length == math.MaxInt64:
		return 0, errTooLong
	default:
		return length, nil
	}
}

func (*lengthFlag) Type() string { return "duration" }

// String is the default that the help shows.
func (l *lengthFlag) String() string {
	if *l == 0 {
		return ""
	}
	return duration.HumanDuration(time.Duration(*l))
}

// nowFlag is --now. Its Time is zero if the flag is not given, and final only after anchor.
type nowFlag struct {
	time.Time
	typed timeValue
}

func (n *nowFlag) addFlag(cmd *cobra.Command) {
	cmd.Flags().Var(n, "now", "judge a dump at this `TIME`")
}

func (n *nowFlag) Set(typed string) (err error) {
	switch n.typed, err = parseTimeValue(typed); {
	case errors.Is(err, errUnknownTimeForm):
		return errors.New("not an RFC 3339 time such as 2026-03-02T12:00:00Z, nor a time as shootcare prints it")
	case err != nil:
		return err
	case n.typed.form == asLength:
		return errLengthIsNoPoint
	}
	n.Time = n.typed.from(time.Now(), bothWays)
	return nil
}

// anchor completes a time such as "12:04" or "in 5m" from when the seed and the shoot, which may be nil, were saved.
func (n *nowFlag) anchor(ctx context.Context, seed, shoot *dump.Store) {
	if !n.IsZero() {
		_, savedAt := dump.TakenAt(ctx, seed, shoot, time.Now())
		n.Time = n.typed.from(cmp.Or(savedAt, time.Now()), bothWays)
	}
}

func (*nowFlag) Type() string { return "string" }

// String is the default that the help shows.
func (*nowFlag) String() string { return "" }
