package shootcache

import (
	"context"
	"sync"

	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// Wakeups is a source of requests for any number of controllers, about news that no informer brings. The zero value is ready.
type Wakeups struct {
	mutex  sync.RWMutex
	queues []workqueue.TypedInterface[reconcile.Request]
}

// Start subscribes a controller.
func (w *Wakeups) Start(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.queues = append(w.queues, queue)
	return nil
}

// Wake has each of the controllers work on the shoot with that control-plane namespace.
func (w *Wakeups) Wake(namespace string) {
	w.mutex.RLock()
	defer w.mutex.RUnlock()
	for _, queue := range w.queues {
		queue.Add(reconcile.Request{NamespacedName: client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}})
	}
}
