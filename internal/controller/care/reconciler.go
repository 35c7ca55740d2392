// Package care is the periodic care controller. It is the one writer of ShootHealth's status, and never waits for a shoot
// or the garden.
package care

import (
	"context"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/samber/lo"
	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/history"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/change"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/checker"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const requestTimeout = 10 * time.Second

// changeRecorder is the part of history.Recorder that a verdict needs.
type changeRecorder interface {
	NoteState(namespace string, state change.State, at time.Time) []v1alpha1.Change
}

type reconciler struct {
	*scope.Scope
	cached   seed.Collector
	observed *metrics.Shoots
	evidence *evidence.Cache
	history  changeRecorder
	memory   pacing.Memory[shootState]
}

// Reconcile waits until the shoot can be judged, evaluates it, and stores the verdict.
func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	began, period := r.Clock.Now(), r.Config.SyncPeriod.Duration
	r.observed.Track(namespace, began)
	r.Presence.Began(namespace, began)

	in, retry, err := r.awaitInputs(ctx, namespace, began)
	if in == nil {
		return retry, err
	}
	r.noteChanges(in)
	result, took := r.evaluate(in)
	if in.tooEarlyFor(result.Status) {
		logf.FromContext(ctx).V(1).Info("Nothing fails so far, so the first verdict waits for the nodes")
		return pacing.Soonest(in.accessWait, period), nil
	}
	if retry, err := r.storeIfChanged(ctx, in, &result.Status, took); retry > 0 || err != nil {
		return retry, err
	}

	r.observed.Observe(namespace, metrics.Verdict{
		Status: result.Status, Evaluated: began, Read: in.lastRead, OldestRepair: oldestOpen(in.Repairs.Value),
		BeingCreatedOrDeleted: checker.BeingCreatedOrDeleted(in.Shoot),
	})
	r.Presence.Confirmed(namespace, began, !result.RepairsPending)
	return pacing.Soonest(wait.Jitter(period*19/20, 0.1), in.accessWait, pacing.Until(result.Next, r.Clock.Now())), nil
}

// noteChanges hands the shoot's state to the history, and adds the latest changes to the snapshot.
func (r *reconciler) noteChanges(in *inputs) {
	reached := func(instant time.Time) bool { return !in.began.Before(instant) }
	mutes, _ := in.settings.Mutes.At(in.began, reached)
	state := r.memory.Of(in.Namespace).changes.Observe(in.Snapshot, in.settings.ActivePauses(reached))
	in.Changes = r.history.NoteState(in.Namespace, state.WithMutes(mutes), in.began)
}

// evaluate returns the verdict, and how long it took to collect and judge. After that it waits briefly for the evidence of a
// new failure, so that the failure and its cause go into one write.
func (r *reconciler) evaluate(in *inputs) (health.Result, time.Duration) {
	result, evidenceComes := r.judge(in)
	took := r.Clock.Since(in.began)
	metrics.EvaluationDuration.Observe(took.Seconds())
	if evidenceComes && r.evidence.Await(in.Namespace) {
		result, _ = r.judge(in)
	}
	return result, took
}

// judge goes by the evidence that has been read so far, and has that of the verdict's suspects read from now on.
func (r *reconciler) judge(in *inputs) (result health.Result, evidenceComes bool) {
	r.evidence.Fill(in.Snapshot)
	result = health.Evaluate(in.Snapshot, in.settings, r.Clock)
	if repairs := result.Status.Remediation; in.Previous().Remediation == nil && repairs != nil && len(repairs.Nodes) > 0 {
		// These nodes failed before our first verdict, so we did not see what else happened then.
		in.SeenSince = in.began
		result = health.Evaluate(in.Snapshot, in.settings, r.Clock)
	}
	return result, r.evidence.Follow(in.Namespace, result.Suspects, result.Explained)
}

func (r *reconciler) Forget(namespace string) {
	r.memory.Forget(namespace)
	r.observed.Forget(namespace)
	r.Presence.Forget(namespace)
	r.evidence.Follow(namespace, snapshot.Suspects{}, false)
	r.Shoots.Drop(namespace)
}

func oldestOpen(repairs []*v1alpha1.NodeRemediation) time.Time {
	return lo.Earliest(lo.FilterMap(repairs, func(r *v1alpha1.NodeRemediation, _ int) (time.Time, bool) {
		return r.Spec.StartedAt.Time, !r.Finished()
	})...)
}

// A worker waits for the seed, and briefly for a new failure's evidence. A new leader evaluates every shoot, and with few workers
// a new failure would queue behind those evaluations.
const workers = 64

// Add starts the controller with the manager. It reports each evaluation to the metrics and to the scope's Presence.
func Add(mgr manager.Manager, s *scope.Scope, observed *metrics.Shoots, histories *history.Recorder) error {
	var watches []client.Object
	for _, kind := range seed.Kinds {
		switch kind.Object.(type) {
		case *extensionsv1alpha1.Extension, *coordinationv1.Lease:
			// Nothing to add: scope watches the Extensions for every controller, and the heartbeat Leases have a source of their
			// own below.
		default:
			watches = append(watches, kind.Object)
		}
	}
	seedLogs := lo.Ternary(*s.Config.Causes.ReadLogs, s.SeedLogs, nil)
	found := evidence.NewCache(s.Seed, seedLogs, s.Cache, s.Shoots.Reader, s.Config.SyncPeriod.Duration, s.Shoots.Changes.Wake)
	return s.Add(mgr, scope.Controller{Name: "care", Workers: workers, Watches: watches, Sources: []crsource.Source{
		&s.Shoots.Changes, &histories.ChangesKnown,
		&crsource.Informer{Informer: s.Garden.Mutes.Informer, Handler: s.AllShoots(), Predicates: []predicate.Predicate{scope.Changed}},
		&crsource.Informer{Informer: s.Garden.Installations, Handler: s.AllShoots(), Predicates: []predicate.Predicate{scope.Changed}},
		crsource.Kind[client.Object](mgr.GetCache(), &coordinationv1.Lease{}, s.AllShoots(), heartbeatTurned(s.Config.StaleExtensionThreshold.Duration)),
	}}, &reconciler{Scope: s, cached: s.Cached(), observed: observed, evidence: found, history: histories})
}

// heartbeatTurned ignores a Lease's renewal unless it makes a stale heartbeat fresh, or a fresh one stale. A heartbeat
// that simply stops sends no event: the evaluation asks to be repeated at the time when it turns stale.
func heartbeatTurned(threshold time.Duration) predicate.Predicate {
	fresh := func(lease client.Object) bool {
		renewed := lease.(*coordinationv1.Lease).Spec.RenewTime
		return renewed != nil && time.Since(renewed.Time) <= threshold
	}
	return predicate.Funcs{UpdateFunc: func(e event.UpdateEvent) bool { return fresh(e.ObjectOld) != fresh(e.ObjectNew) }}
}
