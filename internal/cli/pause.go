package cli

import (
	"context"
	"errors"
	"fmt"
	"os/user"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

type pauseCommand struct {
	pauseTarget
	reason string
	length time.Duration
	all    bool
}

func newPause() *cobra.Command {
	c := &pauseCommand{}
	cmd := &cobra.Command{
		Use:   "pause [SHOOT] --reason TEXT",
		Short: "Stop starting repairs in a shoot, a seed or all seeds",
		Long: `Stop starting repairs and their steps, until every pause request has been taken
back or has run out. MCM still replaces machines that stay not ready.

The request records who asked and when. In a seed it goes in the ShootHealth. In
a garden it goes in an annotation of the Shoot, where its owner can read it.
With --whole-seed or --all-seeds it goes in an annotation of the Seed. Pausing
again with the same reason replaces your own request.`,
		Example: `  shootcare pause demo/web --reason "kernel debugging" --for 2h
  shootcare pause --whole-seed aws-eu1 --reason "zone outage" --context garden
  shootcare pause --all-seeds --reason incident-123 --context garden`,
		RunE: c.pause,
	}
	c.addTargetFlags(cmd)
	cmd.Flags().StringVar(&c.reason, "reason", "", "`TEXT` that says why")
	cmd.Flags().DurationVar(&c.length, "for", 0, "end by itself after `TIME`, such as 2h")
	return cmd
}

func newResume() *cobra.Command {
	c := &pauseCommand{}
	cmd := &cobra.Command{
		Use:   "resume [SHOOT]",
		Short: "Take back a pause request",
		Long: `Take back a pause request, in the cluster in which it was made. If there are
several, and always with --all-seeds, choose one with --reason or give --all.`,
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
	ctx, now := cmd.Context(), time.Now()
	request := v1alpha1.Pause{Reason: strings.TrimSpace(c.reason), Since: new(metav1.NewTime(now))}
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
		until = " until " + timestamp(request.Until.Time)
	}
	targets, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	// The user's name is compared in the form in which it is stored.
	request.By = whoAmI(ctx, targets[0].cluster)
	request = config.ParsePause(config.FormatPause(request), "")

	err = eachTarget(cmd, targets, func(t *pausable) error {
		if err := t.change(ctx, func() error {
			t.remove(func(p v1alpha1.Pause) bool {
				return hasEnded(p, now) || p.Reason == request.Reason && p.By == request.By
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
	if err == nil {
		note(cmd, "MCM still replaces machines that stay not ready, by default after 10 minutes.")
	}
	return err
}

// whoAmI returns the name that the cluster knows the user by, or else that of the local account.
func whoAmI(ctx context.Context, c *cluster) string {
	review := &unstructured.Unstructured{}
	review.SetGroupVersionKind(authenticationv1.SchemeGroupVersion.WithKind("SelfSubjectReview"))
	if c.Create(ctx, review) == nil {
		if username, _, _ := unstructured.NestedString(review.Object, "status", "userInfo", "username"); username != "" {
			return username
		}
	}
	if local, err := user.Current(); err == nil {
		return "local user " + local.Username
	}
	return ""
}

func (c *pauseCommand) resume(cmd *cobra.Command, args []string) error {
	ctx, now, reason := cmd.Context(), time.Now(), strings.TrimSpace(c.reason)
	switch {
	case c.all && reason != "":
		return errors.New("give either --reason or --all, not both")
	case c.allSeeds && !c.all && reason == "":
		return errors.New("with --all-seeds, choose your request with --reason, or give --all")
	}
	targets, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	chosen := func(p v1alpha1.Pause) bool { return reason == "" || p.Reason == reason }
	// With --all-seeds, some Seeds may lack the request. It is an error, probably a typo, only if no target has it.
	somewhere := slices.ContainsFunc(targets, func(t *pausable) bool { return slices.ContainsFunc(t.pauses(now), chosen) })
	return eachTarget(cmd, targets, func(t *pausable) error {
		var removed []v1alpha1.Pause
		if err := t.change(ctx, func() error {
			pauses := t.pauses(now)
			switch {
			case !somewhere && len(pauses) > 0:
				return fmt.Errorf("there is no pause request %q, only %s", reason, quoteReasons(pauses))
			case reason == "" && !c.all && len(pauses) > 1:
				return fmt.Errorf("there are %d pause requests: %s; choose yours with --reason, or give --all", len(pauses), quoteReasons(pauses))
			}
			removed = slices.DeleteFunc(pauses, func(p v1alpha1.Pause) bool { return !chosen(p) })
			t.remove(func(p v1alpha1.Pause) bool { return chosen(p) || hasEnded(p, now) })
			return nil
		}); err != nil {
			return err
		}
		if others := t.remaining(ctx, now); len(others) > 0 {
			note(cmd, "Remediation of %s is still paused by %s.", t.name, strings.Join(others, ", "))
		}
		if len(removed) == 0 {
			return say(cmd, "Nothing to take back: %s has no such pause request in the %s.", t.name, t.source)
		}
		return say(cmd, "Took back the pause of %s: %s", t.name, quoteReasons(removed))
	})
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
