// Package notify is the controller that tells the operator's channels when a shoot's health changes or a repair starts
// or ends. It reads ShootHealth and NodeRemediation, and writes nothing in the seed but its own ConfigMap.
package notify

import (
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/manager"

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
	for _, config := range s.Config.Notifications {
		route, err := notify.NewRoute(config)
		if err != nil {
			return err
		}
		receiver := &channel.Channel{Config: config, Secrets: mgr.GetAPIReader(), Namespace: namespace, Garden: s.Garden.Live}
		sender := newSender(config, receiver, r.store, mgr.GetLogger().WithName(name))
		if err := mgr.Add(sender); err != nil {
			return err
		}
		r.routes, r.senders = append(r.routes, route), append(r.senders, sender)
	}

	return builder.ControllerManagedBy(mgr).
		Named(name).
		For(&v1alpha1.ShootHealth{}).
		Watches(&v1alpha1.NodeRemediation{}, handler.EnqueueRequestsFromMapFunc(scope.ItsShoot)).
		WithOptions(controller.Options{MaxConcurrentReconciles: 5}).
		Complete(r)
}
