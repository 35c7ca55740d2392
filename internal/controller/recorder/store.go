package recorder

import (
	"context"
	"fmt"
	"time"

	apiequality "k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

// An edit changes a history, given the times in which the extension ran.
type edit func(*v1alpha1.ShootHistoryStatus, history.Coverage)

// Close ends the open incidents of a shoot whose extension is switched off. Its time counts as unobserved from now on.
func (r *Recorder) Close(ctx context.Context, namespace string) error {
	_, err := r.change(ctx, namespace, func(status *v1alpha1.ShootHistoryStatus, coverage history.Coverage) {
		history.Record(status, history.Observation{AllMachinesGo: true}, coverage, r.clock.Now())
	})
	return err
}

// Export returns the history of a shoot that leaves for another seed. Its incidents stay open.
func (r *Recorder) Export(ctx context.Context, namespace string) (v1alpha1.ShootHistoryStatus, error) {
	return r.suspend(ctx, namespace, r.clock.Now())
}

// Import stores what Export has returned in another seed.
func (r *Recorder) Import(ctx context.Context, namespace string, exported v1alpha1.ShootHistoryStatus) error {
	_, err := r.change(ctx, namespace, func(status *v1alpha1.ShootHistoryStatus, _ history.Coverage) { *status = exported })
	return err
}

func (r *Recorder) suspend(ctx context.Context, namespace string, since time.Time) (v1alpha1.ShootHistoryStatus, error) {
	return r.change(ctx, namespace, func(status *v1alpha1.ShootHistoryStatus, coverage history.Coverage) {
		history.Suspend(status, since, coverage, r.clock.Now())
	})
}

// change reads the history, edits it, and writes it if that has made a difference.
func (r *Recorder) change(ctx context.Context, namespace string, edit edit) (v1alpha1.ShootHistoryStatus, error) {
	readCtx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stored := emptyHistory(namespace)
	if err := r.seed.Get(readCtx, client.ObjectKeyFromObject(stored), stored); client.IgnoreNotFound(err) != nil {
		return v1alpha1.ShootHistoryStatus{}, fmt.Errorf("reading the ShootHistory: %w", err)
	}
	r.keepForOwner(stored)
	if err := r.write(ctx, stored, edit); err != nil {
		return v1alpha1.ShootHistoryStatus{}, err
	}
	return stored.Status, nil
}

// write edits the history, and stores it if that has made a difference. One without a resource version is created.
func (r *Recorder) write(ctx context.Context, stored *v1alpha1.ShootHistory, edit edit) error {
	ctx, cancel := context.WithTimeout(ctx, 2*requestTimeout)
	defer cancel()
	coverage, err := r.lease.coverage(ctx)
	if err != nil {
		return err
	}
	before := stored.Status.DeepCopy()
	if edit(&stored.Status, coverage); apiequality.Semantic.DeepEqual(before, &stored.Status) {
		return nil
	}
	if stored.ResourceVersion == "" {
		err = r.seed.Create(ctx, stored)
	} else {
		err = r.seed.Update(ctx, stored)
	}
	if err != nil {
		return fmt.Errorf("writing the ShootHistory: %w", err)
	}
	r.keepForOwner(stored)
	logf.FromContext(ctx).V(1).Info("Wrote the history", "incidents", len(stored.Status.Incidents), "repairs", len(stored.Status.Repairs))
	return nil
}

func emptyHistory(namespace string) *v1alpha1.ShootHistory {
	return &v1alpha1.ShootHistory{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}}
}
