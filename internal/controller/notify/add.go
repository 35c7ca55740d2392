// Package notify is the controller that tells the operator's channels when a shoot's health changes or a repair starts
// or ends. It reads ShootHealth and NodeRemediation, and writes nothing in the seed but its own ConfigMap.
package notify

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/notify/channel"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const name = "notify"

// Options is what the controller needs besides the seed's manager.
type Options struct {
	// Channels are defaulted and valid. Without any, the controller does not run.
	Channels []v1alpha1.Notification
	// Namespace is the extension's own, where the channels' Secrets are.
	Namespace string
	// Garden creates Events.
	Garden client.Writer
	// Collector finds the Shoot of a control-plane namespace. It reads from caches.
	Collector source.Collector
}

// Add adds the controller, and a sender for each channel, to the manager. They run on the leader only.
func Add(mgr manager.Manager, options Options) error {
	if len(options.Channels) == 0 {
		return nil
	}
	r := &reconciler{seed: mgr.GetClient(), collector: options.Collector, store: newStore(mgr.GetAPIReader(), mgr.GetClient())}
	for _, config := range options.Channels {
		route, err := notify.NewRoute(config)
		if err != nil {
			return err
		}
		receiver := &channel.Channel{Config: config, Secrets: mgr.GetAPIReader(), Namespace: options.Namespace, Garden: options.Garden}
		s := newSender(config, receiver, r.store, mgr.GetLogger().WithName(name))
		if err := mgr.Add(s); err != nil {
			return err
		}
		r.routes, r.senders = append(r.routes, route), append(r.senders, s)
	}
	toShootHealth := handler.EnqueueRequestsFromMapFunc(func(_ context.Context, repair client.Object) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: client.ObjectKey{Namespace: repair.GetNamespace(), Name: v1alpha1.ShootHealthName}}}
	})
	return builder.ControllerManagedBy(mgr).
		Named(name).
		For(&v1alpha1.ShootHealth{}).
		Watches(&v1alpha1.NodeRemediation{}, toShootHealth).
		WithOptions(controller.Options{MaxConcurrentReconciles: 5}).
		Complete(r)
}
