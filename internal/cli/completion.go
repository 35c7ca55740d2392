package cli

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

// completionTimeout is short because the user's shell waits meanwhile.
const completionTimeout = 3 * time.Second

// complete registers a flag's shell completion. That fails only if the flag does not exist, which any run of the program would
// show.
func complete(cmd *cobra.Command, flag string, completion cobra.CompletionFunc) {
	utilruntime.Must(cmd.RegisterFlagCompletionFunc(flag, completion))
}

// completeNamespace offers a seed's control-plane namespaces, after which its Clusters are named.
func (a *access) completeNamespace(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	return a.listNames(cmd.Context(), a.Main, query.ClusterKind), cobra.ShellCompDirectiveNoFileComp
}

// completeShoot offers a seed's shoots or, in a garden, a project's.
func (a *access) completeShoot(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	shoots := a.listNames(cmd.Context(), a.Main, query.ClusterKind)
	for i, namespace := range shoots {
		if !strings.HasPrefix(typed, "shoot-") {
			shoots[i] = summary.ShortName(namespace)
		}
	}
	if len(shoots) == 0 {
		shoots = a.listNames(cmd.Context(), a.GardenOrMain(), query.ShootKind)
	}
	return shoots, cobra.ShellCompDirectiveNoFileComp
}

// listNames returns the names of a cluster's objects of the kind. It ignores errors, since a completion cannot show them.
func (a *access) listNames(ctx context.Context, k query.Kubeconfig, kind schema.GroupVersionKind) (names []string) {
	a.Timeout = completionTimeout
	if c, err := a.Connect(k); err == nil {
		objects, _ := query.ListMetadata(ctx, c, kind, client.InNamespace(cmp.Or(a.Namespace, c.Namespace)))
		for _, object := range objects {
			names = append(names, object.Name)
		}
	}
	return names
}
