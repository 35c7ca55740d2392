package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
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

// getShoot returns the garden's Shoot that the user has named, as NAME or PROJECT/NAME.
func (a *access) getShoot(ctx context.Context, garden *cluster, args []string) (*gardencorev1beta1.Shoot, error) {
	if len(args) == 0 || args[0] == "" {
		return nil, errors.New("name the Shoot, as PROJECT/NAME or as NAME with -n")
	}
	key := client.ObjectKey{Namespace: cmp.Or(a.namespace, garden.namespace), Name: args[0]}
	if projectName, name, found := strings.Cut(args[0], "/"); found {
		key = client.ObjectKey{Namespace: "garden-" + projectName, Name: name}
		// Not everyone who may read a Shoot may read its Project, and most namespaces follow the convention.
		if project := (&gardencorev1beta1.Project{}); garden.Get(ctx, client.ObjectKey{Name: projectName}, project) == nil && project.Spec.Namespace != nil {
			key.Namespace = *project.Spec.Namespace
		}
		if a.namespace != "" && a.namespace != key.Namespace {
			return nil, fmt.Errorf("%q and -n %s name different projects; give only one", args[0], a.namespace)
		}
	}
	if key.Namespace == "" {
		return nil, fmt.Errorf("this is a garden, so say whose Shoot %q is: PROJECT/NAME, or -n garden-PROJECT", key.Name)
	}
	shoot := &gardencorev1beta1.Shoot{}
	err := garden.Get(ctx, key, shoot)
	if apierrors.IsNotFound(err) {
		return nil, fmt.Errorf("there is no Shoot %q in namespace %s; check the name, and the project or -n", key.Name, key.Namespace)
	}
	return shoot, garden.advise(err)
}
