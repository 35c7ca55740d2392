package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// resyncPeriod is how often each shoot is reconciled without a change, to save a ledger that a sender could not save.
	resyncPeriod = time.Minute
	// pollPeriod is for waiting on something in memory, which takes no request.
	pollPeriod = time.Second
)

// The reconciler adds changes to the ledgers. It never waits for a receiver: that is the senders' job.
type reconciler struct {
	seed      client.Reader
	collector seed.Collector
	store     *store
	routes    []notify.Route
	senders   []*sender
	// routesIncomplete is true if the configuration has a mistake, which may have cost a channel its route.
	routesIncomplete bool
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	for _, s := range r.senders {
		defer s.wake()
	}

	health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: request.Namespace}}
	if err := r.seed.Get(ctx, request.NamespacedName, health); client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, fmt.Errorf("reading the ShootHealth: %w", err)
	}
	if err := r.store.open(ctx, request.Namespace, health.UID); err != nil {
		return reconcile.Result{}, err
	}
	if health.UID == "" || health.DeletionTimestamp != nil {
		return r.finish(ctx, health)
	}
	return r.observe(ctx, health)
}

// observe announces what is new about a shoot.
func (r *reconciler) observe(ctx context.Context, health *v1alpha1.ShootHealth) (reconcile.Result, error) {
	identity, err := r.collector.Collect(ctx, health.Namespace, seed.ForIdentity)
	if err != nil {
		return reconcile.Result{}, fmt.Errorf("finding the Shoot: %w", err)
	}
	if snapshot.Pending(identity.Garden.Err) {
		log.FromContext(ctx).V(1).Info("Waiting for the garden, which has the Shoot's labels and annotations")
		return reconcile.Result{RequeueAfter: pollPeriod}, nil
	}
	repairs := &v1alpha1.NodeRemediationList{}
	if err := r.seed.List(ctx, repairs, client.InNamespace(health.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, fmt.Errorf("listing the NodeRemediations: %w", err)
	}

	observation := notify.Observation{
		Shoot: withPresentReceivers(identity), GardenUnread: identity.Garden.Shoot == nil, Health: health, Repairs: repairs.Items, Now: time.Now(),
		RoutesIncomplete: r.routesIncomplete,
	}
	var again time.Time
	r.store.edit(health.Namespace, func(ledger *notify.Ledger) {
		var dropped []notify.Entry
		dropped, again = ledger.Observe(observation, r.routes)
		countDropped(ctx, dropped)
	})
	if err := r.store.save(ctx, health.Namespace); err != nil {
		return reconcile.Result{}, err
	}
	after := wait.Jitter(resyncPeriod, 0.2)
	if !again.IsZero() {
		log.FromContext(ctx).V(1).Info("Holding news back, in case there is any", "until", again)
		after = min(after, again.Sub(observation.Now))
	}
	return reconcile.Result{RequeueAfter: after}, nil
}

// hasAllLedgers reports whether each shoot's ledger has been read.
func (r *reconciler) hasAllLedgers(ctx context.Context) (bool, error) {
	all := &v1alpha1.ShootHealthList{}
	err := r.seed.List(ctx, all, client.UnsafeDisableDeepCopy)
	return err == nil && lo.EveryBy(all.Items, func(health v1alpha1.ShootHealth) bool { return r.store.get(health.Namespace) != nil }), nil
}

// finish is for a shoot without a ShootHealth. If the shoot has left, it announces the end of what is open. It removes the
// ledger once that owes no more messages.
func (r *reconciler) finish(ctx context.Context, health *v1alpha1.ShootHealth) (reconcile.Result, error) {
	namespace := health.Namespace
	identity, err := r.collector.Collect(ctx, namespace, seed.ForIdentity)
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, fmt.Errorf("finding the Shoot: %w", err)
	}
	var keep, sending bool
	r.store.edit(namespace, func(ledger *notify.Ledger) {
		if why := departure(identity); why != "" {
			last := notify.Observation{Shoot: withPresentReceivers(identity), Health: health, Now: time.Now(), RoutesIncomplete: r.routesIncomplete}
			countDropped(ctx, ledger.Close(last, why, r.routes))
		}
		keep = ledger.OwesMessages()
		sending = slices.ContainsFunc(r.senders, func(s *sender) bool { return len(ledger.Pending(s.config.Name)) > 0 })
	})
	if !keep {
		return reconcile.Result{}, r.store.remove(ctx, namespace)
	}
	if err := r.store.save(ctx, namespace); err != nil {
		return reconcile.Result{}, err
	}
	if sending {
		return reconcile.Result{RequeueAfter: pollPeriod}, nil
	}
	return reconcile.Result{RequeueAfter: resyncPeriod}, nil
}

// withPresentReceivers returns the Shoot with the mail addresses that it has in the garden. The rest of its spec is the Cluster's,
// which is as old as the last reconciliation.
func withPresentReceivers(s *snapshot.Snapshot) *gardencorev1beta1.Shoot {
	if s == nil || s.Garden.Shoot == nil {
		return lo.FromPtr(s).Shoot
	}
	shoot := *s.Shoot
	shoot.Spec.Monitoring = s.Garden.Shoot.Spec.Monitoring
	return &shoot
}

// departure says why the shoot has left our care. It is empty if the care controller will write the ShootHealth again.
func departure(s *snapshot.Snapshot) string {
	switch {
	case s == nil:
		return "The shoot has left the seed."
	case s.Shoot.DeletionTimestamp != nil:
		return "The shoot is being deleted."
	case s.Migrating():
		return "The control plane moves to another seed."
	case s.Extension == nil, s.Extension.DeletionTimestamp != nil, s.SelfHosted():
		return "The extension was switched off."
	}
	return ""
}

func countDropped(ctx context.Context, dropped []notify.Entry) {
	for _, entry := range dropped {
		log.FromContext(ctx).Info("Dropped a notification, because too many wait", "type", entry.Change.Type, "channels", entry.Pending)
		for _, channel := range entry.Pending {
			deliveries.WithLabelValues(channel, outcomeDropped).Inc()
		}
	}
}
