// Package notify is the controller that tells the operator's channels when a shoot's health changes or a repair starts
// or ends. It reads ShootHealth and NodeRemediation, and writes nothing in the seed but its own ConfigMap.
package notify

import (
	"context"
	"slices"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/notify"
)

const name = "notify"

// Add adds the controller, and a sender for each channel, to the manager. They run on the leader only, and without any
// channel not at all. The channels' Secrets are in the namespace, which is the extension's own.
func Add(mgr manager.Manager, s *scope.Scope, namespace string) error {
	if len(s.Config.Notifications) == 0 {
		return nil
	}
	r := &reconciler{seed: mgr.GetClient(), collector: s.Cached(), store: newStore(mgr.GetAPIReader(), mgr.GetClient())}
	r.routesIncomplete = s.Config.Invalid != nil
	for _, config := range s.Config.Notifications {
		route, err := notify.NewRoute(config)
		if err != nil {
			return err
		}
		receiver := &channel.Channel{Config: config, Secrets: mgr.GetAPIReader(), Namespace: namespace, Garden: s.Garden.Live}
		sender := newSender(config, receiver, r.store, mgr.GetLogger().WithName(name))
		sender.complete = r.hasAllLedgers
		if err := mgr.Add(sender); err != nil {
			return err
		}
		r.routes, r.senders = append(r.routes, route), append(r.senders, sender)
	}

	return builder.ControllerManagedBy(mgr).
		Named(name).
		For(&v1alpha1.ShootHealth{}).
		Watches(&v1alpha1.NodeRemediation{}, handler.EnqueueRequestsFromMapFunc(scope.ItsShoot)).
		// A ledger can outlive its ShootHealth, so a new leader looks for one in every control-plane namespace.
		Watches(&extensionsv1alpha1.Cluster{}, handler.EnqueueRequestsFromMapFunc(scope.ItsShoot), builder.WithPredicates(atStart)).
		WatchesRawSource(&source.Informer{
			Informer: s.Garden.Shoots, Handler: handler.EnqueueRequestsFromMapFunc(r.ifOpen),
			Predicates: []predicate.Predicate{predicate.Or[client.Object](predicate.AnnotationChangedPredicate{}, predicate.LabelChangedPredicate{})},
		}).
		WithOptions(controller.Options{MaxConcurrentReconciles: 5}).
		Complete(r)
}

// atStart lets through only the objects that the cache finds when it starts.
var atStart = predicate.Funcs{
	CreateFunc: func(e event.CreateEvent) bool { return e.IsInInitialList },
	UpdateFunc: func(event.UpdateEvent) bool { return false },
	DeleteFunc: func(event.DeleteEvent) bool { return false },
}

// ifOpen maps a Shoot to its request if it has a ledger, so that the seed's other shoots cost nothing.
func (r *reconciler) ifOpen(ctx context.Context, shoot client.Object) []reconcile.Request {
	return slices.DeleteFunc(scope.ItsShoot(ctx, shoot), func(request reconcile.Request) bool { return r.store.get(request.Namespace) == nil })
}
