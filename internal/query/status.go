package query

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// healthPageSize keeps an answer small even if every shoot lists all the findings that it may.
const healthPageSize = 50

// Status lists the shoots of a seed, of many seeds or of a garden. A seed among many that cannot be read is no error, but one of
// the listing's Gaps. If one of the filter's texts names no shoot, Status returns the listing as well as an error.
func (s Source) Status(ctx context.Context, filter Filter, progress Progress) (l *Listing, notes Notes, err error) {
	if s.Main.namesMany() && !s.readsSaved() {
		l, err = s.listSeeds(ctx, filter, progress, &notes)
	} else {
		l, err = s.listOne(ctx, filter, &notes)
	}
	if err != nil {
		return nil, notes, err
	}
	sortWorstFirst(l.Shoots, l.Scope)
	return l, notes, l.named.unmatched(l.read)
}

// listOne lists one seed, or a garden.
func (s Source) listOne(ctx context.Context, filter Filter, notes *Notes) (*Listing, error) {
	from, err := s.openHealths(ctx, notes)
	if err != nil {
		return nil, err
	} else if from.isGarden() {
		return s.listGarden(ctx, from.live, filter, notes)
	}
	stored, err := s.findHealths(ctx, from, filter)
	if err != nil {
		return nil, err
	}
	l := newListing(OneSeed, filter)
	l.Now, l.ResourceVersion, l.onlySeed = from.now, stored.version, stored.seed
	l.named = filter.search(stored.namespaces(), shootsIn(ctx, from))
	if len(stored.items) > 0 {
		beat := notedHeartbeat(ctx, from, notes)
		l.Unchecked = withProblem(nil, "", beat.unchecked)
		l.add(stored.shoots(beat)...)
	}
	return l, nil
}

// healths are a seed's ShootHealths as they are stored: those in the namespace, or all.
type healths struct {
	// seed is the context's name, or empty for saved objects.
	seed, namespace, version string
	items                    []*v1alpha1.ShootHealth
}

// findHealths lists the one shoot that Namespace names, or else as many as the user may.
func (s Source) findHealths(ctx context.Context, from origin, filter Filter) (stored healths, err error) {
	if s.Namespace != "" {
		if s.Namespace, err = s.FindNamespace(ctx, from.Reader, HealthKind, ""); err != nil {
			return stored, err
		}
	}
	stored, err = listHealths(ctx, from, s.Namespace)
	if apierrors.IsForbidden(err) && s.Namespace == "" && len(filter.Texts) == 1 && !s.AllNamespaces {
		// Rights in the one shoot's namespace are enough, as they are for Describe.
		if namespace, notFound := s.FindNamespace(ctx, from.Reader, HealthKind, filter.Texts[0]); notFound == nil {
			stored, err = listHealths(ctx, from, namespace)
		}
	}
	if err == nil && stored.namespace != "" && len(stored.items) == 0 {
		return stored, fmt.Errorf("there is no ShootHealth in namespace %s", stored.namespace)
	}
	return stored, from.live.Advise(err)
}

func listHealths(ctx context.Context, from origin, namespace string) (stored healths, err error) {
	stored.seed, stored.namespace = from.contextName, namespace
	keep := func(health *v1alpha1.ShootHealth) error {
		health.ManagedFields, stored.items = nil, append(stored.items, health)
		return nil
	}
	stored.version, err = observe.EachItem(ctx, from, &v1alpha1.ShootHealthList{}, healthPageSize, keep, client.InNamespace(namespace))
	if err != nil {
		return stored, fmt.Errorf("listing ShootHealths: %w", err)
	}
	return stored, nil
}

func (h healths) namespaces() []string {
	namespaces := make([]string, len(h.items))
	for i, health := range h.items {
		namespaces[i] = health.Namespace
	}
	return namespaces
}

func (h healths) shoots(beat heartbeat) []*Shoot {
	shoots := make([]*Shoot, len(h.items))
	for i, health := range h.items {
		shoots[i] = beat.qualify(*health, h.seed)
	}
	return shoots
}
