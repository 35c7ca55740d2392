package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

// access is the flags that say how to reach the three clusters, or a seed's saved objects.
type access struct{ query.Source }

// addFlags adds the flags that choose a cluster and a shoot in it, and the completion of the argument that names a shoot.
func (a *access) addFlags(cmd *cobra.Command, whose string) {
	addKubeconfigFlags(cmd, &a.Main, "", whose)
	cmd.Flags().StringVarP(&a.Namespace, "namespace", "n", "", "the shoot's `NAMESPACE` in that cluster")
	lengthVar(cmd, &a.Timeout, "request-timeout", 15*time.Second, "wait `TIME` for each answer")
	complete(cmd, "namespace", a.completeNamespace)
	cmd.ValidArgsFunction = a.completeShoot
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if a.Stdin = cmd.InOrStdin(); a.AllNamespaces {
			a.Namespace = ""
		}
	}
}

// addLiveFlags adds the flags of a command that reads all three clusters. main says which of them --kubeconfig is for.
func (a *access) addLiveFlags(cmd *cobra.Command, main string) {
	a.addFlags(cmd, main)
	addKubeconfigFlags(cmd, &a.Shoot, "shoot-", "shoot")
	addKubeconfigFlags(cmd, &a.Garden, "garden-", "garden")
}

// addQueryFlags adds the further flags of a command that prints an answer of package query.
func (a *access) addQueryFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.AllNamespaces, "all-namespaces", "A", false, "ignore -n and the context's namespace")
	cmd.Flags().StringArrayVar(&a.Saved, "seed", nil, "`FILE` or directory with a seed's objects")
	addNowFlag(cmd, &a.Now)
}

func addKubeconfigFlags(cmd *cobra.Command, k *query.Kubeconfig, prefix, whose string) {
	k.FlagPrefix = prefix
	cmd.Flags().StringVar(&k.Path, prefix+"kubeconfig", "", "kubeconfig `FILE` of the "+whose)
	cmd.Flags().Var(stringFlag(func(name string) error {
		k.Contexts = append(k.Contexts, name)
		return nil
	}), prefix+"context", "context `NAME` of the "+whose)
	complete(cmd, prefix+"context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		names, _ := k.AllContexts()
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

// stringFlag is a flag without a default. It is called with each value that is given.
type stringFlag func(string) error

func (set stringFlag) Set(value string) error { return set(value) }
func (stringFlag) Type() string               { return "string" }
func (stringFlag) String() string             { return "" }
