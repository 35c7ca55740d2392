package query

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The kinds by which shoots are found: a garden's, all of a seed's, and those of a seed that shoot-care looks after.
var (
	ShootKind   = gardencorev1beta1.SchemeGroupVersion.WithKind("Shoot")
	ClusterKind = extensionsv1alpha1.SchemeGroupVersion.WithKind(extensionsv1alpha1.ClusterResource)
	HealthKind  = v1alpha1.SchemeGroupVersion.WithKind("ShootHealth")
)

// ErrNoShoots is in the error for a seed without any shoot.
var ErrNoShoots = errors.New("no shoot to look at")

// FindHealth returns the ShootHealth of the shoot that FindNamespace finds.
func (s Source) FindHealth(ctx context.Context, seed client.Reader, name string) (*v1alpha1.ShootHealth, error) {
	namespace, err := s.FindNamespace(ctx, seed, HealthKind, name)
	if err != nil {
		return nil, err
	}
	health := &v1alpha1.ShootHealth{}
	err = seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no ShootHealth in %s; check the name, and that the Shoot enables %s",
			namespace, v1alpha1.ExtensionType)
	}
	live, _ := seed.(*Cluster)
	return health, live.Advise(err)
}

// FindNamespace returns the control-plane namespace of the one shoot that was meant, among those with an object of the kind. The
// name, if there is one, and Namespace may each be any spelling of it, or they are its name and its namespace in the garden.
// Without either, the context's namespace applies, or else the seed's only shoot.
func (s Source) FindNamespace(ctx context.Context, seed client.Reader, kind schema.GroupVersionKind, name string) (string, error) {
	live, _ := seed.(*Cluster)
	wanted, fallback := s.Namespace, ""
	switch {
	case wanted == "":
		name, wanted = "", name
	case name != "" && isProjectNamespace(wanted) && !strings.Contains(wanted, "/"):
		wanted += "/" + path.Base(summary.ShortName(name))
	}
	if live != nil && !s.AllNamespaces {
		fallback = live.Namespace
	}
	all, err := namespacesWith(ctx, seed, kind)
	if guesses := conventionalIDs(cmp.Or(wanted, fallback)); apierrors.IsForbidden(err) && len(guesses) > 0 {
		// The user may not list all shoots. Derive the namespace from the arguments, so that rights in that one namespace are
		// enough. If none can be read, the caller's own request says why.
		all, err = slices.DeleteFunc(slices.Clone(guesses), func(id string) bool { return !hasObject(ctx, seed, kind, id) }), nil
		if len(all) == 0 {
			all = guesses[:1]
		}
	}
	if err != nil {
		return "", live.Advise(err)
	}
	matches, lookup := all, shootsIn(ctx, seed)
	if wanted != "" {
		matches = spelledAs(wanted, all, lookup)
	} else if slices.Contains(all, fallback) {
		return fallback, nil
	}
	if name != "" && len(matches) > 0 {
		if matches = spelledAs(name, matches, lookup); len(matches) == 0 {
			return "", fmt.Errorf("%q and -n %s name different shoots; give only one", name, s.Namespace)
		}
	}
	switch {
	case len(all) == 0:
		return "", fmt.Errorf("there is no %s, so there is %w", kind.Kind, ErrNoShoots)
	case len(matches) == 0:
		return "", fmt.Errorf("there is no %s for %q, only for %s", kind.Kind, wanted, text.Enumerate(all, ", "))
	case len(matches) > 1:
		return "", fmt.Errorf("there are %d shoots; choose one with -n: %s", len(matches), text.Enumerate(matches, ", "))
	}
	return matches[0], nil
}

// shootsIn looks a Shoot up in its Cluster resource. One that cannot be read is not known.
func shootsIn(ctx context.Context, seed client.Reader) shootLookup {
	return func(namespace string) client.ObjectKey {
		cluster, shoot := &extensionsv1alpha1.Cluster{}, &metav1.PartialObjectMetadata{}
		if seed.Get(ctx, client.ObjectKey{Name: namespace}, cluster) != nil || json.Unmarshal(cluster.Spec.Shoot.Raw, shoot) != nil {
			return client.ObjectKey{}
		}
		return client.ObjectKeyFromObject(shoot)
	}
}

// hasObject reports whether the control-plane namespace has its object of the kind, and the user may read it.
func hasObject(ctx context.Context, seed client.Reader, kind schema.GroupVersionKind, namespace string) bool {
	object, key := &metav1.PartialObjectMetadata{}, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}
	if object.SetGroupVersionKind(kind); kind == ClusterKind {
		key = client.ObjectKey{Name: namespace}
	}
	return seed.Get(ctx, key, object) == nil
}

// namespacesWith returns the control-plane namespaces that have an object of the kind, sorted. A Cluster is named after its
// namespace.
func namespacesWith(ctx context.Context, seed client.Reader, kind schema.GroupVersionKind) ([]string, error) {
	objects, err := ListMetadata(ctx, seed, kind)
	namespaces := lo.Map(objects, func(o metav1.PartialObjectMetadata, _ int) string {
		return lo.Ternary(kind == ClusterKind, o.Name, o.Namespace)
	})
	slices.Sort(namespaces)
	return namespaces, err
}

// ListMetadata lists the objects of the kind without their content.
func ListMetadata(
	ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, options ...client.ListOption,
) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := reader.List(ctx, list, options...)
	return list.Items, err
}
