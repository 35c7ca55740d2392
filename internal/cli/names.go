package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
// argument, if there is one, and -n may each be a control-plane namespace, PROJECT/NAME or a name. Without either, the context's
// namespace applies, or else the seed's only shoot.
func (a *access) findNamespace(ctx context.Context, seed clusterView, kind schema.GroupVersionKind, args []string) (string, error) {
	argument := cmp.Or(args...)
	if argument != "" && a.namespace != "" && !standsFor(argument, a.namespace) {
		return "", fmt.Errorf("%q and -n %s name different shoots; give only one", argument, a.namespace)
	}
	wanted, fallback := cmp.Or(a.namespace, argument), ""
	if seed.live != nil {
		fallback = seed.live.namespace
	}
	all, err := namespacesWith(ctx, seed, kind)
	if apierrors.IsForbidden(err) {
		// The user may not list all shoots. Derive the namespace from the arguments, so that rights in that one namespace are
		// enough.
		if project, name, found := strings.Cut(wanted, "/"); found {
			return "shoot--" + project + "--" + name, nil
		}
		if namespace := cmp.Or(wanted, fallback); strings.HasPrefix(namespace, "shoot-") {
			return namespace, nil
		}
	}
	if err != nil {
		return "", seed.live.advise(err)
	}
	if wanted == "" && slices.Contains(all, fallback) {
		return fallback, nil
	}
	matches := slices.DeleteFunc(slices.Clone(all), func(namespace string) bool { return wanted != "" && !standsFor(wanted, namespace) })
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

// standsFor reports whether what the user typed stands for the control-plane namespace.
func standsFor(typed, namespace string) bool {
	short := view.ShortName(namespace)
	return typed == namespace || typed == short || strings.HasSuffix(short, "/"+typed)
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
