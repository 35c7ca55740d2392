package scope

import (
	"context"
	"slices"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
)

const (
	// WaitingWorkers is the number of workers for a controller that makes requests to shoots or the garden. There is one for each
	// shoot of a full seed, so that shoots that hang delay no others.
	WaitingWorkers = 256
	// reconcileTimeout ends a reconciliation that waits for a cluster.
	reconcileTimeout = 90 * time.Second
)

// Reconciler works on one shoot at a time, by control-plane namespace.
type Reconciler interface {
	// Reconcile returns when to come back, or zero to wait for a change.
	Reconcile(ctx context.Context, namespace string) (time.Duration, error)
	// Forget drops what is remembered about a shoot that is not in our care.
	Forget(namespace string)
}

// Controller describes a controller. Besides Watches and Sources, a change of our Extension, of the garden's Shoot or of
// the Seed always wakes it.
type Controller struct {
	Name    string
	Workers int
	// Watches are kinds in the control-plane namespace, and Cluster.
	Watches []client.Object
	Sources []crsource.Source
}

// Add starts the controller with the manager.
func (s *Scope) Add(mgr manager.Manager, c Controller, reconciler Reconciler) error {
	b := builder.ControllerManagedBy(mgr).Named(c.Name).WithOptions(controller.Options{
		MaxConcurrentReconciles: c.Workers,
		ReconciliationTimeout:   reconcileTimeout,
		RateLimiter:             s.Retries(),
	})
	for _, kind := range append(c.Watches, &extensionsv1alpha1.Extension{}) {
		if seed.IsMachine(kind) {
			// As a Func, the source is not waited for. onStaleness wakes every shoot once the Machines are listed.
			b = b.WatchesRawSource(crsource.Func(crsource.Kind(s.Machines.Cache, kind, handler.EnqueueRequestsFromMapFunc(ItsShoot), Changed, afterFirstList).Start))
		} else {
			b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(ItsShoot), builder.WithPredicates(Changed))
		}
	}
	for _, source := range append(c.Sources,
		&crsource.Informer{Informer: s.Garden.Shoots, Handler: handler.EnqueueRequestsFromMapFunc(ItsShoot), Predicates: []predicate.Predicate{Changed}},
		&crsource.Informer{Informer: s.Garden.Seeds, Handler: s.AllShoots(), Predicates: []predicate.Predicate{Changed}},
		crsource.Func(s.onStaleness),
	) {
		b = b.WatchesRawSource(source)
	}
	return b.Complete(s.gated(reconciler))
}

// gated calls the reconciler only for the shoots that we look after, and turns its result into a requeue.
func (s *Scope) gated(reconciler Reconciler) reconcile.Func {
	return func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		log := logf.FromContext(ctx).V(1)
		defer s.gate.leave(request.Namespace)
		if admitted, err := s.gate.enter(ctx, s.Cache, request.Namespace); err != nil {
			return reconcile.Result{}, err
		} else if !admitted {
			log.Info("Leaving the shoot alone, because it is not in our care")
			reconciler.Forget(request.Namespace)
			return reconcile.Result{}, nil
		}
		after, err := reconciler.Reconcile(ctx, request.Namespace)
		switch {
		case onlyConflicts(err):
			log.Info("Acted on an outdated view, trying again", "error", err.Error())
			after = wait.Jitter(250*time.Millisecond, 1)
		case err != nil:
			return reconcile.Result{}, err
		case s.Watches.Stale() != nil:
			// A stale watch delivers no events, so poll until it is current again.
			after = pacing.Soonest(after, wait.Jitter(s.Config.SyncPeriod.Duration/2, 0.5))
		}
		return reconcile.Result{RequeueAfter: after}, nil
	}
}

// onlyConflicts reports whether the error, or every one that is joined in it, says that a write met a newer object.
func onlyConflicts(err error) bool {
	switch wrapper := err.(type) { //nolint:errorlint // errors.As would stop at the first match.
	case interface{ Unwrap() []error }:
		return !slices.ContainsFunc(wrapper.Unwrap(), func(err error) bool { return !onlyConflicts(err) })
	case interface{ Unwrap() error }:
		return onlyConflicts(wrapper.Unwrap())
	}
	return apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err)
}

// Retries backs off with jitter, and never for longer than a sync period.
func (s *Scope) Retries() workqueue.TypedRateLimiter[reconcile.Request] {
	return jittered{workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](100*time.Millisecond, s.Config.SyncPeriod.Duration/2)}
}

type jittered struct {
	workqueue.TypedRateLimiter[reconcile.Request]
}

func (j jittered) When(item reconcile.Request) time.Duration {
	return wait.Jitter(j.TypedRateLimiter.When(item), 0.5)
}
