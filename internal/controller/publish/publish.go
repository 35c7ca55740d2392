// Package publish copies ShootHealth's conditions to the Extension and the Shoot. It judges nothing, takes an optimistic
// lock for every write, and leaves other writers' condition types alone.
package publish

import (
	"context"
	"errors"
	"slices"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/garden"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// annotationWritesShoot on our Extension says that the Shoot's standard conditions are ours. It outlives a change of the
// target, so that they are removed then, and gardenlet's never are.
const annotationWritesShoot = v1alpha1.GroupName + "/writes-shoot-conditions"

// Add starts two controllers, so that a garden that hangs delays nothing on the Extension.
func Add(mgr manager.Manager, s *scope.Scope) error {
	health := []client.Object{&v1alpha1.ShootHealth{}}
	return errors.Join(
		s.Add(mgr, scope.Controller{Name: "publish-extension", Workers: 16, Watches: health}, &toExtension{s}),
		s.Add(mgr, scope.Controller{Name: "publish-shoot", Workers: 32, Watches: health}, &toShoot{Scope: s}),
	)
}

type toExtension struct{ *scope.Scope }

func (r *toExtension) Forget(string) {}

func (r *toExtension) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, err := r.Cached().Identify(ctx, namespace)
	if err != nil || s.Extension == nil || len(s.Previous().Conditions) == 0 {
		return 0, err
	}
	var wanted conditions
	if r.Config.Conditions.Target == v1alpha1.TargetExtension {
		wanted = failures(s.Health.Status.Conditions)
	}
	current := conditions(s.Extension.Status.Conditions)
	if current.only(reportTypes).equal(wanted) {
		return 0, nil
	}
	extension := s.Extension.DeepCopy()
	extension.Status.Conditions = current.with(wanted, reportTypes).deepCopy()
	return 0, r.Seed.Status().Patch(ctx, extension, client.MergeFromWithOptions(s.Extension, client.MergeFromWithOptimisticLock{}))
}

type toShoot struct {
	*scope.Scope
	memory scope.Memory[published]
}

type published struct {
	// standard is what the Shoot was last known to have from us.
	standard    conditions
	correctedAt time.Time
}

func (r *toShoot) Forget(namespace string) { r.memory.Forget(namespace) }

func (r *toShoot) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, err := r.Cached().Identify(ctx, namespace)
	if err != nil || s.Extension == nil || s.Garden.Shoot == nil || len(s.Previous().Conditions) == 0 {
		return 0, err
	}
	var (
		target   = r.Config.Conditions.Target
		verdict  = conditions(s.Health.Status.Conditions)
		current  = conditions(s.Garden.Shoot.Status.Conditions)
		last     = r.memory.Of(namespace)
		marked   = metav1.HasAnnotation(s.Extension.ObjectMeta, annotationWritesShoot)
		next     = current.with(nil, ownTypes)
		standard = verdict.only(standardTypes)
		foreign  bool
		wait     time.Duration
	)
	if target != v1alpha1.TargetNone && *r.Config.Conditions.OwnTypes {
		next = current.with(verdict.only(ownTypes), ownTypes)
	}
	switch {
	case target != v1alpha1.TargetShoot && marked:
		next = next.with(nil, standardTypes)
	case target != v1alpha1.TargetShoot:
	case !marked:
		return 0, mark(ctx, r.Seed, s.Extension, true)
	case !standard.equal(last.standard):
		next = next.with(standard, standardTypes)
	case !current.only(standardTypes).agree(standard):
		// Answering each of another writer's writes at once would make a loop of the two.
		if wait = max(last.correctedAt.Add(r.Config.SyncPeriod.Duration).Sub(r.Clock.Now()), 0); wait == 0 {
			next, foreign = next.with(standard, standardTypes), true
		}
	}

	if !next.equal(current) {
		if err := patchShoot(ctx, r.Garden.Live, s.Garden.Shoot, next); err != nil {
			return 0, err
		}
	}
	last.standard = standard
	if foreign {
		last.correctedAt = r.Clock.Now()
		metrics.ForeignWrites.Inc()
	}
	if target != v1alpha1.TargetShoot && marked {
		return 0, mark(ctx, r.Seed, s.Extension, false)
	}
	return wait, nil
}

// Withdraw removes our conditions from the Shoot.
func Withdraw(ctx context.Context, gardenClient client.Client, s *snapshot.Snapshot) error {
	bounded, cancel := context.WithTimeout(ctx, garden.Timeout)
	defer cancel()
	shoot := &gardencorev1beta1.Shoot{}
	// The seed authorizer forbids a Shoot that is gone or has moved to another seed.
	if err := gardenClient.Get(bounded, client.ObjectKeyFromObject(s.Shoot), shoot); apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil
	} else if err != nil {
		return err
	}
	ours := ownTypes
	if s.Extension != nil && metav1.HasAnnotation(s.Extension.ObjectMeta, annotationWritesShoot) {
		ours = slices.Concat(ours, standardTypes)
	}
	if remaining := v1beta1helper.RemoveConditions(shoot.Status.Conditions, ours...); len(remaining) != len(shoot.Status.Conditions) {
		return patchShoot(ctx, gardenClient, shoot, remaining)
	}
	return nil
}

func patchShoot(ctx context.Context, gardenClient client.Client, before *gardencorev1beta1.Shoot, next conditions) error {
	ctx, cancel := context.WithTimeout(ctx, garden.Timeout)
	defer cancel()
	shoot := before.DeepCopy()
	shoot.Status.Conditions = next.deepCopy()
	return gardenClient.Status().Patch(ctx, shoot, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}

func mark(ctx context.Context, seed client.Client, before *extensionsv1alpha1.Extension, marked bool) error {
	extension := before.DeepCopy()
	if marked {
		metav1.SetMetaDataAnnotation(&extension.ObjectMeta, annotationWritesShoot, "true")
	} else {
		delete(extension.Annotations, annotationWritesShoot)
	}
	return seed.Patch(ctx, extension, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
