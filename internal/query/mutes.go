package query

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
)

// MutesOf returns the mutes in force that a ShootHealth shows, from every source, or that a garden's Secret has for the shoot.
// Without a shoot, those are the whole seed's.
func MutesOf(object client.Object, shoot types.UID, now time.Time) []v1alpha1.Pause {
	all := config.MutesInGarden(object, shoot)
	if health, is := object.(*v1alpha1.ShootHealth); is {
		all = config.MutesOnHealth(health)
	}
	inForce, _ := all.At(now, reachedBy(now))
	return inForce
}

func reachedBy(now time.Time) func(time.Time) bool {
	return func(instant time.Time) bool { return !now.Before(instant) }
}

// gardenMutes reads the Secrets with a garden's mutes, each at most once. The garden decides who sees them: it refuses an owner,
// and a refusal gives no note.
type gardenMutes struct {
	garden *Cluster
	notes  *Notes
	// secrets are by namespace.
	secrets map[string]metav1.ObjectMeta
	// done is true once a further request would be of no use.
	done bool
}

func newGardenMutes(garden *Cluster, notes *Notes) *gardenMutes {
	return &gardenMutes{garden: garden, notes: notes, secrets: map[string]metav1.ObjectMeta{}}
}

// listAll reads those of all seeds in one request, if the user may.
func (m *gardenMutes) listAll(ctx context.Context) *gardenMutes {
	list := &metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "SecretList"}}
	m.done = m.garden.List(ctx, list, client.MatchingFields{metav1.ObjectNameField: v1alpha1.MutesSecretName}) == nil
	for _, secret := range list.Items {
		m.secrets[secret.Namespace] = secret.ObjectMeta
	}
	return m
}

// addTo lists in the status what the seed's Secret has for the shoot.
func (m *gardenMutes) addTo(ctx context.Context, status *v1alpha1.ShootHealthStatus, seed string, shoot types.UID, now time.Time) {
	key := config.MutesSecret(seed)
	if _, known := m.secrets[key.Namespace]; !known && !m.done && seed != "" {
		secret := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Secret"}}
		if err := m.garden.Get(ctx, key, secret); err != nil && !observe.Absent(err) && !apierrors.IsForbidden(err) {
			m.notes.Addf("Mutes are not shown: %v", m.garden.Advise(err))
			m.done = true
		}
		m.secrets[key.Namespace] = secret.ObjectMeta
	}
	status.Mutes, status.IgnoredMutes = config.MutesInGarden(new(m.secrets[key.Namespace]), shoot).At(now, reachedBy(now))
}
