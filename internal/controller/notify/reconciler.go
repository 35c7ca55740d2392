package notify

import (
	"context"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

// resyncPeriod is how often each shoot is reconciled without a change, to notice new labels on the Shoot and to save a ledger
// that a sender could not save.
const resyncPeriod = time.Minute

// The reconciler adds changes to the ledgers. It never waits for a receiver: that is the senders' job.
type reconciler struct {
	seed      client.Reader
	collector seed.Collector
	store     *store
	routes    []notify.Route
	senders   []*sender
}

func (r *reconciler) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	for _, s := range r.senders {
		defer s.wake()
	}

	health := &v1alpha1.ShootHealth{}
	switch err := r.seed.Get(ctx, request.NamespacedName, health); {
	case apierrors.IsNotFound(err), err == nil && health.DeletionTimestamp != nil:
		return reconcile.Result{}, r.store.remove(ctx, request.Namespace)
	case err != nil:
		return reconcile.Result{}, fmt.Errorf("reading the ShootHealth: %w", err)
	}
	if err := r.store.open(ctx, health); err != nil {
		return reconcile.Result{}, err
	}
	identity, err := r.collector.Collect(ctx, request.Namespace, seed.ForIdentity)
	if err != nil {
		return reconcile.Result{}, fmt.Errorf("finding the Shoot: %w", err)
	}
	repairs := &v1alpha1.NodeRemediationList{}
	if err := r.seed.List(ctx, repairs, client.InNamespace(request.Namespace), client.UnsafeDisableDeepCopy); err != nil {
		return reconcile.Result{}, fmt.Errorf("listing the NodeRemediations: %w", err)
	}

	var dropped []notify.Entry
	observation := notify.Observation{Shoot: identity.Shoot, Health: health, Repairs: repairs.Items, Now: time.Now()}
	r.store.edit(request.Namespace, func(ledger *notify.Ledger) { dropped = ledger.Observe(observation, r.routes) })
	for _, entry := range dropped {
		log.FromContext(ctx).Info("Dropped a notification, because too many wait", "type", entry.Change.Type, "channels", entry.Pending)
		for _, channel := range entry.Pending {
			deliveries.WithLabelValues(channel, outcomeDropped).Inc()
		}
	}
	if err := r.store.save(ctx, request.Namespace); err != nil {
		return reconcile.Result{}, err
	}
	if observation.AwaitsEvidence() {
		log.FromContext(ctx).V(1).Info("Holding failures back until their evidence has been read")
		return reconcile.Result{RequeueAfter: notify.EvidenceWait / 4}, nil
	}
	return reconcile.Result{RequeueAfter: wait.Jitter(resyncPeriod, 0.2)}, nil
}
