package query

import (
	"context"
	"fmt"
	"slices"

	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// healthPageSize keeps an answer small even if every shoot lists all the findings that it may.
const healthPageSize = 50

// Status lists the shoots of a seed, of many seeds or of a garden. A seed among many that cannot be read is no error, but one of
// the listing's Gaps. If one of the filter's texts names no shoot, Status returns the listing as well as an error.
func (s Source) Status(ctx context.Context, filter Filter, progress Progress) (_ *Listing, notes Notes, err error) {
	// Without any shoot, items is [] and not null.
	l := &Listing{Shoots: []*Shoot{}, filter: filter, named: patterns{}}
	l.SetGroupVersionKind(v1alpha1.SchemeGroupVersion.WithKind("ShootHealthList"))
	if s.Main.namesMany() && !s.readsSaved() {
		err = s.listSeeds(ctx, l, progress, &notes)
	} else {
		err = s.listOne(ctx, l, &notes)
	}
	if err != nil {
		return nil, notes, err
	}
	slices.SortFunc(l.Shoots, worstFirst)
	return l, notes, l.named.unmatched(l.read)
}

// listOne lists one seed, or a garden.
func (s Source) listOne(ctx context.Context, l *Listing, notes *Notes) error {
	from, err := s.openHealths(ctx, notes)
	if l.Now = from.now; err != nil {
		return err
	} else if from.isGarden() {
		return s.listGarden(ctx, from.live, l, notes)
	}
	seed, err := s.findSeedStatus(ctx, from, l.filter)
	l.ResourceVersion, l.onlySeed, l.named = seed.version, from.contextName, seed.named
	if l.add(seed.shoots...); l.read > 0 {
		seed.beat.note(from, notes)
		l.Unchecked = withProblem(nil, "", seed.beat.unchecked)
	}
	return err
}

// seedStatus is a seed's shoots, as its heartbeat lets them be shown.
type seedStatus struct {
	// namespace is empty if all were listed. A watch starts at version.
	namespace, version string
	shoots             []*Shoot
	beat               heartbeat
	// named is what a filter's texts name among the shoots, once they have been searched for.
	named patterns
}

// findSeedStatus reads the one shoot that Namespace names, or else as many as the user may.
func (s Source) findSeedStatus(ctx context.Context, from origin, filter Filter) (seed seedStatus, err error) {
	if s.Namespace != "" {
		if s.Namespace, err = s.FindNamespace(ctx, from.Reader, HealthKind, ""); err != nil {
			return seed, err
		}
	}
	seed, err = readSeedStatus(ctx, from, s.Namespace)
	if apierrors.IsForbidden(err) && s.Namespace == "" && len(filter.Texts) == 1 && !s.AllNamespaces {
		// Rights in the one shoot's namespace are enough, as they are for Describe.
		if namespace, notFound := s.FindNamespace(ctx, from.Reader, HealthKind, filter.Texts[0]); notFound == nil {
			seed, err = readSeedStatus(ctx, from, namespace)
		}
	}
	if err == nil && seed.namespace != "" && len(seed.shoots) == 0 {
		return seed, fmt.Errorf("there is no ShootHealth in namespace %s", seed.namespace)
	}
	seed.named = filter.search(seed.shoots, shootsIn(ctx, from))
	return seed, from.live.Advise(err)
}

func readSeedStatus(ctx context.Context, from origin, namespace string) (seedStatus, error) {
	var stored []*v1alpha1.ShootHealth
	version, err := observe.EachItem(ctx, from, &v1alpha1.ShootHealthList{}, healthPageSize, func(h *v1alpha1.ShootHealth) error {
		h.ManagedFields, stored = nil, append(stored, h)
		return nil
	}, client.InNamespace(namespace))
	if err != nil {
		return seedStatus{namespace: namespace}, fmt.Errorf("listing ShootHealths: %w", err)
	}
	beat := readHeartbeat(ctx, from)
	shoots := lo.Map(stored, func(health *v1alpha1.ShootHealth, _ int) *Shoot { return beat.qualify(*health, from.contextName) })
	return seedStatus{namespace: namespace, version: version, beat: beat, shoots: shoots}, nil
}
