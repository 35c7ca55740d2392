package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// The kinds by which a seed's shoots are found: all of them, and those that shoot-care looks after.
var (
	clusterKind = extensionsv1alpha1.SchemeGroupVersion.WithKind(extensionsv1alpha1.ClusterResource)
	healthKind  = v1alpha1.SchemeGroupVersion.WithKind("ShootHealth")
)

// findNamespace returns the control-plane namespace of the one shoot that was meant, among those with an object of the kind. The
// argument, if there is one, and -n may each be any spelling of it, or they are its name and its namespace in the garden. Without
// either, the context's namespace applies, or else the seed's only shoot.
func (a *access) findNamespace(ctx context.Context, seed clusterView, kind schema.GroupVersionKind, args []string) (string, error) {
	argument, wanted, fallback := cmp.Or(args...), a.namespace, ""
	switch {
	case wanted == "":
		argument, wanted = "", argument
	case argument != "" && isProjectNamespace(wanted) && !strings.Contains(wanted, "/"):
		wanted += "/" + path.Base(view.ShortName(argument))
	}
	if seed.live != nil && !a.allNamespaces {
		fallback = seed.live.namespace
	}
	all, err := namespacesWith(ctx, seed, kind)
	if guesses := conventionalIDs(cmp.Or(wanted, fallback)); apierrors.IsForbidden(err) && len(guesses) > 0 {
		// The user may not list all shoots. Derive the namespace from the arguments, so that rights in that one namespace are
		// enough. If none can be read, the caller's own request says why.
		all, err = slices.DeleteFunc(slices.Clone(guesses), func(namespace string) bool { return !hasObject(ctx, seed, kind, namespace) }), nil
		if len(all) == 0 {
			all = guesses[:1]
		}
	}
	if err != nil {
		return "", seed.live.advise(err)
	}
	matches, lookup := all, shootsIn(ctx, seed)
	if wanted != "" {
		matches = spelledAs(wanted, all, lookup)
	} else if slices.Contains(all, fallback) {
		return fallback, nil
	}
	if argument != "" && len(matches) > 0 {
		if matches = spelledAs(argument, matches, lookup); len(matches) == 0 {
			return "", fmt.Errorf("%q and -n %s name different shoots; give only one", argument, a.namespace)
		}
	}
	switch {
	case len(all) == 0:
		return "", fmt.Errorf("there is no %s, so there is %w", kind.Kind, errNoShoots)
	case len(matches) == 0:
		return "", fmt.Errorf("there is no %s for %q, only for %s", kind.Kind, wanted, text.Enumerate(all, ", "))
	case len(matches) > 1:
		return "", fmt.Errorf("there are %d shoots; choose one with -n: %s", len(matches), text.Enumerate(matches, ", "))
	}
	return matches[0], nil
}

var errNoShoots = errors.New("no shoot to look at")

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
	if object.SetGroupVersionKind(kind); kind == clusterKind {
		key = client.ObjectKey{Name: namespace}
	}
	return seed.Get(ctx, key, object) == nil
}

// namespacesWith returns the control-plane namespaces that have an object of the kind, sorted. A Cluster is named after its
// namespace.
func namespacesWith(ctx context.Context, seed client.Reader, kind schema.GroupVersionKind) ([]string, error) {
	objects, err := listMetadata(ctx, seed, kind)
	var namespaces []string
	for _, object := range objects {
		if kind == clusterKind {
			object.Namespace = object.Name
		}
		namespaces = append(namespaces, object.Namespace)
	}
	slices.Sort(namespaces)
	return namespaces, err
}

func listMetadata(ctx context.Context, reader client.Reader, kind schema.GroupVersionKind, options ...client.ListOption) ([]metav1.PartialObjectMetadata, error) {
	list := &metav1.PartialObjectMetadataList{}
	list.SetGroupVersionKind(kind.GroupVersion().WithKind(kind.Kind + "List"))
	err := reader.List(ctx, list, options...)
	return list.Items, err
}
