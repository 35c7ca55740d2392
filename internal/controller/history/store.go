package history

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

// Close ends the open incidents of a shoot whose extension was switched off at that time. Its time counts as unobserved from then on.
func (r *Recorder) Close(ctx context.Context, namespace string, at time.Time) error {
	r.enqueue(namespace, history.Change{At: at, Observation: &history.Observation{AllMachinesGo: true}})
	_, err := r.change(ctx, namespace, nil)
	return err
}

// Export returns the history of a shoot that leaves for another seed. Its incidents stay open.
func (r *Recorder) Export(ctx context.Context, namespace string) (v1alpha1.ShootHistoryStatus, error) {
	r.enqueue(namespace, history.Change{At: r.clock.Now()})
	return r.change(ctx, namespace, nil)
}

// Preview returns what Export would return now, and writes nothing.
func (r *Recorder) Preview(ctx context.Context, namespace string) (v1alpha1.ShootHistoryStatus, error) {
	r.writing.LockKey(namespace)
	defer r.writing.UnlockKey(namespace) //nolint:errcheck // It always returns nil.
	stored, coverage, err := r.read(ctx, namespace)
	if err != nil {
		return v1alpha1.ShootHistoryStatus{}, err
	}
	r.addBacklog(stored, coverage)
	history.Suspend(&stored.Status, r.clock.Now(), coverage)
	return stored.Status, nil
}

// Import stores what Export has returned in another seed.
func (r *Recorder) Import(ctx context.Context, namespace string, exported v1alpha1.ShootHistoryStatus) error {
	_, err := r.change(ctx, namespace, &exported)
	return err
}

// change reads the history, adds the shoot's backlog, and writes what has changed. An imported status takes the place of both.
func (r *Recorder) change(
	ctx context.Context, namespace string, imported *v1alpha1.ShootHistoryStatus,
) (v1alpha1.ShootHistoryStatus, error) {
	r.writing.LockKey(namespace)
	defer r.writing.UnlockKey(namespace) //nolint:errcheck // It always returns nil.
	stored, coverage, err := r.read(ctx, namespace)
	if err != nil {
		return v1alpha1.ShootHistoryStatus{}, err
	}
	r.keepForOwner(stored)
	before := stored.Status.DeepCopy()
	r.addBacklog(stored, coverage)
	if imported != nil {
		stored.Status = *imported
		r.lease.backlogs.forgetChanges(namespace)
	}
	if !apiequality.Semantic.DeepEqual(before, &stored.Status) {
		if err := r.write(ctx, stored); err != nil {
			return v1alpha1.ShootHistoryStatus{}, err
		}
	}
	r.lease.backlogs.written(namespace)
	return stored.Status, nil
}

func (r *Recorder) addBacklog(stored *v1alpha1.ShootHistory, coverage history.Coverage) {
	if r.lease.backlogs.applyTo(stored.Namespace, &stored.Status, coverage) {
		r.ChangesKnown.Wake(stored.Namespace)
	}
}

// read returns the stored history, which is empty if there is none, and the times in which the extension ran.
func (r *Recorder) read(ctx context.Context, namespace string) (*v1alpha1.ShootHistory, history.Coverage, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	stored := &v1alpha1.ShootHistory{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ShootHealthName}}
	if err := r.seed.Get(ctx, client.ObjectKeyFromObject(stored), stored); client.IgnoreNotFound(err) != nil {
		return nil, history.Coverage{}, fmt.Errorf("reading the ShootHistory: %w", err)
	}
	coverage, err := r.lease.coverage(ctx)
	return stored, coverage, err
}

// write stores the history. One without a resource version is created.
func (r *Recorder) write(ctx context.Context, stored *v1alpha1.ShootHistory) (err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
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
