package cli

import (
	"context"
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

// A requestKind is what differs between pauses and mutes.
type requestKind struct {
	noun string
	key  config.RequestKey
	// stillHeld is the note for a target's name and the requests that remain.
	stillHeld string
	remaining func(ctx context.Context, t *pausable, caller pauser, now time.Time) []string
}

// requestCommand makes a pause or a mute, or takes one back.
type requestCommand struct {
	pauseTarget
	reason string
	length time.Duration
	all    bool
}

func newRequestCommand(kind *requestKind) requestCommand {
	return requestCommand{pauseTarget: pauseTarget{kind: kind}}
}

func (c *requestCommand) addRequestFlags(cmd *cobra.Command) {
	c.addTargetFlags(cmd)
	cmd.Flags().StringVar(&c.reason, "reason", "", "`TEXT` that says why")
	lengthVar(cmd, &c.length, "for", 0, "end after or at `TIME`, such as 2h or 18:00")
}

func (c *requestCommand) addTakeBackFlags(cmd *cobra.Command) {
	c.addTargetFlags(cmd)
	cmd.Flags().StringVar(&c.reason, "reason", "", "take back the request with this `TEXT`")
	cmd.Flags().BoolVar(&c.all, "all", false, "take back everyone's requests")
}

// request returns what the flags ask for, without a user.
func (c *requestCommand) request(now time.Time) (v1alpha1.Pause, error) {
	request := v1alpha1.Pause{Reason: strings.TrimSpace(c.reason), Since: new(metav1.NewTime(now))}
	switch {
	case request.Reason == "":
		return request, fmt.Errorf(`say why, with --reason "..."; whoever finds the %s will want to know`, c.kind.noun)
	case len(request.Reason) > config.MaxPauseReasonBytes || strings.ContainsFunc(request.Reason, unicode.IsControl):
		return request, fmt.Errorf("--reason must be one line of at most %d bytes", config.MaxPauseReasonBytes)
	case c.length > 0:
		request.Until = new(metav1.NewTime(now.Add(c.length)))
	}
	return request, nil
}

// put stores the request in the place of the caller's own with the same reason.
func (c *requestCommand) put(ctx context.Context, t *pausable, caller pauser, request v1alpha1.Pause) error {
	reason := strings.TrimSpace(c.reason)
	return t.change(ctx, func() error {
		t.remove(request.Since.Time, func(p v1alpha1.Pause) bool { return caller.owns(p) && caller.hasReason(p, reason) })
		t.add(request)
		return nil
	})
}

func (c *requestCommand) takeBack(cmd *cobra.Command, args []string) error {
	ctx, now, reason, noun := cmd.Context(), time.Now(), strings.TrimSpace(c.reason), c.kind.noun
	switch {
	case reason == "" && cmd.Flags().Changed("reason"):
		return errors.New("--reason is empty; give the request's reason, or leave the flag out")
	case c.allSeeds && !c.all && reason == "":
		return errors.New("with --all-seeds, choose your request with --reason, or give --all")
	}
	targets, caller, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	named := func(p v1alpha1.Pause) bool { return reason == "" || caller.hasReason(p, reason) }
	chosen := func(p v1alpha1.Pause) bool { return named(p) && (c.all || caller.owns(p)) }
	// With --all-seeds, some Seeds may lack the request. It is an error, probably a typo, only if no target has it.
	somewhere := slices.ContainsFunc(targets, func(t *pausable) bool { return slices.ContainsFunc(t.requests(now), chosen) })
	return eachTarget(cmd, targets, func(t *pausable) error {
		var removed []v1alpha1.Pause
		if err := t.change(ctx, func() error {
			requests := t.requests(now)
			removed = slices.DeleteFunc(slices.Clone(requests), func(p v1alpha1.Pause) bool { return !chosen(p) })
			switch {
			case !somewhere && slices.ContainsFunc(requests, named):
				return errNotYours(caller, slices.DeleteFunc(requests, func(p v1alpha1.Pause) bool { return !named(p) }))
			case !somewhere && len(requests) > 0:
				return fmt.Errorf("there is no %s request %q, only %s", noun, reason, listPauses(caller, requests))
			case reason == "" && !c.all && len(removed) > 1:
				// Several people may share one user.
				return fmt.Errorf("there are %d %s requests of yours: %s; choose one with --reason",
					len(removed), noun, quoteReasons(removed))
			}
			t.remove(now, chosen)
			return nil
		}); err != nil {
			return err
		}
		if others := c.kind.remaining(ctx, t, caller, now); len(others) > 0 {
			note(cmd, c.kind.stillHeld, t.name, strings.Join(others, ", "))
		}
		if len(removed) == 0 {
			return say(cmd, "Nothing to take back: %s has no such %s request in the %s.", t.name, noun, t.source)
		}
		return say(cmd, "Took back the %s of %s: %s", noun, t.name, listPauses(caller, removed))
	})
}

func errNotYours(caller pauser, requests []v1alpha1.Pause) error {
	why := lo.Ternary(caller.name == "", "your name could not be learned", fmt.Sprintf("you are %q", caller.name))
	return fmt.Errorf("nothing was taken back, since %s and the request is not yours: %s; add --all to take back other people's requests",
		why, listPauses(caller, requests))
}

// untilClause is empty for a request without an end.
func untilClause(request v1alpha1.Pause) string {
	if request.Until == nil {
		return ""
	}
	return " until " + query.Timestamp(request.Until.Time)
}

// eachTarget goes on after an error, so that one object that cannot be changed does not keep the others from being changed.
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
		return fmt.Errorf("%d of %d %s were not changed; it is safe to run the command again",
			failed, len(targets), lo.Ternary(targets[0].source == v1alpha1.PauseInShootHealth, "shoots", "seeds"))
	}
	return nil
}
