package query

import (
	"context"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// MutesOf returns the mutes in force that a ShootHealth shows, from every source, or that a Seed has for the shoot. Without a
// shoot, those are the whole seed's.
func MutesOf(object client.Object, shoot types.UID, now time.Time) []v1alpha1.Pause {
	all := config.MutesOnSeed(object, shoot)
	if health, is := object.(*v1alpha1.ShootHealth); is {
		all = config.MutesOnHealth(health)
	}
	inForce, _ := all.At(now, reachedBy(now))
	return inForce
}

func reachedBy(now time.Time) func(time.Time) bool {
	return func(instant time.Time) bool { return !now.Before(instant) }
}

// seedRequests are the Seeds of a garden, by name, as far as their pauses and mutes are for the user to see.
type seedRequests map[string]*gardencorev1beta1.Seed

// readSeedRequests returns nothing to a shoot's owner, although Gardener lets every user read Seeds.
func readSeedRequests(ctx context.Context, garden *Cluster, notes *Notes) seedRequests {
	if !garden.IsOperator(ctx) {
		return nil
	}
	seeds, byName := &gardencorev1beta1.SeedList{}, seedRequests{}
	if err := garden.List(ctx, seeds); apierrors.IsForbidden(err) {
		notes.Addf("The pauses and mutes on Seeds are not shown, because you may not list Seeds.")
	} else if err != nil {
		notes.Addf("The pauses and mutes on Seeds are not shown: %v", garden.Advise(err))
	}
	for i, seed := range seeds.Items {
		byName[seed.Name] = &seeds.Items[i]
	}
	return byName
}

func (r seedRequests) pauses(seed string, now time.Time) []v1alpha1.Pause {
	if found := r[seed]; found != nil {
		return PausesOf(found, now)
	}
	return nil
}

// addMutes lists in the status what the Seed has for the shoot.
func (r seedRequests) addMutes(status *v1alpha1.ShootHealthStatus, seed string, shoot metav1.Object, now time.Time) {
	if found := r[seed]; found != nil {
		status.Mutes, status.IgnoredMutes = config.MutesOnSeed(found, shoot.GetUID()).At(now, reachedBy(now))
	}
}

// IsOperator reports whether the garden confirms that the user may read the Shoots of every project, or change Seeds.
func (c *Cluster) IsOperator(ctx context.Context) bool {
	if allowed, _ := c.May(ctx, "get", "shoots"); allowed {
		return true
	}
	allowed, _ := c.May(ctx, "patch", "seeds")
	return allowed
}

// May asks the garden whether the user may do that to one of Gardener's resources, in all namespaces.
func (c *Cluster) May(ctx context.Context, verb, resource string) (allowed, answered bool) {
	review := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{
		"resourceAttributes": map[string]any{"verb": verb, "group": gardencorev1beta1.GroupName, "resource": resource},
	}}}
	review.SetGroupVersionKind(authorizationv1.SchemeGroupVersion.WithKind("SelfSubjectAccessReview"))
	if c.read(func() error { return c.Create(ctx, review) }) != nil {
		return false, false
	}
	allowed, answered, _ = unstructured.NestedBool(review.Object, "status", "allowed")
	return allowed, answered
}
