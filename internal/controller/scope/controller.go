package scope

import (
	"context"
	"reflect"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// WaitingWorkers is for a controller that makes requests to shoots or the garden: one for each shoot of a full seed,
	// so that those which hang hold up no other.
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

// Controller describes a controller that is woken for a shoot by its Extension, by the garden, and by what it names.
type Controller struct {
	Name    string
	Workers int
	// Watches are kinds in the control-plane namespace, and Cluster.
	Watches []client.Object
	Sources []crsource.Source
}

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// Add starts the controller with the manager.
func (s *Scope) Add(mgr manager.Manager, c Controller, reconciler Reconciler) error {
	b := builder.ControllerManagedBy(mgr).Named(c.Name).WithOptions(controller.Options{
		MaxConcurrentReconciles: c.Workers,
		ReconciliationTimeout:   reconcileTimeout,
		RateLimiter:             s.Retries(),
	})
	for _, kind := range append(c.Watches, &extensionsv1alpha1.Extension{}) {
		b = b.Watches(kind, handler.EnqueueRequestsFromMapFunc(itsShoot), builder.WithPredicates(Changed))
	}
	for _, source := range append(c.Sources,
		&crsource.Informer{Informer: s.Garden.Shoots, Handler: handler.EnqueueRequestsFromMapFunc(itsShoot), Predicates: []predicate.Predicate{Changed}},
		&crsource.Informer{Informer: s.Garden.Seeds, Handler: s.AllShoots(), Predicates: []predicate.Predicate{Changed}},
		crsource.Func(func(ctx context.Context, q queue) error {
			s.Garden.OnChange(func() { s.AllShoots().Generic(ctx, event.GenericEvent{}, q) })
			return nil
		}),
	) {
		b = b.WatchesRawSource(source)
	}
	return b.Complete(reconcile.Func(func(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
		defer s.leave(request.Namespace)
		if admitted, err := s.enter(ctx, request.Namespace); err != nil {
			return reconcile.Result{}, err
		} else if !admitted {
			reconciler.Forget(request.Namespace)
			return reconcile.Result{}, nil
		}
		after, err := reconciler.Reconcile(ctx, request.Namespace)
		if apierrors.IsConflict(err) || apierrors.IsAlreadyExists(err) {
			logf.FromContext(ctx).V(1).Info("Acted on an outdated view, trying again", "error", err.Error())
			return reconcile.Result{RequeueAfter: wait.Jitter(250*time.Millisecond, 1)}, nil
		} else if err != nil {
			return reconcile.Result{}, err
		}
		return reconcile.Result{RequeueAfter: after}, nil
	}))
}

func request(namespace string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}}
}

func itsShoot(_ context.Context, object client.Object) []reconcile.Request {
	namespace := object.GetNamespace()
	switch o := object.(type) {
	case *gardencorev1beta1.Shoot:
		namespace = o.Status.TechnicalID
	case *extensionsv1alpha1.Cluster:
		namespace = o.Name
	case *extensionsv1alpha1.BackupEntry:
		namespace, _ = gardenerutils.ExtractShootDetailsFromBackupEntryName(o.Name)
	}
	if namespace == "" {
		return nil
	}
	return []reconcile.Request{request(namespace)}
}

// AllShoots wakes the controller for every shoot that has our Extension.
func (s *Scope) AllShoots() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(ctx context.Context, _ client.Object) []reconcile.Request {
		extensions := &extensionsv1alpha1.ExtensionList{}
		if err := s.Cache.List(ctx, extensions, client.UnsafeDisableDeepCopy); err != nil {
			logf.FromContext(ctx).Error(err, "Could not list the Extensions; shoots will see the change at their next sync")
		}
		var requests []reconcile.Request
		for i := range extensions.Items {
			if extensions.Items[i].Spec.Type == v1alpha1.ExtensionType {
				requests = append(requests, request(extensions.Items[i].Namespace))
			}
		}
		return requests
	})
}

// Changed drops an update that leaves the projection as it was.
var Changed = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old := reflect.New(reflect.TypeOf(e.ObjectOld).Elem())
	old.Elem().Set(reflect.ValueOf(e.ObjectOld).Elem())
	old.Interface().(client.Object).SetResourceVersion(e.ObjectNew.GetResourceVersion())
	return !apiequality.Semantic.DeepEqual(old.Interface(), e.ObjectNew)
}}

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
