package cli

import (
	"errors"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// access is the flags that say how to reach the three clusters, or a seed's saved objects.
type access struct{ query.Source }

// addFlags adds the flags that choose a cluster and a shoot in it, and the completion of the argument that names a shoot.
func (a *access) addFlags(cmd *cobra.Command, whose string) {
	addKubeconfigFlags(cmd, &a.Main, "", whose)
	cmd.Flags().StringVarP(&a.Namespace, "namespace", "n", "", "the shoot's `NAMESPACE` in that cluster")
	a.addTimeoutFlag(cmd)
	complete(cmd, "namespace", a.completeNamespace)
	cmd.ValidArgsFunction = a.completeShoot
	cmd.PreRun = func(cmd *cobra.Command, _ []string) {
		if a.Stdin = cmd.InOrStdin(); a.AllNamespaces {
			a.Namespace = ""
		}
		a.Slow = func(seeds []string) {
			note(cmd, "Still waiting for %s. --request-timeout limits the wait for each answer.", text.Enumerate(seeds, ", "))
		}
	}
}

// addSelectionFlags adds the flags that choose among the shoots of many seeds.
func (a *access) addSelectionFlags(cmd *cobra.Command, filter *query.Filter) {
	flags := cmd.Flags()
	flags.Lookup("context").Usage = "context `NAME` or pattern; may be repeated"
	flags.StringArrayVar(&filter.Seeds, "on-seed", nil, "only on the seed with this `NAME` or pattern")
	flags.VarP(parsedFlag{kind: "string", set: func(typed string) error {
		more, err := labels.ParseToRequirements(typed)
		filter.Labels = lo.Ternary(filter.Labels == nil, labels.NewSelector(), filter.Labels).Add(more...)
		return err
	}}, "selector", "l", "only Shoots whose labels match `SELECTOR`")
}

// complainOfUnread prints an error for each seed that could not be read, and returns what gives the exit code for that.
func complainOfUnread(cmd *cobra.Command, gaps query.Gaps) (unread error) {
	for _, seed := range gaps.Unreachable {
		complain(cmd, errors.New(aboutSeed(seed)))
		unread = errReported
	}
	return unread
}

func (a *access) addTimeoutFlag(cmd *cobra.Command) {
	lengthVar(cmd, &a.Timeout, "request-timeout", 15*time.Second, "wait `TIME` for each answer")
}

// addLiveFlags adds the flags of a command that reads all three clusters. main says which of them --kubeconfig is for.
func (a *access) addLiveFlags(cmd *cobra.Command, main string) {
	a.addFlags(cmd, main)
	addKubeconfigFlags(cmd, &a.Shoot, "shoot-", "shoot")
	addKubeconfigFlags(cmd, &a.Garden, "garden-", "garden")
}

// queryCommand is a command that prints an answer of package query.
type queryCommand struct {
	access
	output output
}

func (c *queryCommand) addQueryFlags(cmd *cobra.Command, moreFormats ...string) {
	c.output.addFlag(cmd, moreFormats...)
	cmd.Flags().BoolVarP(&c.AllNamespaces, "all-namespaces", "A", false, "ignore -n and the context's namespace")
	c.addSavedFlags(cmd)
}

func (c *queryCommand) addSavedFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&c.Saved, "seed", nil, "`FILE` or directory with a seed's objects")
	addNowFlag(cmd, &c.Now)
}

func addKubeconfigFlags(cmd *cobra.Command, k *query.Kubeconfig, prefix, whose string) {
	k.FlagPrefix = prefix
	cmd.Flags().StringVar(&k.Path, prefix+"kubeconfig", "", "kubeconfig `FILE` of the "+whose)
	cmd.Flags().Var(parsedFlag{kind: "string", set: func(name string) error {
		k.Contexts = append(k.Contexts, name)
		return nil
	}}, prefix+"context", "context `NAME` of the "+whose)
	complete(cmd, prefix+"context", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		names, _ := k.AllContexts()
		return names, cobra.ShellCompDirectiveNoFileComp
	})
}

// parsedFlag calls set with each value that is given. The help shows initial as the default.
type parsedFlag struct {
	kind, initial string
	set           func(typed string) error
}

func (f parsedFlag) Set(typed string) error { return f.set(typed) }
func (f parsedFlag) Type() string           { return f.kind }
func (f parsedFlag) String() string         { return f.initial }
