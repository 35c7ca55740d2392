package fleet

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	agenthealth "github.com/gardener/gardener/pkg/nodeagent/controller/healthcheck"
	agentlease "github.com/gardener/gardener/pkg/nodeagent/controller/lease"
	agentnode "github.com/gardener/gardener/pkg/nodeagent/controller/node"
	"github.com/gardener/gardener/pkg/nodeagent/dbus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/events"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// AgentRestartsAfter is how long Gardener's node agent lets a kubelet fail before it restarts it.
const AgentRestartsAfter = time.Minute

// runAgent runs each of the node agent's real controllers that has something to do.
func (h *host) runAgent(ctx context.Context, node *corev1.Node) error {
	errs := []error{h.renewAgentLease(ctx), h.checkKubelet(ctx, node)}
	controller := &agentnode.Reconciler{Client: h.client, DBus: systemd{host: h}}
	if controller.NodePredicate().Create(event.CreateEvent{Object: node}) {
		_, err := controller.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(node)})
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func (h *host) renewAgentLease(ctx context.Context) error {
	return h.agentLease.ifDue(func() error {
		_, err := (&agentlease.Reconciler{
			Client: cachedNodes{h.client, h.nodes}, Clock: clock.RealClock{},
			Namespace: h.agentLease.namespace, LeaseDurationSeconds: int32(h.agentLease.duration.Seconds()),
		}).Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(h.template)})
		return err
	})
}

// cachedNodes reads Nodes from the fleet's informer, as an agent reads its own from a cache.
type cachedNodes struct {
	client.Client
	nodes corelisters.NodeLister
}

func (c cachedNodes) Get(ctx context.Context, key client.ObjectKey, obj client.Object, options ...client.GetOption) error {
	if into, ok := obj.(*corev1.Node); ok {
		if node, err := c.nodes.Get(key.Name); err == nil {
			node.DeepCopyInto(into)
			return nil
		}
	}
	return c.Client.Get(ctx, key, obj, options...)
}

// checkKubelet runs the agent's health check, which restarts a kubelet whose health endpoint has failed for a while.
func (h *host) checkKubelet(ctx context.Context, node *corev1.Node) error {
	if h.kubeletHealth == nil {
		return nil
	}
	if h.healthCheck == nil {
		noAddresses := func() ([]net.Addr, error) { return nil, nil }
		behind := lateClock{by: AgentRestartsAfter - h.options.AgentRestartsAfter}
		h.healthCheck = agenthealth.NewKubeletHealthChecker(h.client, behind, systemd{host: h}, &events.FakeRecorder{}, noAddresses)
	}
	h.healthCheck.SetKubeletHealthEndpoint(h.kubeletHealth.URL + "/" + string(h.fault))
	return h.healthCheck.Check(ctx, node.DeepCopy())
}

// serveKubeletHealth is the health endpoint of all kubelets. It answers at /none, and hangs up at any other fault's path.
func serveKubeletHealth(life context.Context) *httptest.Server {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/"+string(None) {
			panic(http.ErrAbortHandler)
		}
	}))
	context.AfterFunc(life, server.Close)
	return server
}

// lateClock shortens the health check's fixed minute: the check notes the first failure by this clock, and measures the
// time since then by the real one.
type lateClock struct {
	clock.RealClock
	by time.Duration
}

func (c lateClock) Now() time.Time { return time.Now().Add(-c.by) }

// systemd can restart units, which is all that the agent's controllers ask of it.
type systemd struct {
	dbus.DBus
	host *host
}

func (s systemd) Restart(ctx context.Context, _ events.EventRecorder, _ runtime.Object, unit string) error {
	s.host.restarts[unit]++
	if unit == v1beta1constants.OperatingSystemConfigUnitNameKubeletService && s.host.fault == Stuck {
		return s.host.setFault(ctx, None)
	}
	return nil
}
