package care

import (
	"context"
	"errors"
	"fmt"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/access"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var errHibernated = errors.New("the shoot is hibernated")

// inputs are what one evaluation works with.
type inputs struct {
	*snapshot.Snapshot
	settings *config.Settings
	// began is when the reconciliation began, and lastRead when the shoot was last read.
	began, lastRead time.Time
	// accessWait is how much longer the shoot's cache waits for new rights there.
	accessWait time.Duration
}

// awaitInputs returns what the caches hold of a shoot or, if it cannot be judged yet, nil and when to come back.
func (r *reconciler) awaitInputs(ctx context.Context, namespace string, began time.Time) (*inputs, time.Duration, error) {
	log, period := logf.FromContext(ctx).V(1), r.Config.SyncPeriod.Duration
	if rest := r.memory.Of(namespace).restUntil.Sub(began); rest > 0 {
		return nil, rest, r.keepCachedPauses(ctx, namespace)
	}
	// A kind may turn stale or current while it is read, so the watches are asked before and after.
	wasStale := r.Watches.Stale() != nil
	s, err := r.cached.Collect(ctx, namespace, seed.ForConditions)
	if err != nil {
		return nil, 0, err
	}
	if current, err := r.keepPauses(ctx, namespace, s.Health); !current {
		return nil, period, err
	}
	if wait, err := r.awaitWatches(ctx, namespace, wasStale || r.Watches.Stale() != nil); wait > 0 || err != nil {
		log.Info("Waiting for the seed's watches to resume")
		return nil, wait, err
	}
	in := &inputs{Snapshot: s, settings: r.Resolver.Resolve(s), began: began}
	s.ErrorsSince = r.memory.Of(namespace).noteErrors(s.Shoot, began)
	r.fillInside(in)
	if snapshot.Pending(s.Garden.Err) || snapshot.Pending(s.Inside.Healthz.Err) && len(s.Previous().Conditions) == 0 {
		// Wait for the garden, which shows whether an operation explains a failure, and for the shoot, which the first verdict
		// should cover. Each of them triggers a reconciliation once it has answered or timed out.
		log.Info("Waiting for the first answer of the garden or the shoot")
		return nil, pacing.Soonest(in.accessWait, period), nil
	}
	return in, 0, nil
}

// tooEarlyFor reports whether the status would be the shoot's first, and finds nothing while the nodes are still being read.
func (in *inputs) tooEarlyFor(status v1alpha1.ShootHealthStatus) bool {
	return len(in.Previous().Conditions) == 0 && len(status.Findings) == 0 &&
		snapshot.Pending(in.Inside.Nodes.Err, in.Inside.Leases.Err, in.Inside.OSConfigs.Err)
}

// fillInside tells the shoot's cache what to read, and adds what it has read so far.
func (r *reconciler) fillInside(in *inputs) {
	if in.Hibernated() {
		r.Shoots.Drop(in.Namespace)
		in.Inside = snapshot.Unread(errHibernated)
		return
	}
	cached, wants := r.Shoots.Ensure(in.Namespace), shoot.WantsOf(in.Snapshot, in.settings)
	remediation := in.Previous().Remediation
	cached.SetUnhealthyNodes(remediation != nil && len(remediation.Nodes) > 0)
	in.accessWait = cached.Want(wants, access.Granted(in.Snapshot, wants))
	in.Inside, in.lastRead = cached.View(wants), cached.LastRead(wants)
}

// awaitWatches returns how long a verdict that is built on a stale kind must still wait. After an outage the seed takes writes
// before our watches have resumed, and every shoot would turn Unknown for a moment. So the watches get time to resume, counted
// from the seed's first answer. A kind that is still stale after that time is reported as unread. The wait never starts over,
// or a seed that fails now and then could keep an old verdict in place for good.
func (r *reconciler) awaitWatches(ctx context.Context, namespace string, stale bool) (time.Duration, error) {
	state := r.memory.Of(namespace)
	if !stale {
		state.watchesDue = time.Time{}
		return 0, nil
	}
	if state.watchesDue.IsZero() {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		key := client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}
		if err := r.Seed.Get(ctx, key, &v1alpha1.ShootHealth{}); client.IgnoreNotFound(err) != nil {
			return 0, fmt.Errorf("checking whether the seed answers: %w", err)
		}
		state.watchesDue = r.Clock.Now().Add(r.Watches.ResumesWithin())
	}
	return max(state.watchesDue.Sub(r.Clock.Now()), 0), nil
}

// keepPauses saves the pause requests of the ShootHealth, which may be nil, and restores them if it was deleted. It reports
// whether a verdict may be written: a new ShootHealth gets none before its pauses are restored, because a verdict allows repairs
// to start.
func (r *reconciler) keepPauses(ctx context.Context, namespace string, health *v1alpha1.ShootHealth) (bool, error) {
	restored, err := r.memory.Of(namespace).pauses.Sync(ctx, r.Seed, namespace, health)
	switch {
	case err == nil:
		return !restored, nil
	case health == nil || len(health.Status.Conditions) == 0:
		return false, fmt.Errorf("looking for pause requests of an earlier ShootHealth: %w", err)
	}
	logf.FromContext(ctx).Error(err, "Could not save a copy of the pause requests; the next evaluation tries again")
	return true, nil
}

// keepCachedPauses saves a new pause request at once, also while the shoot's evaluation is delayed.
func (r *reconciler) keepCachedPauses(ctx context.Context, namespace string) error {
	health := &v1alpha1.ShootHealth{}
	if err := r.Cache.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health, client.UnsafeDisableDeepCopy); err != nil {
		return client.IgnoreNotFound(err)
	}
	_, err := r.keepPauses(ctx, namespace, health)
	return err
}
