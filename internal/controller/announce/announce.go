// Package announce tells a shoot's owner, who cannot see the seed, what is done to their nodes: in Events on the Node and
// the Shoot, and in a ConfigMap in their shoot. Nothing depends on what it writes.
package announce

import (
	"context"
	"errors"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/ownerreport"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	timeout = 10 * time.Second
	// recheckEvery is how often, in sync periods, the ConfigMap is put right after someone has changed it.
	recheckEvery = 20
	// A mass failure gets so many Events, in each cluster.
	eventBurst = 50
	eventEvery = 10 * time.Second
)

// Add starts the controller with the manager, unless the target is none.
func Add(mgr manager.Manager, s *scope.Scope) error {
	if s.Config.Conditions.Target == v1alpha1.TargetNone {
		return nil
	}
	return s.Add(mgr, scope.Controller{
		Name: "announce", Workers: scope.WaitingWorkers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}},
		Sources: []crsource.Source{s.Shoots.Changes()},
	}, &reconciler{Scope: s})
}

type reconciler struct {
	*scope.Scope
	memory scope.Memory[told]
}

type told struct {
	// from is the versions that the report was made from, and recheckAt when to look at it in any case.
	from            string
	recheckAt       time.Time
	onNode, onShoot outbox
}

// outbox saves requests. That no Event is repeated after a restart is owed to their names.
type outbox struct {
	sent   sets.Set[string]
	budget scope.Budget
}

func (r *reconciler) Forget(namespace string) { r.memory.Forget(namespace) }

func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, err := r.Cached().CollectForAccess(ctx, namespace)
	if err != nil || len(s.Previous().Conditions) == 0 {
		return 0, err
	}
	var (
		told                = r.memory.Of(namespace)
		now                 = r.Clock.Now()
		news                = newsOf(s, now)
		nodeWait, shootWait time.Duration
		errs                [3]error
	)
	if shoot := r.Shoots.Get(namespace); shoot.Answers() {
		errs[0] = r.writeReport(ctx, shoot.Established(), s, told)
		nodeWait, errs[1] = told.onNode.send(ctx, shoot.Established(), news, now, item.onNode)
	}
	if s.Garden.Err == nil {
		shootWait, errs[2] = told.onShoot.send(ctx, r.Garden.Live, news, now, func(i item) *corev1.Event { return i.onShoot(s.Garden.Shoot) })
	}
	return scope.Soonest(nodeWait, shootWait, max(told.recheckAt.Sub(now), r.Config.SyncPeriod.Duration)), errors.Join(errs[:]...)
}

func (r *reconciler) writeReport(ctx context.Context, shoot client.Client, s *snapshot.Snapshot, told *told) error {
	from := s.Health.ResourceVersion
	for _, repair := range s.Repairs.Value {
		from += "," + repair.ResourceVersion
	}
	if from == told.from && r.Clock.Now().Before(told.recheckAt) {
		return nil
	}
	report, err := ownerreport.New(s.Health.Status, s.Repairs.Value).Encode()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: ownerreport.Namespace, Name: ownerreport.Name}}
	if err := shoot.Get(ctx, client.ObjectKeyFromObject(configMap), configMap); err != nil {
		return err
	}
	if configMap.Data[ownerreport.Key] != report {
		patch := client.MergeFrom(configMap.DeepCopy())
		configMap.Data = map[string]string{ownerreport.Key: report}
		if err := shoot.Patch(ctx, configMap, patch); err != nil {
			return err
		}
	}
	told.from, told.recheckAt = from, r.Clock.Now().Add(wait.Jitter(recheckEvery*r.Config.SyncPeriod.Duration, 0.2))
	return nil
}

// send creates the Events that have not been sent, and returns how long the rest must wait.
func (o *outbox) send(ctx context.Context, cluster client.Client, news []item, now time.Time, event func(item) *corev1.Event) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	current := sets.New[string]()
	for _, item := range news {
		current.Insert(item.id)
	}
	o.sent = o.sent.Intersection(current)
	for _, item := range news {
		if o.sent.Has(item.id) {
			continue
		}
		if wait := o.budget.Take(now, eventBurst, eventEvery); wait > 0 {
			return wait, nil
		}
		if err := cluster.Create(ctx, event(item)); client.IgnoreAlreadyExists(err) != nil {
			return 0, err
		}
		o.sent.Insert(item.id)
	}
	return 0, nil
}
