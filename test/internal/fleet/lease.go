package fleet

import (
	"context"
	"time"

	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type lease struct {
	namespace, name  string
	duration, period time.Duration
	due              time.Time
}

func agentLease(node string, o Options) lease {
	return lease{namespace: metav1.NamespaceSystem, name: gardenerutils.NodeAgentLeaseName(node), duration: o.LeaseDuration, period: o.LeaseDuration / 4}
}

func kubeletLease(node string, o Options) lease {
	l := lease{namespace: corev1.NamespaceNodeLease, name: node, duration: o.LeaseDuration, period: o.LeaseDuration / 4}
	if o.GracePeriod > 0 {
		l.period = min(l.period, o.GracePeriod/4)
	}
	return l
}

func (l *lease) object() *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: l.namespace, Name: l.name}}
}

func (l *lease) create(ctx context.Context, c client.Client) error {
	obj := l.object()
	obj.Spec = coordinationv1.LeaseSpec{HolderIdentity: &l.name, LeaseDurationSeconds: new(int32(l.duration.Seconds())), RenewTime: new(metav1.NowMicro())}
	l.due = time.Now().Add(l.period)
	return c.Create(ctx, obj)
}

// renewIfDue renews a kubelet's Lease.
func (l *lease) renewIfDue(ctx context.Context, c client.Client) error {
	return l.ifDue(func() error {
		obj := l.object()
		obj.Spec.RenewTime = new(metav1.NowMicro())
		return c.Patch(ctx, obj, client.MergeFrom(l.object()))
	})
}

func (l *lease) ifDue(renew func() error) error {
	now := time.Now()
	if now.Before(l.due) {
		return nil
	}
	if err := renew(); err != nil {
		return err
	}
	// Early, so that a wake-up just before the deadline does not put the renewal off by a whole period.
	l.due = now.Add(l.period * 3 / 4)
	return nil
}

func (l *lease) delete(ctx context.Context, c client.Client) error {
	return client.IgnoreNotFound(c.Delete(ctx, l.object()))
}
