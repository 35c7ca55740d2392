package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	retryPause = 2 * time.Second
	// watchPeriod bounds how long a connection that has died silently can pass for a seed in which nothing changes.
	watchPeriod = time.Minute
)

// follower prints what has changed since it last printed.
type follower struct {
	*statusCommand
	out     io.Writer
	printer *view.Printer
	shown   map[string]v1alpha1.ShootHealth
}

// follow runs until it is interrupted. It outlasts an outage of the seed, but not the loss of its credentials.
func (c *statusCommand) follow(cmd *cobra.Command, seed seedView, all *v1alpha1.ShootHealthList) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	config := rest.CopyConfig(seed.live.config)
	config.Timeout = 0
	patient, err := source.Connect(config)
	if err != nil {
		return err
	}
	f := &follower{statusCommand: c, out: cmd.OutOrStdout(), printer: view.New(cmd.OutOrStdout()), shown: map[string]v1alpha1.ShootHealth{}}
	for lost := false; ; {
		if err == nil {
			if lost {
				note(cmd, "The seed answers again.")
			}
			lost = false
			if err := f.catchUp(all.Items); err != nil {
				return err
			}
			err = f.watch(ctx, patient, all.ResourceVersion)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case source.Denied(err), errors.Is(err, errOutput):
			return seed.live.advise(err)
		case err != nil && !lost:
			lost = true
			note(cmd, "What is shown may be out of date; trying again: %v", seed.live.advise(err))
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(retryPause):
		}
		all, err = c.list(ctx, seed.live.Connection)
	}
}

var errOutput = errors.New("writing the output")

// watch returns nil if it is merely time to list again.
func (f *follower) watch(ctx context.Context, seed client.WithWatch, version string) error {
	ctx, cancel := context.WithTimeout(ctx, watchPeriod)
	defer cancel()
	changes, err := seed.Watch(ctx, &v1alpha1.ShootHealthList{}, &client.ListOptions{Namespace: f.namespace, Raw: &metav1.ListOptions{ResourceVersion: version}})
	if err != nil {
		return err
	}
	defer changes.Stop()
	for event := range changes.ResultChan() {
		health, ok := event.Object.(*v1alpha1.ShootHealth)
		switch {
		case !ok:
			if err := apierrors.FromObject(event.Object); ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
				return err
			}
			return nil
		case event.Type == watch.Deleted:
			err = f.remove(health.Namespace)
		default:
			err = f.show(*presentable(health))
		}
		if err != nil {
			return fmt.Errorf("%w: %w", errOutput, err)
		}
	}
	return nil
}

func (f *follower) catchUp(all []v1alpha1.ShootHealth) error {
	for _, namespace := range slices.Sorted(maps.Keys(f.shown)) {
		if !slices.ContainsFunc(all, func(health v1alpha1.ShootHealth) bool { return health.Namespace == namespace }) {
			if err := f.remove(namespace); err != nil {
				return err
			}
		}
	}
	return f.show(all...)
}

// show also prints the change by which a shoot leaves the filter: its recovery is what one is waiting for.
func (f *follower) show(shoots ...v1alpha1.ShootHealth) error {
	var changed []v1alpha1.ShootHealth
	for _, health := range shoots {
		last, shown := f.shown[health.Namespace]
		same := shown && (last.ResourceVersion == health.ResourceVersion || f.output == "" && view.SameRow(last, health))
		if !same && (shown || f.wanted(health)) {
			changed = append(changed, health)
		}
		if delete(f.shown, health.Namespace); f.wanted(health) {
			f.shown[health.Namespace] = health
		}
	}
	if f.output == "" {
		return f.printer.Table(changed, time.Now())
	}
	for _, health := range changed {
		if f.output == formatYAML {
			if _, err := io.WriteString(f.out, "---\n"); err != nil {
				return err
			}
		}
		if err := f.output.print(f.out, health); err != nil {
			return err
		}
	}
	return nil
}

func (f *follower) remove(namespace string) error {
	_, shown := f.shown[namespace]
	if delete(f.shown, namespace); !shown || f.output != "" {
		return nil
	}
	return f.printer.Removed(namespace)
}
