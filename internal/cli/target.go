package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// getHealth returns the ShootHealth that the user has named.
func (a *access) getHealth(ctx context.Context, seed clusterView, args []string) (*v1alpha1.ShootHealth, error) {
	namespace, err := a.findNamespace(ctx, seed, healthKind, args)
	if err != nil {
		return nil, err
	}
	health := &v1alpha1.ShootHealth{}
	err = seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: v1alpha1.ShootHealthName}, health)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no ShootHealth in %s; check the name, and that the Shoot enables %s", namespace, v1alpha1.ExtensionType)
	}
	return health, seed.live.advise(err)
}

// getShoot returns the garden's Shoot that the user has named, in any spelling.
func (a *access) getShoot(ctx context.Context, garden *cluster, args []string) (*gardencorev1beta1.Shoot, error) {
	typed := cmp.Or(args...)
	if typed == "" {
		return nil, errors.New("name the Shoot, as PROJECT/NAME or as NAME with -n")
	}
	keys, err := a.placesOf(ctx, garden, typed)
	if err != nil {
		return nil, err
	}
	var (
		found   []*gardencorev1beta1.Shoot
		problem = fmt.Errorf("there is no Shoot %q in namespace %s; check the name, and the project or -n", keys[0].Name, keys[0].Namespace)
	)
	for i, key := range keys {
		shoot := &gardencorev1beta1.Shoot{}
		switch err := garden.Get(ctx, key, shoot); {
		case apierrors.IsForbidden(err) && i == 0:
			problem = garden.advise(err)
		case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		case err != nil:
			return nil, garden.advise(err)
		// Without an ID nothing shows its project, so only the likeliest place counts.
		case shoot.Status.TechnicalID == "" && i == 0 && key.Namespace != a.namespace, isSpelled(typed, shoot):
			found = append(found, shoot)
		case key.Namespace == a.namespace:
			problem = fmt.Errorf("%q and -n %s name different projects; give only one", typed, a.namespace)
		}
	}
	switch len(found) {
	case 0:
		return nil, problem
	case 1:
		return found[0], nil
	}
	var namespaces []string
	for _, shoot := range found {
		namespaces = append(namespaces, shoot.Namespace)
	}
	return nil, fmt.Errorf("there are %d shoots; choose one with -n: %s", len(found), text.Enumerate(namespaces, ", "))
}

func isSpelled(typed string, shoot *gardencorev1beta1.Shoot) bool {
	key := client.ObjectKeyFromObject(shoot)
	ids := []string{technicalID(key, shoot.Status.TechnicalID)}
	return typed == key.Name || typed == key.String() || len(spelledAs(typed, ids, func(string) client.ObjectKey { return key })) > 0
}

// placesOf returns where in the garden the Shoot may be, the likeliest first. There is at least one place.
func (a *access) placesOf(ctx context.Context, garden *cluster, typed string) ([]client.ObjectKey, error) {
	var keys []client.ObjectKey
	add := func(namespace, name string) {
		if key := (client.ObjectKey{Namespace: namespace, Name: name}); namespace != "" && name != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	current := cmp.Or(a.namespace, garden.namespace)
	if !strings.Contains(typed, "/") && a.allNamespaces {
		shoots, err := listMetadata(ctx, garden, shootKind, client.MatchingFields{metav1.ObjectNameField: typed})
		if err != nil {
			return nil, garden.advise(err)
		}
		for _, shoot := range shoots {
			add(shoot.Namespace, shoot.Name)
		}
	} else if !strings.Contains(typed, "/") && view.ShortName(typed) == typed {
		add(current, typed)
	}
	for _, qualified := range qualifiedNames(typed) {
		owner, name, _ := strings.Cut(qualified, "/")
		if qualified == typed && isProjectNamespace(owner) {
			add(owner, name)
		}
		add(projectNamespace(ctx, garden, owner), name)
		// An owner who may not read the Project has its namespace in the kubeconfig, or gives it with -n.
		add(current, name)
	}
	keys = slices.DeleteFunc(keys, func(key client.ObjectKey) bool { return a.namespace != "" && key.Namespace != a.namespace })
	switch {
	case len(keys) > 0:
		return keys, nil
	case a.allNamespaces || strings.Contains(typed, "/"):
		return nil, fmt.Errorf("there is no Shoot %q; check the name", typed)
	}
	return nil, fmt.Errorf("this is a garden, so say whose Shoot %q is: PROJECT/NAME, or -n garden-PROJECT", typed)
}

// projectNamespace falls back on the convention, since not everyone who may read a Shoot may read its Project.
func projectNamespace(ctx context.Context, garden *cluster, name string) string {
	if project := (&gardencorev1beta1.Project{}); garden.Get(ctx, client.ObjectKey{Name: name}, project) == nil && project.Spec.Namespace != nil {
		return *project.Spec.Namespace
	}
	return conventionalNamespace(name)
}
