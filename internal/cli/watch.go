package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	retryPause = 2 * time.Second
	// watchPeriod is how long one watch runs. It limits how long a dead connection can be mistaken for a seed without changes.
	watchPeriod = time.Minute
	// heartbeatPeriod is how often the heartbeat is read meanwhile. An operator that has died causes no change to watch.
	heartbeatPeriod = 10 * time.Second
)

// follower prints what has changed since it last printed.
type follower struct {
	*statusCommand
	out   io.Writer
	seed  *cluster
	beat  heartbeat
	shown map[string]v1alpha1.ShootHealth
}

// follow lists and watches until it is interrupted. It retries during an outage of the seed, but fails if its credentials are
// refused.
func (c *statusCommand) follow(cmd *cobra.Command, seed clusterView, all *v1alpha1.ShootHealthList) error {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	config := rest.CopyConfig(seed.live.config)
	config.Timeout = 0
	noTimeout, err := shootclient.Connect(config)
	if err != nil {
		return err
	}
	f := &follower{statusCommand: c, out: cmd.OutOrStdout(), seed: seed.live, shown: map[string]v1alpha1.ShootHealth{}}
	for lost := false; ; {
		if err == nil {
			if lost {
				note(cmd, "The seed answers again.")
			}
			lost = false
			if beat := f.readHeartbeat(ctx); ctx.Err() == nil {
				if beat.warning() != f.beat.warning() {
					note(cmd, "%s", cmp.Or(beat.warning(), "The operator's heartbeat is current again."))
				}
				f.beat = beat
			}
			if err := f.catchUp(all.Items); err != nil {
				return err
			}
			err = f.watch(ctx, noTimeout, all.ResourceVersion)
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case observe.Denied(err), errors.Is(err, errOutput):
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
		all, err = listHealths(ctx, seed.live.Connection, c.namespace)
	}
}

var errOutput = errors.New("writing the output")

// watch prints the changes for one watchPeriod. It returns nil if the watch has simply ended or the heartbeat says something
// new, and the caller should list again.
func (f *follower) watch(ctx context.Context, seed client.WithWatch, version string) error {
	ctx, cancel := context.WithTimeout(ctx, watchPeriod)
	defer cancel()
	changes, err := seed.Watch(ctx, &v1alpha1.ShootHealthList{}, &client.ListOptions{Namespace: f.namespace, Raw: &metav1.ListOptions{ResourceVersion: version}})
	if err != nil {
		return err
	}
	defer changes.Stop()
	for beats := time.Tick(heartbeatPeriod); ; {
		var event watch.Event
		select {
		case event = <-changes.ResultChan():
		case <-beats:
			if f.readHeartbeat(ctx) == f.beat {
				continue
			}
		}
		health, ok := event.Object.(*v1alpha1.ShootHealth)
		switch {
		case event.Object == nil:
			return nil
		case !ok:
			if err := apierrors.FromObject(event.Object); ctx.Err() == nil && !apierrors.IsResourceExpired(err) {
				return err
			}
			return nil
		case event.Type == watch.Deleted:
			err = f.remove(health.Namespace)
		default:
			err = f.show(f.beat.qualify(*presentable(health)))
		}
		if err != nil {
			return fmt.Errorf("%w: %w", errOutput, err)
		}
	}
}

// readHeartbeat reads past the cluster's memory of a timeout, since a seed that hung may answer again.
func (f *follower) readHeartbeat(ctx context.Context) heartbeat {
	return readHeartbeat(ctx, clusterView{Reader: f.seed.Connection, live: f.seed, now: time.Now()})
}

func (f *follower) catchUp(all []v1alpha1.ShootHealth) error {
	f.beat.qualifyAll(all)
	for _, namespace := range slices.Sorted(maps.Keys(f.shown)) {
		if !slices.ContainsFunc(all, func(health v1alpha1.ShootHealth) bool { return health.Namespace == namespace }) {
			if err := f.remove(namespace); err != nil {
				return err
			}
		}
	}
	view.SortWorstFirst(all)
	return f.show(all...)
}

// show prints a shoot's change. That includes the change by which the shoot stops matching the filter, since users wait for
// recoveries.
func (f *follower) show(shoots ...v1alpha1.ShootHealth) error {
	var changed []v1alpha1.ShootHealth
	for _, health := range shoots {
		last, shown := f.shown[health.Namespace]
		same := shown && (apiequality.Semantic.DeepEqual(last, health) || f.output == "" && f.printer.SameRow(last, health))
		if !same && (shown || f.wanted(health)) {
			changed = append(changed, health)
		}
		delete(f.shown, health.Namespace)
		if f.wanted(health) {
			f.shown[health.Namespace] = health
		}
	}
	if f.output == "" {
		return f.printer.Table(view.OneSeed, changed, nil, time.Now())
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
	delete(f.shown, namespace)
	if !shown || f.output != "" {
		return nil
	}
	return f.printer.Removed(namespace)
}
