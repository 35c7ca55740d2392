package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const shootPageSize = 500

// listedShoot is the little that Status needs of a Shoot. Decoding whole Shoots takes several times as long.
type listedShoot struct {
	Metadata struct {
		Namespace   string            `json:"namespace"`
		Name        string            `json:"name"`
		UID         types.UID         `json:"uid"`
		Labels      map[string]string `json:"labels"`
		Annotations map[string]string `json:"annotations"`
	} `json:"metadata"`
	Spec struct {
		SeedName   string                        `json:"seedName"`
		Extensions []gardencorev1beta1.Extension `json:"extensions"`
	} `json:"spec"`
	Status struct {
		TechnicalID         string                           `json:"technicalID"`
		SeedName            string                           `json:"seedName"`
		Conditions          []gardencorev1beta1.Condition    `json:"conditions"`
		Constraints         []gardencorev1beta1.Condition    `json:"constraints"`
		LastOperation       *gardencorev1beta1.LastOperation `json:"lastOperation"`
		LastErrors          []gardencorev1beta1.LastError    `json:"lastErrors"`
		RetryCycleStartTime *metav1.Time                     `json:"retryCycleStartTime"`
	} `json:"status"`
}

func (s *listedShoot) key() client.ObjectKey {
	return client.ObjectKey{Namespace: s.Metadata.Namespace, Name: s.Metadata.Name}
}

func (s *listedShoot) technicalID() string { return technicalID(s.key(), s.Status.TechnicalID) }
func (s *listedShoot) seed() string        { return cmp.Or(s.Status.SeedName, s.Spec.SeedName) }

func (s *listedShoot) asShoot() *gardencorev1beta1.Shoot {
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

// gardenStatus is the Shoots that the user may see.
type gardenStatus struct {
	kind   rawKind
	listed []*listedShoot
	// versions has, for each namespace that was listed, where a watch starts. The empty one stands for all.
	versions map[string]string
	// named is what a filter's texts name among them.
	named patterns
	// shoots are the ShootHealths that they imply.
	shoots []*Shoot
	*gardenRequests
}

// gardenRequests are the pauses and mutes that a garden keeps beside the Shoots.
type gardenRequests struct {
	seedPauses map[string][]v1alpha1.Pause
	mutes      *gardenMutes
}

func readGardenRequests(ctx context.Context, garden *Cluster, notes *Notes) *gardenRequests {
	return &gardenRequests{readSeedPauses(ctx, garden, time.Now(), notes), newGardenMutes(garden, notes).listAll(ctx)}
}

// shootOf returns the ShootHealth that the Shoot's conditions imply. The first Shoot of a seed may cost a request.
func (r *gardenRequests) shootOf(ctx context.Context, shoot *listedShoot, now time.Time) *Shoot {
	implied, whole := v1alpha1.ShootHealth{Status: summary.FromShoot(shoot.Status.Conditions, shoot.Status.LastOperation)}, shoot.asShoot()
	implied.Name, implied.Namespace = v1alpha1.ShootHealthName, shoot.technicalID()
	implied.Status.Shoot = &v1alpha1.ShootIdentity{UID: whole.UID, Labels: shoot.Metadata.Labels}
	implied.Status.Risks = summary.RisksOfShoot(whole, nil, now)
	implied.Status.Pauses = slices.Concat(r.seedPauses[shoot.seed()], PausesOf(whole, now))
	implied.Status.IgnoresAlerts = v1beta1helper.ShootIgnoresAlerts(whole)
	r.mutes.addTo(ctx, &implied.Status, shoot.seed(), whole.UID, now)
	listed := NewShoot(implied, shoot.seed(), "")
	listed.Summary.InGarden = true
	return listed
}

func (s Source) listGarden(ctx context.Context, garden *Cluster, l *Listing, notes *Notes) error {
	status, err := s.readGarden(ctx, garden, l.filter, notes)
	l.Scope, l.named = Garden, status.named
	l.add(status.shoots...)
	return err
}

func (s Source) readGarden(ctx context.Context, garden *Cluster, filter Filter, notes *Notes) (status gardenStatus, err error) {
	status.versions = map[string]string{}
	list := func(namespace string) error {
		version, err := listRaw(ctx, status.kind, namespace, shootPageSize, func(shoot *listedShoot) {
			status.listed = append(status.listed, shoot)
		})
		if err == nil {
			status.versions[namespace] = version
		}
		return err
	}
	if status.kind, err = garden.raw(ShootKind); err == nil {
		err = list(s.Namespace)
	}
	if apierrors.IsForbidden(err) && s.Namespace == "" && !s.AllNamespaces {
		err = errors.New("you may not list the Shoots of all projects; name yours with -n garden-PROJECT")
		for _, namespace := range s.ownProjects(ctx, garden, filter) {
			if err = list(namespace); err != nil {
				break
			}
		}
	}
	if err != nil {
		return status, garden.Advise(err)
	} else if s.Namespace != "" && len(status.listed) == 0 {
		return status, fmt.Errorf("there is no Shoot in namespace %s", s.Namespace)
	}
	status.gardenRequests = readGardenRequests(ctx, garden, notes)
	keys, hasOwnCondition, now := map[string]client.ObjectKey{}, false, time.Now()
	for _, shoot := range status.listed {
		keys[shoot.technicalID()], status.shoots = shoot.key(), append(status.shoots, status.shootOf(ctx, shoot, now))
		for _, condition := range shoot.Status.Conditions {
			hasOwnCondition = hasOwnCondition || v1alpha1.IsOwnType(condition.Type)
		}
	}
	if hasOwnCondition {
		notes.Addf("A garden cannot show whether the operator runs. If it does not, %s and %s may be out of date.",
			v1alpha1.NodeRemediationHealthy, v1alpha1.CustomChecksHealthy)
	}
	if filter.AtRisk {
		notes.Addf("%s", gardenRisksNote)
	}
	status.named = filter.search(status.shoots, func(id string) client.ObjectKey { return keys[id] })
	return status, filter.checkSeeds(seedsOf(status.shoots))
}

const gardenRisksNote = "A garden shows only Gardener's constraints, failing operations and the owners' risks. The seeds have the others."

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
		if project := strings.TrimSuffix(text, "/"); isProject(text) {
			namespaces.Insert(lo.Ternary(isProjectNamespace(project), project, conventionalNamespace(project)))
		} else if shoot, err := s.FindShoot(ctx, garden, text); err == nil {
			namespaces.Insert(shoot.Namespace)
		}
	}
	return sets.List(namespaces.Delete(""))
}
