package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	agenthealth "github.com/gardener/gardener/pkg/nodeagent/controller/healthcheck"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
)

// host is one machine. Its mutex is held while it talks to the API server, so that a fault takes effect at once.
type host struct {
	*Fleet
	template *corev1.Node
	woken    chan struct{}

	mu           sync.Mutex
	fault        Fault
	destroyed    bool
	restarts     map[string]int
	conditions   []corev1.NodeCondition
	kubeletLease lease
	agentLease   lease
	nextReport   time.Time
	healthCheck  *agenthealth.KubeletHealthChecker
}

func newHost(f *Fleet, node *corev1.Node) *host {
	return &host{
		Fleet: f, template: node.DeepCopy(), woken: make(chan struct{}, 1), restarts: map[string]int{},
		kubeletLease: kubeletLease(node.Name, f.options), agentLease: agentLease(node.Name, f.options),
	}
}

func (h *host) register(ctx context.Context) error {
	h.fault, h.conditions = None, healthyConditions()
	h.nextReport = time.Now().Add(wait.Jitter(reportPeriod/2, 1))
	node := h.template.DeepCopy()
	node.Status.Conditions = slices.Clone(h.conditions)
	// The Leases come first, so that no reader sees a ready node without them.
	if err := errors.Join(h.kubeletLease.create(ctx, h.client), h.agentLease.create(ctx, h.client)); err != nil {
		return err
	}
	return h.client.Create(ctx, node)
}

func (h *host) deleteLeases(ctx context.Context) error {
	return errors.Join(h.kubeletLease.delete(ctx, h.client), h.agentLease.delete(ctx, h.client))
}

func (h *host) wake() {
	select {
	case h.woken <- struct{}{}:
	default:
	}
}

func (h *host) run(ctx context.Context) {
	for {
		gone, err := h.step(ctx)
		if err != nil && ctx.Err() == nil {
			logf.FromContext(ctx).Error(err, "Will try again")
		} else if gone {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-h.woken:
		// The jitter spreads a fleet's renewals over time.
		case <-time.After(wait.Jitter(h.kubeletLease.period, 0.04)):
		}
	}
}

func (h *host) step(ctx context.Context) (gone bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()

	node, err := h.nodes.Get(h.template.Name)
	switch {
	case h.destroyed && apierrors.IsNotFound(err):
		return true, h.deleteLeases(ctx)
	case h.destroyed:
		return false, nil
	case err != nil:
		return false, client.IgnoreNotFound(err)
	}

	errs := []error{h.obeyAnnotation(ctx, node)}
	if h.fault != Dead {
		errs = append(errs, h.runAgent(ctx, node))
	}
	if h.fault == None {
		errs = append(errs, h.runKubelet(ctx, node))
	}
	return false, errors.Join(errs...)
}

func (h *host) obeyAnnotation(ctx context.Context, cached *corev1.Node) error {
	fault, ok := cached.Annotations[FaultAnnotation]
	if !ok {
		return nil
	}
	node := cached.DeepCopy()
	delete(node.Annotations, FaultAnnotation)
	// The lock keeps a stale cache from repeating an order.
	if err := h.client.Patch(ctx, node, client.MergeFromWithOptions(cached, client.MergeFromWithOptimisticLock{})); err != nil {
		return err
	}
	return h.setFault(ctx, Fault(fault))
}

func (h *host) setFault(ctx context.Context, fault Fault) error {
	if !slices.Contains(faults, fault) {
		return fmt.Errorf("fault %q is not one of %v", fault, faults)
	}
	if h.destroyed {
		return fmt.Errorf("the machine of node %q has been deleted", h.template.Name)
	}
	was := h.fault
	h.fault = fault
	switch {
	case (was == None) == (fault == None):
		return nil
	case fault == None:
		return h.resumeKubelet(ctx)
	case h.options.GracePeriod == 0:
		return h.markUnreachable(ctx)
	}
	return nil
}

func (h *host) patchNode(ctx context.Context, mutate func(*corev1.Node)) error {
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		node := &corev1.Node{}
		if err := h.client.Get(ctx, client.ObjectKeyFromObject(h.template), node); err != nil {
			return err
		}
		patch := client.MergeFromWithOptions(node.DeepCopy(), client.MergeFromWithOptimisticLock{})
		mutate(node)
		return h.client.Patch(ctx, node, patch)
	})
}
