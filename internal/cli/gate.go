package cli

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/gate"
)

// stillWaitingEvery is how often --wait shows that it is alive. Pipelines end a job that stays silent.
const stillWaitingEvery = 5 * time.Minute

type gateCommand struct {
	queryCommand
	rules       gate.Rules
	since       string
	tolerate    float64
	wait        bool
	waitTimeout time.Duration
}

func newGate() *cobra.Command {
	c := &gateCommand{}
	cmd := &cobra.Command{
		Use:   "gate --since TIME",
		Short: "Say whether a rollout may go on, or has made shoots fail",
		Long: `Compare the shoots that have had a new version or image with those that have
not. It exits with 0 if the rollout may go on, 1 if it should stop, 2 for an
error or an unread seed, and 3 if it is too early to say.`,
		Example: `  # Did tonight's rollout make it worse?
  shootcare gate --since 12h --context 'seed-*'

  # Hold a pipeline until this version has proved itself
  shootcare gate --since 1h --change v1.156.0 --wait`,
		Args: cobra.NoArgs,
		RunE: c.run,
	}
	// The gate compares whole seeds, so it has no -n.
	addKubeconfigFlags(cmd, &c.Main, "", "seed")
	c.addTimeoutFlag(cmd)
	c.addSavedFlags(cmd)
	c.output.addFlag(cmd)
	flags := cmd.Flags()
	flags.Lookup("context").Usage = "context `NAME` or pattern; may be repeated"
	flags.StringVar(&c.since, "since", "", "the `TIME` at which the rollout began")
	flags.StringArrayVar(&c.rules.Only, "change", nil, "only changes with `TEXT` in their name")
	flags.IntVar(&c.rules.MinShoots, "min-shoots", gate.DefaultMinShoots, "pass after `N` healthy shoots")
	lengthVar(cmd, &c.rules.Soak, "soak", gate.DefaultSoak, "each healthy for `TIME`")
	flags.Float64Var(&c.tolerate, "tolerate", 100*gate.DefaultTolerance, "`PERCENT` that may fail anyway")
	flags.BoolVar(&c.wait, "wait", false, "watch until it can decide")
	lengthVar(cmd, &c.waitTimeout, "timeout", 4*time.Hour, "with --wait, give up after `TIME`")
	return cmd
}

func (c *gateCommand) run(cmd *cobra.Command, _ []string) error {
	since, err := c.validate(cmd)
	if err != nil {
		return err
	}
	c.Stdin, c.rules.Tolerance = cmd.InOrStdin(), c.tolerate/100
	var answer query.Gate
	var notes query.Notes
	if c.wait {
		answer, notes, err = c.AwaitGate(cmd.Context(), since, c.rules, c.waitTimeout, gateProgress(cmd))
	} else {
		answer, notes, err = c.Gate(cmd.Context(), since, c.rules)
	}
	if tell(cmd, notes); err != nil {
		return err
	}
	for _, seed := range answer.Unread {
		complain(cmd, errors.New(aboutSeed(seed)))
	}
	if c.output.forPeople() {
		err = c.output.printer(cmd.OutOrStdout()).Gate(answer.Decision)
	} else {
		err = c.output.encode(cmd.OutOrStdout(), answer)
	}
	if answer.TimedOut {
		note(cmd, "Gave up after %s. --timeout sets how long to wait.", duration.HumanDuration(c.waitTimeout))
	}
	switch {
	case answer.Verdict == gate.Stop:
		return ErrUnhealthy
	case err != nil:
		return err
	case len(answer.Unread) > 0:
		return errReported
	case answer.Verdict == gate.Go:
		return nil
	}
	return ErrUndecided
}

func (c *gateCommand) validate(cmd *cobra.Command) (query.When, error) {
	switch {
	case c.since == "":
		return nil, errors.New("say when the rollout began, as in --since 2h")
	case c.rules.MinShoots < 1:
		return nil, errors.New("--min-shoots must be at least 1")
	case c.rules.Soak <= 0:
		return nil, errors.New("--soak must be positive")
	case !(c.tolerate >= 0 && c.tolerate <= 50):
		return nil, errors.New("--tolerate must be from 0 to 50")
	case slices.Contains(c.rules.Only, ""):
		return nil, errors.New("--change must not be empty")
	case c.waitTimeout <= 0:
		return nil, errors.New("--timeout must be positive")
	case cmd.Flags().Changed("timeout") && !c.wait:
		return nil, errors.New("--timeout needs --wait")
	}
	return parseSince(c.since)
}

// gateProgress prints on stderr what is new in each answer.
func gateProgress(cmd *cobra.Command) func(query.Gate, query.Notes) {
	var shown []string
	var shownAt time.Time
	return func(answer query.Gate, notes query.Notes) {
		lines := slices.Concat(notes, lo.Map(answer.Unread, func(seed query.SeedProblem, _ int) string { return aboutSeed(seed) }),
			view.GateProgress(answer.Decision))
		news := lo.Without(lines, shown...)
		if shown = lines; len(news) == 0 && answer.Now.Sub(shownAt) >= stillWaitingEvery {
			news = []string{"Still waiting."}
		}
		for _, line := range news {
			note(cmd, "%s %s", answer.Now.Format(time.TimeOnly+" MST"), line)
			shownAt = answer.Now
		}
	}
}

func aboutSeed(seed query.SeedProblem) string {
	if seed.Seed == "" {
		return seed.Error
	}
	return fmt.Sprintf("seed %s: %s", seed.Seed, seed.Error)
}
