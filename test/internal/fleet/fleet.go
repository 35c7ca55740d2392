// Package fleet plays the machines of one shoot: kubelets, node agents and systemd. It talks to that shoot's API server
// only.
package fleet

import (
	"context"
	"fmt"
	"net/http/httptest"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreinformers "k8s.io/client-go/informers/core/v1"
	corelisters "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
)

// FaultAnnotation on a Node sets its Fault by hand. The fleet removes the annotation when it obeys.
const FaultAnnotation = "landscape.test/fault"

// Fault is what is wrong with a machine.
type Fault string

const (
	// None is a healthy machine.
	None Fault = "none"
	// Dead stops the kubelet and the node agent.
	Dead Fault = "dead"
	// Stuck silences the kubelet until systemd restarts it. The node agent lives.
	Stuck Fault = "stuck"
	// Wedged is Stuck, but a restart does not help.
	Wedged Fault = "wedged"
)

var faults = []Fault{None, Dead, Stuck, Wedged}

// Options set a fleet's pace.
type Options struct {
	// LeaseDuration is that of the kubelets' and the node agents' Leases.
	LeaseDuration time.Duration
	// GracePeriod is kube-controller-manager's. Zero says that none runs: the fleet then marks a silent node itself, at
	// once.
	GracePeriod time.Duration
	// AgentRestartsAfter is how long a node agent lets its kubelet fail before it restarts it. Zero is never.
	AgentRestartsAfter time.Duration
}

// Fleet is a shoot's machines, by the name of their Node.
type Fleet struct {
	life    context.Context
	client  client.Client
	nodes   corelisters.NodeLister
	options Options
	// kubeletHealth is nil if the agents do not check their kubelets.
	kubeletHealth *httptest.Server

	mu    sync.Mutex
	hosts map[string]*host
}

// Start returns an empty fleet that runs until life ends.
func Start(life context.Context, c *cluster.Cluster, options Options) (*Fleet, error) {
	informer := coreinformers.NewNodeInformer(c.Clientset, 0, cache.Indexers{})
	f := &Fleet{life: life, client: c.Client, nodes: corelisters.NewNodeLister(informer.GetIndexer()), options: options, hosts: map[string]*host{}}
	if options.AgentRestartsAfter > 0 {
		f.kubeletHealth = serveKubeletHealth(life)
	}
	wake := func(obj any) {
		if name, err := cache.DeletionHandlingObjectToName(obj); err == nil {
			if h, err := f.host(name.Name); err == nil {
				h.wake()
			}
		}
	}
	if _, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc: wake, UpdateFunc: func(_, obj any) { wake(obj) }, DeleteFunc: wake,
	}); err != nil {
		return nil, err
	}
	go informer.RunWithContext(life)
	return f, nil
}

// Boot starts a healthy machine, which registers the Node with its Leases and keeps them fresh.
func (f *Fleet) Boot(ctx context.Context, node *corev1.Node) error {
	h := newHost(f, node)
	if err := h.register(ctx); err != nil {
		return fmt.Errorf("booting node %q: %w", node.Name, err)
	}
	f.mu.Lock()
	f.hosts[node.Name] = h
	f.mu.Unlock()
	go h.run(logf.IntoContext(f.life, logf.Log.WithName("fleet").WithValues("node", node.Name)))
	return nil
}

// Destroy stops a machine for good. Its Leases go when its Node does, as with Kubernetes' garbage collector.
func (f *Fleet) Destroy(name string) error {
	return f.with(name, func(h *host) error {
		h.fault, h.destroyed = Dead, true
		return nil
	})
}

// SetFault breaks or revives a machine. What the fault stops writes nothing after it returns.
func (f *Fleet) SetFault(ctx context.Context, name string, fault Fault) error {
	return f.with(name, func(h *host) error { return h.setFault(ctx, fault) })
}

// SetCondition posts a condition, which the kubelet keeps in its later reports. Without a LastTransitionTime it began
// now.
func (f *Fleet) SetCondition(ctx context.Context, name string, condition corev1.NodeCondition) error {
	return f.with(name, func(h *host) error {
		if condition.LastTransitionTime.IsZero() {
			condition.LastTransitionTime = metav1.Now()
		}
		h.conditions = append(slices.DeleteFunc(h.conditions, func(c corev1.NodeCondition) bool { return c.Type == condition.Type }), condition)
		return h.post(ctx, condition)
	})
}

// ReportAt says when the kubelet next posts a status that has not changed. Its later reports follow from that.
func (f *Fleet) ReportAt(name string, at time.Time) error {
	return f.with(name, func(h *host) error {
		h.nextReport = at
		return nil
	})
}

// Reregister replaces a Node by a healthy one of the same name, with a new UID.
func (f *Fleet) Reregister(ctx context.Context, name string) error {
	return f.with(name, func(h *host) error {
		if err := h.patchNode(ctx, func(node *corev1.Node) { node.Finalizers = nil }); err != nil {
			return err
		}
		if err := f.client.Delete(ctx, h.template.DeepCopy()); err != nil {
			return err
		}
		if err := h.deleteLeases(ctx); err != nil {
			return err
		}
		return h.register(ctx)
	})
}

// Restarts counts how often a machine's systemd has restarted a unit, such as "kubelet.service".
func (f *Fleet) Restarts(name, unit string) (count int, err error) {
	err = f.with(name, func(h *host) error {
		count = h.restarts[unit]
		return nil
	})
	return count, err
}

func (f *Fleet) host(name string) (*host, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	h, ok := f.hosts[name]
	if !ok {
		return nil, fmt.Errorf("no machine has the node %q", name)
	}
	return h, nil
}

func (f *Fleet) with(name string, act func(*host) error) error {
	h, err := f.host(name)
	if err != nil {
		return err
	}
	defer h.wake()
	h.mu.Lock()
	defer h.mu.Unlock()
	return act(h)
}
