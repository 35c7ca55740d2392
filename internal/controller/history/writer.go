package history

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// A shoot's history is written up to writeBurst times in a row, and after that once in writeEvery, like its ShootHealth.
const (
	writeBurst = 20
	writeEvery = 2 * time.Second
)

// enqueue has the change written, as soon as the seed takes it.
func (r *Recorder) enqueue(namespace string, change history.Change) {
	r.lease.backlogs.add(namespace, change)
	r.due.Add(scope.Request(namespace))
}

// writeBacklog writes what a shoot's history lacks, whether or not the shoot is still in our care.
func (r *Recorder) writeBacklog(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	namespace := request.Namespace
	if !r.lease.backlogs.waiting(namespace) {
		return reconcile.Result{}, nil
	}
	if wait := r.writes.Of(namespace).Take(r.clock.Now(), writeBurst, writeEvery); wait > 0 {
		logf.FromContext(ctx).V(1).Info("Delaying the history's write, because the shoot changes too often", "wait", wait)
		return reconcile.Result{RequeueAfter: wait}, nil
	}
	_, err := r.change(ctx, namespace, nil)
	if apierrors.IsNotFound(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		// The shoot has gone, and its history with it.
		r.lease.backlogs.written(namespace)
		return reconcile.Result{}, nil
	}
	return reconcile.Result{}, err
}

// writeInherited has the backlogs of an earlier leader written for the shoots that are no longer in our care. For the others, the
// first observation has done that within one period.
func (r *Recorder) writeInherited(ctx context.Context) error {
	// The only error is that the context has ended.
	_ = wait.PollUntilContextCancel(ctx, r.period, false, func(context.Context) (bool, error) {
		for namespace := range r.lease.backlogs.starts() {
			r.due.Add(scope.Request(namespace))
		}
		return false, nil
	})
	return nil
}
