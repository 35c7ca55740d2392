package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/samber/lo"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// FindShoot returns the garden's Shoot that the user has named, in any spelling.
func (s Source) FindShoot(ctx context.Context, garden *Cluster, typed string) (*gardencorev1beta1.Shoot, error) {
	if typed == "" {
		return nil, errors.New("name the Shoot, as PROJECT/NAME or as NAME with -n")
	}
	keys, err := s.placesOf(ctx, garden, typed)
	if err != nil {
		return nil, err
	}
	var found []*gardencorev1beta1.Shoot
	problem := fmt.Errorf("there is no Shoot %q in namespace %s; check the name, and the project or -n",
		keys[0].Name, keys[0].Namespace)
	for i, key := range keys {
		shoot := &gardencorev1beta1.Shoot{}
		switch err := garden.Get(ctx, key, shoot); {
		case apierrors.IsForbidden(err) && i == 0:
			problem = garden.Advise(err)
		case apierrors.IsForbidden(err), apierrors.IsNotFound(err):
		case err != nil:
			return nil, garden.Advise(err)
		// Without an ID nothing shows its project, so only the likeliest place counts.
		case shoot.Status.TechnicalID == "" && i == 0 && key.Namespace != s.Namespace, isSpelled(typed, shoot):
			found = append(found, shoot)
		case key.Namespace == s.Namespace:
			problem = fmt.Errorf("%q and -n %s name different projects; give only one", typed, s.Namespace)
		}
	}
	switch len(found) {
	case 0:
		return nil, problem
	case 1:
		return found[0], nil
	}
	namespaces := lo.Map(found, func(shoot *gardencorev1beta1.Shoot, _ int) string { return shoot.Namespace })
	return nil, fmt.Errorf("there are %d shoots; choose one with -n: %s", len(found), text.Enumerate(namespaces, ", "))
}

// DisplayName returns the Shoot's PROJECT/NAME.
func DisplayName(shoot *gardencorev1beta1.Shoot) string {
	return summary.ShortName(technicalID(client.ObjectKeyFromObject(shoot), shoot.Status.TechnicalID))
}

func isSpelled(typed string, shoot *gardencorev1beta1.Shoot) bool {
	key := client.ObjectKeyFromObject(shoot)
	ids := []string{technicalID(key, shoot.Status.TechnicalID)}
	return typed == key.Name || typed == key.String() || len(spelledAs(typed, ids, func(string) client.ObjectKey { return key })) > 0
}

// placesOf returns where in the garden the Shoot may be, the likeliest first. There is at least one place.
func (s Source) placesOf(ctx context.Context, garden *Cluster, typed string) ([]client.ObjectKey, error) {
	var keys []client.ObjectKey
	add := func(namespace, name string) {
		if key := (client.ObjectKey{Namespace: namespace, Name: name}); namespace != "" && name != "" && !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	current := cmp.Or(s.Namespace, garden.Namespace)
	if !strings.Contains(typed, "/") && s.AllNamespaces {
		shoots, err := ListMetadata(ctx, garden, ShootKind, client.MatchingFields{metav1.ObjectNameField: typed})
		if err != nil {
			return nil, garden.Advise(err)
		}
		for _, shoot := range shoots {
			add(shoot.Namespace, shoot.Name)
		}
	} else if !strings.Contains(typed, "/") && summary.ShortName(typed) == typed {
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
	keys = slices.DeleteFunc(keys, func(key client.ObjectKey) bool { return s.Namespace != "" && key.Namespace != s.Namespace })
	switch {
	case len(keys) > 0:
		return keys, nil
	case s.AllNamespaces || strings.Contains(typed, "/"):
		return nil, fmt.Errorf("there is no Shoot %q; check the name", typed)
	}
	return nil, fmt.Errorf("this is a garden, so say whose Shoot %q is: PROJECT/NAME, or -n garden-PROJECT", typed)
}

// projectNamespace falls back on the convention, since not everyone who may read a Shoot may read its Project.
func projectNamespace(ctx context.Context, garden *Cluster, name string) string {
	if project := (&gardencorev1beta1.Project{}); garden.Get(ctx, client.ObjectKey{Name: name}, project) == nil && project.Spec.Namespace != nil {
		return *project.Spec.Namespace
	}
	return conventionalNamespace(name)
}
