package fleet

import (
	"context"
	"errors"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	agentnode "github.com/gardener/gardener/pkg/nodeagent/controller/node"
	"github.com/gardener/gardener/pkg/nodeagent/dbus"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// runAgent renews the node agent's Lease and runs its real node controller, if that has something to do.
func (h *host) runAgent(ctx context.Context, node *corev1.Node) error {
	leaseErr := h.agentLease.renewIfDue(ctx, h.client)
	controller := &agentnode.Reconciler{Client: h.client, DBus: systemd{host: h}}
	if !controller.NodePredicate().Create(event.CreateEvent{Object: node}) {
		return leaseErr
	}
	_, err := controller.Reconcile(ctx, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(node)})
	return errors.Join(leaseErr, err)
}

// systemd can restart units, which is all that the node controller asks of it.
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
