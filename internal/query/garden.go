package query

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/pager"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const shootPageSize = 500

// listedShoot is the little that Status needs of a Shoot. Decoding whole Shoots takes several times as long.
type listedShoot struct {
	Metadata struct {
		client.ObjectKey
		UID         types.UID
		Annotations map[string]string
	}
	Spec struct {
		SeedName   string
		Extensions []gardencorev1beta1.Extension
	}
	Status struct {
		TechnicalID, SeedName string
		Conditions            []gardencorev1beta1.Condition
		Constraints           []gardencorev1beta1.Condition
		LastOperation         *gardencorev1beta1.LastOperation
		LastErrors            []gardencorev1beta1.LastError
		RetryCycleStartTime   *metav1.Time
	}
}

func (s listedShoot) asShoot() *gardencorev1beta1.Shoot {
	meta := s.Metadata
	return &gardencorev1beta1.Shoot{
		ObjectMeta: metav1.ObjectMeta{Namespace: meta.Namespace, Name: meta.Name, UID: meta.UID, Annotations: meta.Annotations},
		Spec:       gardencorev1beta1.ShootSpec{Extensions: s.Spec.Extensions},
		Status: gardencorev1beta1.ShootStatus{
			Conditions: s.Status.Conditions, Constraints: s.Status.Constraints,
			LastOperation: s.Status.LastOperation, LastErrors: s.Status.LastErrors, RetryCycleStartTime: s.Status.RetryCycleStartTime,
		},
	}
}

// listGarden lists the Shoots that the user may see, each as the ShootHealth that its conditions imply.
func (s Source) listGarden(ctx context.Context, garden *Cluster, l *Listing, notes *Notes) error {
	var shoots []*Shoot
	keys, hasOwnCondition := map[string]client.ObjectKey{}, false
	seedPauses := sync.OnceValue(func() map[string][]v1alpha1.Pause { return readSeedPauses(ctx, garden, l.Now, notes) })
	mutes := sync.OnceValue(func() *gardenMutes { return newGardenMutes(garden, notes).listAll(ctx) })
	add := func(shoot listedShoot) {
		implied := v1alpha1.ShootHealth{Status: summary.FromShoot(shoot.Status.Conditions, shoot.Status.LastOperation)}
		whole, seed := shoot.asShoot(), cmp.Or(shoot.Status.SeedName, shoot.Spec.SeedName)
		implied.Status.Risks = summary.RisksOfShoot(whole, nil, l.Now)
		implied.Status.Pauses = slices.Concat(seedPauses()[seed], PausesOf(whole, l.Now))
		implied.Status.IgnoresAlerts = v1beta1helper.ShootIgnoresAlerts(whole)
		mutes().addTo(ctx, &implied.Status, seed, whole.UID, l.Now)
		implied.Name, implied.Namespace = v1alpha1.ShootHealthName, technicalID(shoot.Metadata.ObjectKey, shoot.Status.TechnicalID)
		listed := NewShoot(implied, seed, "")
		listed.Summary.InGarden, keys[implied.Namespace], shoots = true, shoot.Metadata.ObjectKey, append(shoots, listed)
		for _, condition := range shoot.Status.Conditions {
			hasOwnCondition = hasOwnCondition || v1alpha1.IsOwnType(condition.Type)
		}
	}
	err := eachShoot(ctx, garden, s.Namespace, add)
	if apierrors.IsForbidden(err) && s.Namespace == "" && !s.AllNamespaces {
		err = errors.New("you may not list the Shoots of all projects; name yours with -n garden-PROJECT")
		for _, namespace := range s.ownProjects(ctx, garden, l.filter) {
			if err = eachShoot(ctx, garden, namespace, add); err != nil {
				break
			}
		}
	}
	switch {
	case err != nil:
		return garden.Advise(err)
	case s.Namespace != "" && len(shoots) == 0:
		return fmt.Errorf("there is no Shoot in namespace %s", s.Namespace)
	case hasOwnCondition:
		notes.Addf("A garden cannot show whether the operator runs. If it does not, %s and %s may be out of date.",
			v1alpha1.NodeRemediationHealthy, v1alpha1.CustomChecksHealthy)
	}
	if l.filter.AtRisk {
		notes.Addf("A garden shows only Gardener's constraints, failing operations and the owners' risks. The seeds have the others.")
	}
	l.Scope, l.named = Garden, l.filter.search(shoots, func(id string) client.ObjectKey { return keys[id] })
	l.add(shoots...)
	return nil
}

// readSeedPauses returns the pauses on each Seed. A shoot's owner gets none, although Gardener lets every user read Seeds.
func readSeedPauses(ctx context.Context, garden *Cluster, now time.Time, notes *Notes) map[string][]v1alpha1.Pause {
	if allowed, _ := garden.May(ctx, "get", "shoots"); !allowed {
		return nil
	}
	seeds, pauses := &gardencorev1beta1.SeedList{}, map[string][]v1alpha1.Pause{}
	if err := garden.List(ctx, seeds); apierrors.IsForbidden(err) {
		notes.Addf("The pauses on Seeds are not shown, because you may not list Seeds.")
	} else if err != nil {
		notes.Addf("The pauses on Seeds are not shown: %v", garden.Advise(err))
	}
	for i, seed := range seeds.Items {
		pauses[seed.Name] = PausesOf(&seeds.Items[i], now)
	}
	return pauses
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

// ownProjects returns the namespaces to list for a user who may not list all: the context's, and those of the Shoots named.
func (s Source) ownProjects(ctx context.Context, garden *Cluster, filter Filter) []string {
	namespaces := sets.New(garden.Namespace)
	for _, text := range filter.Texts {
		if shoot, err := s.FindShoot(ctx, garden, text); err == nil {
			namespaces.Insert(shoot.Namespace)
		}
	}
	return sets.List(namespaces.Delete(""))
}

// eachShoot visits the garden's Shoots in the namespace, or in all.
func eachShoot(ctx context.Context, garden *Cluster, namespace string, visit func(listedShoot)) error {
	config := rest.CopyConfig(garden.Config)
	config.APIPath, config.GroupVersion, config.QPS = "/apis", &gardencorev1beta1.SchemeGroupVersion, -1
	config.NegotiatedSerializer = serializer.NewCodecFactory(observe.Scheme).WithoutConversion()
	config.WarningHandlerWithContext = rest.NoWarnings{}
	api, err := rest.RESTClientFor(config)
	if err != nil {
		return fmt.Errorf("connecting to the garden: %w", err)
	}
	// A listedShoot is no runtime.Object, so the pager gets only the token for the next page.
	readPage := func(ctx context.Context, next metav1.ListOptions) (runtime.Object, error) {
		result := api.Get().Namespace(namespace).Resource("shoots").
			SpecificallyVersionedParams(&next, metav1.ParameterCodec, metav1.SchemeGroupVersion).Do(ctx)
		body, _ := result.Raw()
		var page struct {
			Metadata metav1.ListMeta
			Items    []listedShoot
		}
		// result.Error, unlike result.Raw, returns the server's own error message.
		if err := result.Error(); err != nil {
			return nil, fmt.Errorf("listing Shoots: %w", err)
		} else if err := json.Unmarshal(body, &page); err != nil {
			return nil, fmt.Errorf("decoding the list of Shoots: %w", err)
		}
		for _, shoot := range page.Items {
			visit(shoot)
		}
		return &metav1.List{ListMeta: page.Metadata}, nil
	}
	_, _, err = (&pager.ListPager{PageSize: shootPageSize, PageFn: readPage}).List(ctx, metav1.ListOptions{})
	return err
}
