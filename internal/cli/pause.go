package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
)

const (
	maxReasonBytes = 256
	// reasonSeparator lets one annotation hold several people's reasons. A reason has no line break, and on one line the
	// value still reads as a list.
	reasonSeparator = ";\n"
)

type pauseCommand struct {
	access
	reason, wholeSeed string
	all               bool
}

func newPause() *cobra.Command {
	c := &pauseCommand{}
	return c.command(&cobra.Command{
		Use:   "pause [SHOOT] --reason TEXT",
		Short: "Stop starting repairs in a shoot or a whole seed",
		Long: `Stop starting repairs and their steps, until every pause request is taken back.
MCM still replaces machines that stay not ready.

In a seed the request goes in the ShootHealth. In a garden it goes in an
annotation of the Shoot, or with --whole-seed of the Seed.`,
		Example: `  shootcare pause demo/web --reason "kernel debugging"
  shootcare pause --whole-seed aws-eu1 --reason "zone outage" --context garden`,
		RunE: c.pause,
	}, "`TEXT` that says why")
}

func newResume() *cobra.Command {
	c := &pauseCommand{}
	cmd := c.command(&cobra.Command{
		Use:   "resume [SHOOT]",
		Short: "Take back a pause request",
		Long: `Take back a pause request, in the cluster in which it was made. If there are
several, choose one with --reason, or give --all.`,
		Example: `  shootcare resume demo/web
  shootcare resume --whole-seed aws-eu1 --reason "zone outage" --context garden`,
		RunE: c.resume,
	}, "take back the request with this `TEXT`")
	cmd.Flags().BoolVar(&c.all, "all", false, "take back everyone's requests")
	return cmd
}

func (c *pauseCommand) command(cmd *cobra.Command, reasonUsage string) *cobra.Command {
	cmd.Args, cmd.ValidArgsFunction = cobra.MaximumNArgs(1), c.completeShoot
	c.addFlags(cmd, "seed or garden")
	c.garden.addFlags(cmd, "garden-", "garden")
	cmd.Flags().StringVar(&c.reason, "reason", "", reasonUsage)
	cmd.Flags().StringVar(&c.wholeSeed, "whole-seed", "", "every shoot of the Seed `NAME`, in the garden")
	return cmd
}

func (c *pauseCommand) pause(cmd *cobra.Command, args []string) error {
	reason := strings.TrimSpace(c.reason)
	switch {
	case reason == "":
		return errors.New(`say why, with --reason "..."; whoever finds the pause will want to know`)
	case len(reason) > maxReasonBytes || strings.ContainsFunc(reason, unicode.IsControl):
		return fmt.Errorf("--reason must be one line of at most %d bytes", maxReasonBytes)
	}
	t, err := c.change(cmd.Context(), args, func(requests []string) ([]string, error) {
		if slices.Contains(requests, reason) {
			return requests, nil
		}
		return append(requests, reason), nil
	})
	if err != nil {
		return err
	}
	note(cmd, "MCM still replaces machines that stay not ready, by default after 10 minutes.")
	return say(cmd, "Paused remediation of %s: %s", t.name, quoteAll(t.requests()))
}

func (c *pauseCommand) resume(cmd *cobra.Command, args []string) error {
	reason := strings.TrimSpace(c.reason)
	if c.all && reason != "" {
		return errors.New("give either --reason or --all, not both")
	}
	var removed []string
	t, err := c.change(cmd.Context(), args, func(requests []string) ([]string, error) {
		switch {
		case reason != "" && slices.Contains(requests, reason):
			removed = []string{reason}
		case reason != "" && len(requests) > 0:
			return nil, fmt.Errorf("there is no pause request %q, only %s", reason, quoteAll(requests))
		case len(requests) > 1 && !c.all:
			return nil, fmt.Errorf("there are %d pause requests: %s; choose yours with --reason, or give --all", len(requests), quoteAll(requests))
		default:
			removed = slices.Clone(requests)
		}
		return slices.DeleteFunc(requests, func(request string) bool { return slices.Contains(removed, request) }), nil
	})
	if err != nil {
		return err
	}
	if others := t.remaining(cmd.Context()); len(others) > 0 {
		note(cmd, "Remediation is still paused by %s.", strings.Join(others, ", "))
	} else if message := t.reportedPause(cmd.Context(), len(removed) > 0); message != "" {
		note(cmd, "The operator's last report: %s", message)
	}
	if len(removed) == 0 {
		return say(cmd, "Nothing to take back: %s has no pause request in %s.", t.name, t.place)
	}
	return say(cmd, "Took back the pause of %s: %s", t.name, quoteAll(removed))
}

// change rewrites the requests under an optimistic lock, so that two people never undo each other.
func (c *pauseCommand) change(ctx context.Context, args []string, rewrite func([]string) ([]string, error)) (t *pausable, err error) {
	err = retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		if t, err = c.find(ctx, args); err != nil {
			return err
		}
		requests, err := rewrite(slices.Clone(t.requests()))
		if err != nil || slices.Equal(requests, t.requests()) {
			return err
		}
		patch := client.MergeFromWithOptions(t.object.DeepCopyObject().(client.Object), client.MergeFromWithOptimisticLock{})
		t.setRequests(requests)
		return t.cluster.advise(t.cluster.Patch(ctx, t.object, patch))
	})
	return t, err
}

func (c *pauseCommand) find(ctx context.Context, args []string) (*pausable, error) {
	if c.wholeSeed != "" {
		if len(args) > 0 || c.namespace != "" {
			return nil, errors.New("give either a shoot or --whole-seed, not both")
		}
		return c.findSeed(ctx)
	}
	if (len(args) == 0 || args[0] == "") && c.namespace == "" {
		return nil, errors.New("name the shoot, or give --whole-seed NAME")
	}
	cluster, isGarden, err := c.connectEither()
	if err != nil {
		return nil, err
	}
	if isGarden {
		shoot, err := c.getShoot(ctx, cluster, args)
		if err != nil {
			return nil, err
		}
		return &pausable{cluster, shoot, displayName(shoot), "the Shoot's annotation"}, nil
	}
	health, err := c.getHealth(ctx, seedView{Reader: cluster, live: cluster}, args)
	if err != nil {
		return nil, err
	}
	return &pausable{cluster, health, view.ShortName(health.Namespace), "its ShootHealth"}, nil
}

func (c *pauseCommand) findSeed(ctx context.Context) (*pausable, error) {
	garden, err := c.connect(c.gardenOrMain())
	if err != nil {
		return nil, err
	}
	seed := &gardencorev1beta1.Seed{}
	if err = garden.Get(ctx, client.ObjectKey{Name: c.wholeSeed}, seed); apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no Seed %q; kubectl get seeds lists them", c.wholeSeed)
	}
	return &pausable{garden, seed, "seed " + seed.Name, "the Seed's annotation"}, garden.advise(err)
}
