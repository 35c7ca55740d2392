package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// access is the flags that say how to reach the three clusters.
type access struct {
	// main is the cluster of --kubeconfig and --context: the seed or, for some commands, the garden.
	main, shoot, garden kubeconfig
	namespace           string
	allNamespaces       bool
	timeout             time.Duration
	// savedSeed and now are --seed and --now, for the commands that can read a seed's saved objects.
	savedSeed []string
	now       nowFlag
}

// kubeconfig is one cluster's pair of flags.
type kubeconfig struct {
	// prefix is what the names of the flags start with.
	prefix   string
	path     string
	contexts contexts
}

// addFlags adds the flags that choose a cluster and a shoot in it, and the completion of the argument that names a shoot.
func (a *access) addFlags(cmd *cobra.Command, whose string) {
	a.main.addFlags(cmd, "", whose)
	cmd.Flags().StringVarP(&a.namespace, "namespace", "n", "", "the shoot's `NAMESPACE` in that cluster")
	lengthVar(cmd, &a.timeout, "request-timeout", 15*time.Second, "wait `TIME` for each answer")
	complete(cmd, "namespace", a.completeNamespace)
	cmd.ValidArgsFunction = a.completeShoot
}

// addAllNamespacesFlag adds kubectl's -A, which overrides -n and the context's namespace.
func (a *access) addAllNamespacesFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.allNamespaces, "all-namespaces", "A", false, "ignore -n and the context's namespace")
	cmd.PreRun = func(*cobra.Command, []string) {
		if a.allNamespaces {
			a.namespace = ""
		}
	}
}

func (a *access) addSavedSeedFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.savedSeed, "seed", nil, "`FILE` or directory with a seed's objects")
	a.now.addFlag(cmd)
}

func (k *kubeconfig) addFlags(cmd *cobra.Command, prefix, whose string) {
	k.prefix = prefix
	cmd.Flags().StringVar(&k.path, prefix+"kubeconfig", "", "kubeconfig `FILE` of the "+whose)
	cmd.Flags().Var(&k.contexts, prefix+"context", "context `NAME` of the "+whose)
	complete(cmd, prefix+"context", k.completeContext)
}

func (k *kubeconfig) given() bool { return k.path != "" || k.contexts.last() != "" }

func (k *kubeconfig) loader() clientcmd.ClientConfig {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules = k.path, nil
	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: k.contexts.last()})
}

// connect returns a client, without making a request. A context that has no kubeconfig flag of its own is looked up in
// --kubeconfig.
func (a *access) connect(k kubeconfig) (*cluster, error) {
	if a.timeout < 0 {
		return nil, errors.New("--request-timeout must not be negative")
	}
	k.path = cmp.Or(k.path, a.main.path)
	loader := k.loader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, fmt.Errorf("%w; check --%skubeconfig", err, k.prefix)
	}
	c, contextName := &cluster{prefix: k.prefix}, cmp.Or(k.contexts.last(), raw.CurrentContext)
	if chosen := raw.Contexts[contextName]; chosen != nil {
		c.namespace = chosen.Namespace
	} else if len(raw.Contexts) > 0 {
		return nil, fmt.Errorf("the kubeconfig has no context %q; choose one with --%scontext: %s", contextName, k.prefix, text.Enumerate(slices.Sorted(maps.Keys(raw.Contexts)), ", "))
	}
	if c.config, err = loader.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("there is no kubeconfig, or it is empty; give --%skubeconfig or set KUBECONFIG", k.prefix)
	} else if err != nil {
		return nil, fmt.Errorf("%w; check --%skubeconfig", err, k.prefix)
	}
	c.config.Timeout, c.config.UserAgent = a.timeout, name+"/"+version.Get()
	if c.Connection, err = shootclient.Connect(c.config); err != nil {
		return nil, fmt.Errorf("%w; check --%skubeconfig", err, k.prefix)
	}
	return c, nil
}

// cluster is a live cluster. Once a read has timed out, further ones fail at once in the same way: a server that hangs
// costs one timeout, not one for each request.
type cluster struct {
	*shootclient.Connection
	config *rest.Config
	prefix string
	// namespace is the kubeconfig context's namespace, if it names one.
	namespace string
	hung      error
}

// Get implements client.Reader.
func (c *cluster) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	return c.read(func() error { return c.Connection.Get(ctx, key, into, options...) })
}

// List implements client.Reader.
func (c *cluster) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return c.read(func() error { return c.Connection.List(ctx, into, options...) })
}

func (c *cluster) read(request func() error) error {
	if c.hung != nil {
		return c.hung
	}
	err := request()
	if utilnet.IsTimeout(err) {
		c.hung = err
	}
	return err
}

// advise turns a failed request into one line that names the cause and what to do. Other errors are returned unchanged, and so
// are all errors of a nil cluster, which stands for a dump.
func (c *cluster) advise(err error) error {
	if c == nil || err == nil {
		return err
	}
	host, flags := c.config.Host, fmt.Sprintf("--%skubeconfig and --%scontext", c.prefix, c.prefix)
	missing, isMissing := errors.AsType[*meta.NoKindMatchError](err)
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	switch {
	case isMissing:
		return fmt.Errorf("%s has no %s resource, so %s; check %s", host, missing.GroupKind.Kind, meaningOfMissing(missing.GroupKind.Kind), flags)
	case apierrors.IsUnauthorized(err):
		return fmt.Errorf("%s did not accept your credentials; they may have expired: get a new kubeconfig", host)
	case apierrors.IsForbidden(err) && isStatus:
		return fmt.Errorf("no permission: %w; ask for that right, or use other credentials with %s", status, flags)
	case utilnet.IsTimeout(err):
		return fmt.Errorf("cannot reach %s: %w; check your network or VPN, or raise --request-timeout", host, observe.Explain(err))
	case errors.As(err, new(net.Error)):
		return fmt.Errorf("cannot reach %s: %w; check your network or VPN, %s", host, observe.Explain(err), flags)
	}
	return err
}

func meaningOfMissing(kind string) string {
	switch kind {
	case "Cluster":
		return "it is not a Gardener seed"
	case "Shoot", "Seed":
		return "it is not a garden"
	}
	return "it is not a seed, or shoot-care is not installed there (shootcare check works without it)"
}
