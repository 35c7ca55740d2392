package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

type pauseCommand struct {
	pauseTarget
	reason    string
	length    time.Duration
	tellOwner bool
	all       bool
}

func newPause() *cobra.Command {
	c := &pauseCommand{}
	cmd := &cobra.Command{
		Use:   "pause [SHOOT] --reason TEXT",
		Short: "Stop starting repairs in a shoot, a seed or all seeds",
		Long: `Stop starting repairs and their steps, until every pause request has been taken
back or has run out. MCM still replaces machines that stay not ready.

The request records who asked, when and why. Pausing again with the same reason
replaces your own request.

In a seed it goes in the ShootHealth, which only operators can read. In a garden
it goes in an annotation of the Shoot, which its owner can read, so an
operator's reason and name are left out. With --whole-seed or --all-seeds it
goes in an annotation of the Seed, which every user of the garden can read.`,
		Example: `  shootcare pause demo/web --reason "kernel debugging" --for 2h
  shootcare pause --whole-seed aws-eu1 --reason "zone outage" --context garden
  shootcare pause --all-seeds --reason incident-123 --context garden`,
		RunE: c.pause,
	}
	c.addTargetFlags(cmd)
	cmd.Flags().StringVar(&c.reason, "reason", "", "`TEXT` that says why")
	lengthVar(cmd, &c.length, "for", 0, "end after or at `TIME`, such as 2h or 18:00")
	cmd.Flags().BoolVar(&c.tellOwner, "tell-owner", false, "let the owner read your reason and name")
	return cmd
}

func newResume() *cobra.Command {
	c := &pauseCommand{}
	cmd := &cobra.Command{
		Use:   "resume [SHOOT]",
		Short: "Take back your pause request",
		Long: `Take back your pause request, in the cluster in which it was made. If you have
several, and always with --all-seeds, choose one with --reason.

Other people's requests stay, and so do those that name no user, unless you give
--all. With --reason, that takes back everyone's requests with this reason.`,
		Example: `  shootcare resume demo/web
  shootcare resume --all-seeds --reason incident-123 --context garden`,
		RunE: c.resume,
	}
	c.addTargetFlags(cmd)
	cmd.Flags().StringVar(&c.reason, "reason", "", "take back the request with this `TEXT`")
	cmd.Flags().BoolVar(&c.all, "all", false, "take back everyone's requests")
	return cmd
}

func (c *pauseCommand) pause(cmd *cobra.Command, args []string) error {
	ctx, now, reason := cmd.Context(), time.Now(), strings.TrimSpace(c.reason)
	request := v1alpha1.Pause{Reason: reason, Since: new(metav1.NewTime(now))}
	switch {
	case request.Reason == "":
		return errors.New(`say why, with --reason "..."; whoever finds the pause will want to know`)
	case len(request.Reason) > config.MaxPauseReasonBytes || strings.ContainsFunc(request.Reason, unicode.IsControl):
		return fmt.Errorf("--reason must be one line of at most %d bytes", config.MaxPauseReasonBytes)
	case cmd.Flags().Changed("for") && c.length < time.Second:
		return errors.New("--for must be at least 1s; leave it out for a pause that lasts until it is taken back")
	}
	var until string
	if c.length > 0 {
		request.Until = new(metav1.NewTime(now.Add(c.length)))
		until = " until " + query.Timestamp(request.Until.Time)
	}
	targets, err := c.find(ctx, cmp.Or(args...))
	if err != nil {
		return err
	}
	onShoot := targets[0].source == v1alpha1.PauseInShoot
	if c.tellOwner && !onShoot {
		return errors.New("--tell-owner is for one shoot in a garden; choose the garden with --context")
	}
	caller, err := newPauser(ctx, targets[0])
	if err != nil {
		return err
	}
	request.By = caller.name
	masked := onShoot && !c.tellOwner && !isTenant(ctx, targets[0].cluster)
	if masked {
		request.Reason, request.By = caller.maskedReason(reason), caller.maskedName()
	}

	err = eachTarget(cmd, targets, func(t *pausable) error {
		if err := t.change(ctx, func() error {
			t.remove(func(p v1alpha1.Pause) bool {
				return query.HasEnded(p, now) || caller.owns(p) && caller.hasReason(p, reason)
			})
			t.add(request)
			return nil
		}); err != nil {
			return err
		}
		if others := t.pauses(now); until != "" && len(others) > 1 {
			note(cmd, "Other requests may keep %s paused for longer.", t.name)
		}
		return say(cmd, "Paused remediation of %s%s: %s", t.name, until, quoteReasons(t.pauses(now)))
	})
	if err != nil {
		return err
	}
	if masked {
		note(cmd, "The Shoot's owner can read and remove this request, so it has neither your reason nor your name. "+
			"To record them for other operators, pause in the seed; for the owner too, give --tell-owner.")
	}
	note(cmd, "MCM still replaces machines that stay not ready, by default after 10 minutes.")
	return nil
}

