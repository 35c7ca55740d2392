package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
)

// completionTimeout is short because the user's shell waits meanwhile.
const completionTimeout = 3 * time.Second

var shootKind = gardencorev1beta1.SchemeGroupVersion.WithKind("Shoot")

// complete fails only if the flag does not exist, which any run of the program would show.
func complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	utilruntime.Must(cmd.RegisterFlagCompletionFunc(flag, completion))
}

func (k *kubeconfig) completeContext(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	raw, _ := k.loader().RawConfig()
	return slices.Sorted(maps.Keys(raw.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

func (a *access) completeNamespace(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	a.timeout = completionTimeout
	var namespaces []string
	if seed, err := a.connect(a.main); err == nil {
		namespaces, _ = namespacesWith(cmd.Context(), seed, clusterKind)
	}
	return namespaces, cobra.ShellCompDirectiveNoFileComp
}

// completeShoot offers a seed's shoots or, in a garden, a project's.
func (a *access) completeShoot(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	shoots, directive := a.completeNamespace(cmd, args, typed)
	for i, namespace := range shoots {
		if !strings.HasPrefix(typed, "shoot-") {
			shoots[i] = view.ShortName(namespace)
		}
	}
	if len(shoots) > 0 {
		return shoots, directive
	}
	if garden, err := a.connect(a.gardenOrMain()); err == nil {
		objects, _ := listMetadata(cmd.Context(), garden, shootKind, client.InNamespace(cmp.Or(a.namespace, garden.namespace)))
		for _, object := range objects {
			shoots = append(shoots, object.Name)
		}
	}
	return shoots, directive
}

func (a *access) gardenOrMain() kubeconfig {
	if a.garden.given() {
		return a.garden
	}
	return a.main
}
