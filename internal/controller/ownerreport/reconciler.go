// Package ownerreport tells a shoot's owner, who cannot see the seed, what is done to their nodes: in Events on the Node and
// the Shoot, and in a ConfigMap in their shoot. Nothing depends on what it writes.
package ownerreport

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/events"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/report"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
)

const (
	timeout = 10 * time.Second
	// recheckEvery is how often, in sync periods, the ConfigMap is checked and restored in case someone has changed it.
	recheckEvery = 20
	// In each cluster a shoot gets eventBurst Events at once, and then one every eventEvery.
	eventBurst = 50
	eventEvery = 10 * time.Second
)

// Add starts the controller with the manager, unless the target is none.
func Add(mgr manager.Manager, s *scope.Scope, histories *history.Recorder) error {
	if s.Config.Conditions.Target == v1alpha1.TargetNone {
		return nil
	}
	return s.Add(mgr, scope.Controller{
		Name: "ownerreport", Workers: scope.WaitingWorkers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}},
		Sources: []crsource.Source{&s.Shoots.Changes, &histories.Changes},
	}, &reconciler{Scope: s, histories: histories})
}

type reconciler struct {
	*scope.Scope
	histories *history.Recorder
	memory    pacing.Memory[delivered]
}

// delivered is what one shoot's owner has been given.
type delivered struct {
	// report is what the ConfigMap is taken to hold until recheckAt.
	report    report.Report
	recheckAt time.Time
	// newDayAt is when its figures change even if nothing else does.
	newDayAt        time.Time
	onNode, onShoot outbox
}

// outbox remembers the Events that were sent to one cluster, only to save requests. After a restart an Event is sent again under
// the same name, and the API server refuses it.
type outbox struct {
	sent   sets.Set[string]
	budget pacing.Budget
}

func (r *reconciler) Forget(namespace string) { r.memory.Forget(namespace) }

func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	s, err := r.Cached().Collect(ctx, namespace, seed.ForAccess)
	if err != nil || len(s.Previous().Conditions) == 0 {
		return 0, err
	}
	var (
		last                = r.memory.Of(namespace)
		now                 = r.Clock.Now()
		news                = newsOf(s, now)
		nodeWait, shootWait time.Duration
		errs                [3]error
	)
	if shoot := r.Shoots.Get(namespace); shoot.Answers() {
		errs[0] = r.writeReport(ctx, shoot.Established(), s, last)
		nodeWait, errs[1] = last.onNode.send(ctx, shoot.Established(), news, now, events.News.OnNode)
	}
	if s.Garden.Err == nil {
		onShoot := func(n events.News) *corev1.Event { return n.OnShoot(&s.Garden.Shoot.ObjectMeta) }
		shootWait, errs[2] = last.onShoot.send(ctx, r.Garden.Live, news, now, onShoot)
	}
	reportWait := max(lo.Earliest(last.recheckAt, last.newDayAt).Sub(now), r.Config.SyncPeriod.Duration)
	return pacing.Soonest(nodeWait, shootWait, reportWait), errors.Join(errs[:]...)
}

func (r *reconciler) writeReport(ctx context.Context, shoot client.Client, s *snapshot.Snapshot, last *delivered) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	past, err := r.histories.ForOwner(ctx, s.Namespace)
	if past == nil {
		logf.FromContext(ctx).V(1).Info("The owner's report waits for the shoot's history")
		return err
	}
	content := report.New(s.Health.Status, s.Repairs.Value)
	content.Incidents, content.Availability, last.newDayAt = past.Incidents, past.Availability, past.Next
	if s.Repairs.Err != nil {
		// Keep the repairs that the report lists. Without them it would say that there were none.
		content.Repairs = last.report.Repairs
	}
	recheck := !r.Clock.Now().Before(last.recheckAt)
	if !recheck && reflect.DeepEqual(content, last.report) {
		return nil
	}
	encoded, err := content.Encode()
	if err != nil {
		return fmt.Errorf("encoding the owner's report: %w", err)
	}
	// A write that fails may have succeeded all the same, so the next attempt reads the ConfigMap.
	last.recheckAt = time.Time{}
	configMap := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: report.Namespace, Name: report.Name}}
	if recheck {
		if err := shoot.Get(ctx, client.ObjectKeyFromObject(configMap), configMap); err != nil {
			return fmt.Errorf("reading the owner's report: %w", err)
		}
	}
	if configMap.Data[report.Key] != encoded {
		patch := client.MergeFrom(configMap.DeepCopy())
		configMap.Data = map[string]string{report.Key: encoded}
		if err := shoot.Patch(ctx, configMap, patch); err != nil {
			return fmt.Errorf("writing the owner's report: %w", err)
		}
		logf.FromContext(ctx).V(1).Info("Wrote the owner's report")
	}
	last.report, last.recheckAt = content, r.Clock.Now().Add(wait.Jitter(recheckEvery*r.Config.SyncPeriod.Duration, 0.2))
	return nil
}

// send creates the Events that have not been sent, and returns how long the rest must wait.
func (o *outbox) send(ctx context.Context, cluster client.Client, news []events.News, now time.Time, event func(events.News) *corev1.Event) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	o.sent = o.sent.Intersection(sets.New(lo.Map(news, func(item events.News, _ int) string { return item.ID })...))
	for _, item := range news {
		if o.sent.Has(item.ID) {
			continue
		}
		if wait := o.budget.Take(now, eventBurst, eventEvery); wait > 0 {
			logf.FromContext(ctx).V(1).Info("Further Events wait for the rate limit", "wait", wait)
			return wait, nil
		}
		if err := cluster.Create(ctx, event(item)); client.IgnoreAlreadyExists(err) != nil {
			return 0, fmt.Errorf("creating the Event %s for node %s: %w", item.Reason, item.Node, err)
		}
		logf.FromContext(ctx).V(1).Info("Sent an Event", "reason", item.Reason, "node", item.Node)
		o.sent.Insert(item.ID)
	}
	return 0, nil
}

// newsFor is how long after something happened in a repair an Event is still created for it. That is shorter than an Event's
// lifetime, so an expired Event is not created again.
const newsFor = 30 * time.Minute

// newsOf returns the Events that should exist now. Those about repairs come first, in case the rate limit delays the rest.
func newsOf(s *snapshot.Snapshot, now time.Time) []events.News {
	var news []events.News
	for _, repair := range s.Repairs.Value {
		for i, step := range repair.Status.Steps {
			news = append(news, events.StepStarted(repair, i))
			if step.State == v1alpha1.StepFailed || step.State == v1alpha1.StepTimedOut {
				news = append(news, events.StepDidNotHelp(repair, i))
			}
		}
		if repair.Finished() {
			news = append(news, events.RepairEnded(repair))
		}
	}
	if status := s.Health.Status.Remediation; status != nil {
		for _, node := range status.Nodes {
			if summary.Stuck(node) {
				news = append(news, events.NodeStuck(node, now))
			}
		}
	}
	// A step that has not started has no time, and goes with the old ones.
	return slices.DeleteFunc(news, func(n events.News) bool { return now.Sub(n.At) >= newsFor })
}
