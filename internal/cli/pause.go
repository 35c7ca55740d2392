package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

var pauses = &requestKind{
	noun: "pause", key: config.PauseKey, stillHeld: "Remediation of %s is still paused by %s.", remaining: remainingPauses,
}

type pauseCommand struct {
	requestCommand
	tellOwner bool
}

func newPause() *cobra.Command {
	c := &pauseCommand{requestCommand: newRequestCommand(pauses)}
	cmd := &cobra.Command{
		Use:   "pause [SHOOT] --reason TEXT",
		Short: "Stop starting repairs in a shoot, a seed or all seeds",
		Long: `Stop starting repairs and their steps, until every pause request has been taken
back or has run out. MCM still replaces machines that stay not ready.

The request records who asked, when and why. The same reason again replaces it.

In a seed it goes in the ShootHealth, which only operators can read. In a garden
it goes in an annotation of the Shoot, which its owner can read, so an
operator's reason and name are left out. With --whole-seed or --all-seeds it
goes in an annotation of the Seed, which every user of the garden can read.`,
		Example: `  shootcare pause demo/web --reason "kernel debugging" --for 2h
  shootcare pause --whole-seed aws-eu1 --reason "zone outage" --context garden
  shootcare pause --all-seeds --reason incident-123 --context garden`,
		RunE: c.pause,
	}
	c.addRequestFlags(cmd)
	cmd.Flags().BoolVar(&c.tellOwner, "tell-owner", false, "let the owner read your reason and name")
	return cmd
}

func newResume() *cobra.Command {
	c := newRequestCommand(pauses)
	cmd := &cobra.Command{
		Use:   "resume [SHOOT]",
		Short: "Take back your pause request",
		Long: `Take back your pause request, in the cluster in which it was made. If you have
several, and always with --all-seeds, choose one with --reason.

Other people's requests stay, and so do those that name no user, unless you give
--all. With --reason, that takes back everyone's requests with this reason.`,
		Example: `  shootcare resume demo/web
  shootcare resume --all-seeds --reason incident-123 --context garden`,
		RunE: c.takeBack,
	}
	c.addTakeBackFlags(cmd)
	return cmd
}

func (c *pauseCommand) pause(cmd *cobra.Command, args []string) error {
	ctx, now := cmd.Context(), time.Now()
	request, err := c.request(now)
	if err != nil {
		return err
	} else if cmd.Flags().Changed("for") && c.length < time.Second {
		return errors.New("--for must be at least 1s; leave it out for a pause that lasts until it is taken back")
	}
	targets, caller, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	onShoot := targets[0].source == v1alpha1.PauseInShoot
	if c.tellOwner && !onShoot {
		return errors.New("--tell-owner is for one shoot in a garden; choose the garden with --context")
	}
	request.By = caller.name
	masked := onShoot && !c.tellOwner && !isTenant(ctx, targets[0].cluster)
	if masked {
		request.Reason, request.By = caller.maskedReason(request.Reason), caller.maskedName()
	}

	err = eachTarget(cmd, targets, func(t *pausable) error {
		if err := c.put(ctx, t, caller, request); err != nil {
			return err
		}
		if request.Until != nil && len(t.requests(now)) > 1 {
			note(cmd, "Other requests may keep %s paused for longer.", t.name)
		}
		return say(cmd, "Paused remediation of %s%s: %s", t.name, untilClause(request), quoteReasons(t.requests(now)))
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

// remainingPauses names every pause that still applies to the object's shoots, as far as this cluster shows.
func remainingPauses(ctx context.Context, p *pausable, caller pauser, now time.Time) []string {
	var names []string
	if shoot, ok := p.object.(*gardencorev1beta1.Shoot); ok && shoot.Spec.SeedName != nil {
		seed := &gardencorev1beta1.Seed{}
		if p.cluster.Get(ctx, client.ObjectKey{Name: *shoot.Spec.SeedName}, seed) == nil && len(query.PausesOf(seed, now)) > 0 {
			names = append(names, "a request of the operator on the Seed")
		}
	}
	for _, pause := range query.PausesOf(p.object, now) {
		names = append(names, fmt.Sprintf("%s (%s)", config.PausePlace(pause), caller.whose(pause)))
	}
	return names
}