func (c *pauseCommand) resume(cmd *cobra.Command, args []string) error {
	ctx, now, reason := cmd.Context(), time.Now(), strings.TrimSpace(c.reason)
	switch {
	case reason == "" && cmd.Flags().Changed("reason"):
		return errors.New("--reason is empty; give the request's reason, or leave the flag out")
	case c.allSeeds && !c.all && reason == "":
		return errors.New("with --all-seeds, choose your request with --reason, or give --all")
	}
	targets, err := c.find(ctx, cmp.Or(args...))
	if err != nil {
		return err
	}
	caller, err := newPauser(ctx, targets[0])
	if err != nil {
		return err
	}
	named := func(p v1alpha1.Pause) bool { return reason == "" || caller.hasReason(p, reason) }
	chosen := func(p v1alpha1.Pause) bool { return named(p) && (c.all || caller.owns(p)) }
	// With --all-seeds, some Seeds may lack the request. It is an error, probably a typo, only if no target has it.
	somewhere := slices.ContainsFunc(targets, func(t *pausable) bool { return slices.ContainsFunc(t.pauses(now), chosen) })
	return eachTarget(cmd, targets, func(t *pausable) error {
		var removed []v1alpha1.Pause
		if err := t.change(ctx, func() error {
			pauses := t.pauses(now)
			removed = slices.DeleteFunc(slices.Clone(pauses), func(p v1alpha1.Pause) bool { return !chosen(p) })
			switch {
			case !somewhere && slices.ContainsFunc(pauses, named):
				return errNotYours(caller, slices.DeleteFunc(pauses, func(p v1alpha1.Pause) bool { return !named(p) }))
			case !somewhere && len(pauses) > 0:
				return fmt.Errorf("there is no pause request %q, only %s", reason, listPauses(caller, pauses))
			case reason == "" && !c.all && len(removed) > 1:
				// Several people may share one user.
				return fmt.Errorf("there are %d pause requests of yours: %s; choose one with --reason", len(removed), quoteReasons(removed))
			}
			t.remove(func(p v1alpha1.Pause) bool { return chosen(p) || query.HasEnded(p, now) })
			return nil
		}); err != nil {
			return err
		}
		if others := t.remaining(ctx, caller, now); len(others) > 0 {
			note(cmd, "Remediation of %s is still paused by %s.", t.name, strings.Join(others, ", "))
		}
		if len(removed) == 0 {
			return say(cmd, "Nothing to take back: %s has no such pause request in the %s.", t.name, t.source)
		}
		return say(cmd, "Took back the pause of %s: %s", t.name, listPauses(caller, removed))
	})
}

func errNotYours(caller pauser, pauses []v1alpha1.Pause) error {
	why := lo.Ternary(caller.name == "", "your name could not be learned", fmt.Sprintf("you are %q", caller.name))
	return fmt.Errorf("nothing was taken back, since %s and the pause is not yours: %s; add --all to take back other people's requests", why, listPauses(caller, pauses))
}

// eachTarget goes on after an error, so that one Seed that cannot be changed does not keep the others from being changed.
func eachTarget(cmd *cobra.Command, targets []*pausable, do func(*pausable) error) error {
	if len(targets) == 1 {
		return do(targets[0])
	}
	failed := 0
	for _, t := range targets {
		if err := do(t); err != nil {
			complain(cmd, fmt.Errorf("%s: %w", t.name, err))
			failed++
		}
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d seeds were not changed; it is safe to run the command again", failed, len(targets))
	}
	return nil
}
