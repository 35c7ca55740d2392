package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shootclient"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/version"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// Cluster is a live cluster. Once a read has timed out, further ones fail at once in the same way: a server that hangs
// costs one timeout, not one for each request.
type Cluster struct {
	*shootclient.Connection
	Config *rest.Config
	// Context is the name of the kubeconfig's context, and Namespace that context's namespace, if it names one.
	Context, Namespace string
	// IsGarden is set by ConnectEither.
	IsGarden bool
	prefix   string
	hung     error
}

// Connect returns a client, without making a request. A context without a kubeconfig of its own is looked up in Main's.
func (s Source) Connect(k Kubeconfig) (*Cluster, error) {
	if s.Timeout < 0 {
		return nil, errors.New("--request-timeout must not be negative")
	}
	k.Path = cmp.Or(k.Path, s.Main.Path)
	loader := k.loader()
	raw, err := loader.RawConfig()
	if err != nil {
		return nil, k.blame(err)
	}
	c := &Cluster{prefix: k.FlagPrefix, Context: cmp.Or(k.lastContext(), raw.CurrentContext)}
	if chosen := raw.Contexts[c.Context]; chosen != nil {
		c.Namespace = chosen.Namespace
	} else if len(raw.Contexts) > 0 {
		return nil, fmt.Errorf("the kubeconfig has no context %q; choose one with --%scontext: %s",
			c.Context, k.FlagPrefix, text.Enumerate(slices.Sorted(maps.Keys(raw.Contexts)), ", "))
	}
	if c.Config, err = loader.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return nil, fmt.Errorf("there is no kubeconfig, or it is empty; give --%skubeconfig or set KUBECONFIG", k.FlagPrefix)
	} else if err != nil {
		return nil, k.blame(err)
	}
	c.Config.Timeout, c.Config.UserAgent = s.Timeout, "shootcare/"+version.Get()
	if c.Connection, err = shootclient.Connect(c.Config); err != nil {
		return nil, k.blame(err)
	}
	return c, nil
}

// ConnectEither connects for a question that operators ask in a seed and owners in the garden. The cluster is the garden if
// Garden is given, or if it serves Shoots but not seedKind, which is what the question reads in a seed.
func (s Source) ConnectEither(seedKind schema.GroupVersionKind) (*Cluster, error) {
	c, err := s.Connect(s.GardenOrMain())
	if err != nil {
		return nil, err
	}
	if !s.Garden.Given() {
		if err := c.serves(seedKind); !meta.IsNoMatchError(err) || c.serves(ShootKind) != nil {
			return c, c.Advise(err)
		}
	}
	c.IsGarden = true
	return c, nil
}

// serves returns nil if the cluster has the kind.
func (c *Cluster) serves(kind schema.GroupVersionKind) error {
	_, err := c.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	return err
}

// Get implements client.Reader.
func (c *Cluster) Get(ctx context.Context, key client.ObjectKey, into client.Object, options ...client.GetOption) error {
	return c.read(func() error { return c.Connection.Get(ctx, key, into, options...) })
}

// List implements client.Reader.
func (c *Cluster) List(ctx context.Context, into client.ObjectList, options ...client.ListOption) error {
	return c.read(func() error { return c.Connection.List(ctx, into, options...) })
}

// ReadMetrics implements observe.MetricsReader.
func (c *Cluster) ReadMetrics(ctx context.Context) (series []byte, err error) {
	if c.hung != nil {
		return nil, c.hung
	}
	// The metrics are large, so their timeout says nothing of other requests.
	return c.Connection.ReadMetrics(ctx)
}

func (c *Cluster) read(request func() error) error {
	if c.hung != nil {
		return c.hung
	}
	err := request()
	if utilnet.IsTimeout(err) {
		c.hung = err
	}
	return err
}

// Healthz requests /healthz. If that times out, so do further reads.
func (c *Cluster) Healthz(ctx context.Context) snapshot.Part[snapshot.Healthz] {
	answer := c.Connection.Healthz(ctx)
	if answer.Value.TimedOut {
		c.hung = context.DeadlineExceeded
	}
	return answer
}

// Retry forgets a timeout, so that the next read asks the server again.
func (c *Cluster) Retry() { c.hung = nil }

// Advise turns a failed request into one line that names the cause and what to do. Other errors are returned unchanged, and so
// are all errors of a nil cluster, which stands for a dump.
func (c *Cluster) Advise(err error) error {
	if c == nil || err == nil {
		return err
	}
	host, flags := c.Config.Host, fmt.Sprintf("--%skubeconfig and --%scontext", c.prefix, c.prefix)
	missing, isMissing := errors.AsType[*meta.NoKindMatchError](err)
	status, isStatus := errors.AsType[*apierrors.StatusError](err)
	switch {
	case isMissing:
		kind := missing.GroupKind.Kind
		return fmt.Errorf("%s has no %s resource, so %s; check %s", host, kind, meaningOfMissing(kind), flags)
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
