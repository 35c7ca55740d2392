package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

var mutes = &requestKind{
	noun: "mute", key: config.MuteKey, stillHeld: "Notifications of %s are still muted by %s.", remaining: remainingMutes,
}

type muteCommand struct {
	requestCommand
	planned bool
}

func newMute() *cobra.Command {
	c := &muteCommand{requestCommand: newRequestCommand(mutes)}
	cmd := &cobra.Command{
		Use:   "mute [SHOOT] --for TIME --reason TEXT",
		Short: "Keep the channels quiet about a shoot, a seed or all seeds",
		Long: `Announce nothing new for up to 7 days. Conditions and repairs go on. What still
fails afterwards is announced, as is the recovery of what was announced before.`,
		Example: `  shootcare mute demo/web --for 2h --reason "etcd restore" --planned
  shootcare mute --whole-seed aws-eu1 --for 30m --reason "known outage"`,
		RunE: c.mute,
	}
	c.addRequestFlags(cmd)
	cmd.Flags().BoolVar(&c.planned, "planned", false, "keep the time apart in availability")
	return cmd
}

func newUnmute() *cobra.Command {
	c := newRequestCommand(mutes)
	cmd := &cobra.Command{
		Use:   "unmute [SHOOT]",
		Short: "Take back your mute",
		Long:  "Take back your mute, as resume does a pause.",
		Example: `  shootcare unmute demo/web
  shootcare unmute --whole-seed aws-eu1 --reason "known outage"`,
		RunE: c.takeBack,
	}
	c.addTakeBackFlags(cmd)
	return cmd
}

func (c *muteCommand) mute(cmd *cobra.Command, args []string) error {
	ctx, now := cmd.Context(), time.Now()
	request, err := c.request(now)
	switch longest := duration.HumanDuration(config.MaxMute); {
	case !cmd.Flags().Changed("for"):
		return errors.New("a mute always ends: say when, as in --for 2h")
	case c.length < time.Second || c.length > config.MaxMute:
		return fmt.Errorf("--for must be between 1s and %s; to mute for longer, mute again before the end", longest)
	case err != nil:
		return err
	}
	targets, caller, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	request.By, request.Planned = caller.name, c.planned
	if err := eachTarget(cmd, targets, func(t *pausable) error {
		if err := c.put(ctx, t, caller, request); err != nil {
			return err
		}
		if slices.ContainsFunc(t.mutes(now), func(other v1alpha1.Pause) bool { return other.Until.After(request.Until.Time) }) {
			note(cmd, "Other requests keep %s muted for longer.", t.name)
		}
		return say(cmd, "Muted notifications of %s%s%s: %q", t.name, untilClause(request),
			lo.Ternary(c.planned, ", as planned work", ""), request.Reason)
	}); err != nil {
		return err
	}
	if c.wholeSeed != "" && targets[0].source == v1alpha1.PauseInShootHealth {
		note(cmd, "Shoots that come to this seed later are not muted. To cover them too, mute in the garden.")
	}
	return nil
}

// mutes returns those in force for the target's shoots, as far as its object shows.
func (p *pausable) mutes(now time.Time) []v1alpha1.Pause {
	return query.MutesOf(p.object, p.shoot, now)
}

func remainingMutes(_ context.Context, t *pausable, caller pauser, now time.Time) []string {
	return lo.Map(t.mutes(now), func(mute v1alpha1.Pause, _ int) string {
		return fmt.Sprintf("%s (%s)", config.PausePlace(mute), caller.whose(mute))
	})
}
