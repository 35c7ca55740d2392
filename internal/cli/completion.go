package cli

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
)

// completionTimeout is short because the user's shell waits meanwhile.
const completionTimeout = 3 * time.Second

var shootKind = gardencorev1beta1.SchemeGroupVersion.WithKind("Shoot")

// complete registers a flag's shell completion. That fails only if the flag does not exist, which any run of the program would
// show.
func complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	utilruntime.Must(cmd.RegisterFlagCompletionFunc(flag, completion))
}

func (k *kubeconfig) completeContext(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	raw, _ := k.loader().RawConfig()
	return slices.Sorted(maps.Keys(raw.Contexts)), cobra.ShellCompDirectiveNoFileComp
}

// completeNamespace offers a seed's control-plane namespaces, after which its Clusters are named.
func (a *access) completeNamespace(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.listNames(cmd, a.main, clusterKind), cobra.ShellCompDirectiveNoFileComp
}

// completeShoot offers a seed's shoots or, in a garden, a project's.
func (a *access) completeShoot(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	shoots := a.listNames(cmd, a.main, clusterKind)
	for i, namespace := range shoots {
		if !strings.HasPrefix(typed, "shoot-") {
			shoots[i] = view.ShortName(namespace)
		}
	}
	if len(shoots) == 0 {
		shoots = a.listNames(cmd, a.gardenOrMain(), shootKind)
	}
	return shoots, cobra.ShellCompDirectiveNoFileComp
}

// listNames returns the names of a cluster's objects of the kind. It ignores errors, since a completion cannot show them.
func (a *access) listNames(cmd *cobra.Command, k kubeconfig, kind schema.GroupVersionKind) (names []string) {
	a.timeout = completionTimeout
	if c, err := a.connect(k); err == nil {
		objects, _ := listMetadata(cmd.Context(), c, kind, client.InNamespace(cmp.Or(a.namespace, c.namespace)))
		for _, object := range objects {
			names = append(names, object.Name)
		}
	}
	return names
}
