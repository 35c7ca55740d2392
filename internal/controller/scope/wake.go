package scope

import (
	"context"
	"reflect"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	"github.com/samber/lo"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Request returns the request with which every controller works on a shoot.
func Request(namespace string) reconcile.Request {
	return reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}}
}

// ItsShoot maps an object of the seed or the garden to the shoot that it belongs to.
func ItsShoot(_ context.Context, object client.Object) []reconcile.Request {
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
	return []reconcile.Request{Request(namespace)}
}

// AllShoots wakes the controller for every shoot in our care.
func (s *Scope) AllShoots() handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(context.Context, client.Object) []reconcile.Request {
		return lo.Map(s.gate.namespaces(), func(namespace string, _ int) reconcile.Request { return Request(namespace) })
	})
}

// onStaleness wakes the controller for every shoot when our view of the seed or the garden becomes stale, or current again.
func (s *Scope) onStaleness(ctx context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	wake := func() { s.AllShoots().Generic(ctx, event.GenericEvent{}, queue) }
	s.Garden.Guard.OnChange(wake)
	s.Garden.Mutes.Guard.OnChange(wake)
	s.Watches.OnChange(wake)
	return nil
}

// afterFirstList drops the events for the objects that an informer finds when it starts.
var afterFirstList = predicate.Funcs{CreateFunc: func(e event.CreateEvent) bool { return !e.IsInInitialList }}

// Changed drops an update that changes nothing in the trimmed object but its resource version. It compares a shallow copy,
// because the cache's objects must not be changed.
var Changed = predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool {
	old := reflect.New(reflect.TypeOf(e.ObjectOld).Elem())
	old.Elem().Set(reflect.ValueOf(e.ObjectOld).Elem())
	old.Interface().(client.Object).SetResourceVersion(e.ObjectNew.GetResourceVersion())
	return !reflect.DeepEqual(old.Interface(), e.ObjectNew)
}}
