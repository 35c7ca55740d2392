// Package noderepair is the controller that repairs nodes. It opens a NodeRemediation for each node that is due, carries
// out its steps and records them. It decides nothing: package remediation does, on what this package has just read.
package noderepair

import (
	"context"
	"fmt"
	"slices"
	"time"

	machinev1alpha1 "github.com/gardener/machine-controller-manager/pkg/apis/machine/v1alpha1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/clock"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	crsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/pacing"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// These rate limits keep a shoot whose nodes flap from loading the API servers (live) or our CPU (cached).
	liveBurst, liveEvery     = 40, 3 * time.Second
	cachedBurst, cachedEvery = 20, 100 * time.Millisecond
	// nodesAtOnce bounds one pass, so that what it has read is still fresh when it takes its last action.
	nodesAtOnce = 10
	// recheckAfter is the wait for the next pass after one that read live. The caches may have been behind the live state.
	recheckAfter = time.Second
)

type reconciler struct {
	view       view
	seed       client.Client
	resolver   *config.Resolver
	clock      clock.PassiveClock
	syncPeriod time.Duration
	memory     pacing.Memory[shootState]
}

// shootState is what is remembered about a shoot between passes.
type shootState struct {
	cached, live pacing.Budget
	// offset and failedStarts rotate which actions a pass takes, so that those which keep failing do not starve the others.
	offset, failedStarts int
}

func (r *reconciler) Forget(namespace string) { r.memory.Forget(namespace) }

// Reconcile uses the caches only to learn whether there is something to do. Before it acts, it decides again on live reads.
func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	log, state := logf.FromContext(ctx).V(1), r.memory.Of(namespace)
	if wait := state.cached.Take(r.clock.Now(), cachedBurst, cachedEvery); wait > 0 {
		log.Info("Putting off the decision, because the shoot keeps changing", "wait", wait)
		return wait, nil
	}
	cached, err := r.view.cached(ctx, namespace)
	if err != nil {
		return 0, fmt.Errorf("reading the caches: %w", err)
	} else if cached.Health == nil {
		log.Info("Waiting for the first ShootHealth")
		return 0, nil
	}
	actions, next := r.decide(cached)
	retry := r.deleteOldRepairs(ctx, actions)

	nodes, starts := state.chooseNodes(actions)
	if nodes.Len() == 0 {
		log.Info("No repair needs an action", "nextDeadline", next)
		return pacing.Soonest(retry, pacing.Until(next, r.clock.Now())), nil
	}
	if wait := state.live.Take(r.clock.Now(), liveBurst, liveEvery); wait > 0 {
		log.Info("Putting off the live read, because there have been many", "wait", wait)
		return wait, nil
	}
	state.offset += nodesAtOnce

	// Read the seed and the garden first and the shoot last, so that the node's state is as fresh as possible when we act on it.
	live, err := r.view.outside(ctx, namespace, starts)
	if err != nil {
		return 0, fmt.Errorf("reading the seed: %w", err)
	}
	live.Inside = r.view.inside(ctx, live, nodes, starts)
	actions, _ = r.decide(live)
	actions = slices.DeleteFunc(actions, func(a remediation.Action) bool {
		return !nodes.Has(a.Node) || a.Verb == remediation.Forget || a.Verb == remediation.Start && !starts
	})
	log.Info("Decided again on live reads", "nodes", sets.List(nodes), "actions", len(actions))
	return wait.Jitter(recheckAfter, 0.5), r.carryOut(ctx, live, actions)
}

// chooseNodes returns the nodes that this pass acts on, and whether a step is to start on one of them.
func (p *shootState) chooseNodes(actions []remediation.Action) (nodes sets.Set[string], starts bool) {
	nodes = sets.New[string]()
	for i := range actions {
		if action := actions[(i+p.offset)%len(actions)]; action.Verb != remediation.Forget && nodes.Len() < nodesAtOnce {
			nodes.Insert(action.Node)
			starts = starts || action.Verb == remediation.Start
		}
	}
	return nodes, starts
}

// decide returns the actions to take, and the next time at which they would change even if no object does.
func (r *reconciler) decide(s *snapshot.Snapshot) ([]remediation.Action, time.Time) {
	tracker := deadline.New(r.clock.Now())
	actions := remediation.Decide(s, r.resolver.Resolve(s), tracker).Actions
	reported := s.Previous().Remediation
	return slices.DeleteFunc(actions, func(a remediation.Action) bool {
		if reported == nil {
			// Open and start nothing while the ShootHealth is missing or new: the pause requests of a deleted one may not be
			// restored yet.
			return a.Verb == remediation.Open || a.Verb == remediation.Start
		}
		// A repair is opened only once the ShootHealth lists its node as due. The times that the decision rests on are then stored.
		return a.Verb == remediation.Open && !slices.ContainsFunc(reported.Nodes, func(n v1alpha1.NodeStatus) bool {
			return n.UID == a.Repair.Spec.NodeUID && n.State == v1alpha1.NodeDue && !n.DryRun
		})
	}), tracker.Next()
}

// deleteOldRepairs only logs a failure, which must not hold up a repair. It returns when to try again, or zero.
func (r *reconciler) deleteOldRepairs(ctx context.Context, actions []remediation.Action) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	for _, action := range actions {
		if action.Verb != remediation.Forget || action.Repair.DeletionTimestamp != nil {
			continue
		}
		logf.FromContext(ctx).V(1).Info("Deleting an old repair", "repair", action.Repair.Name)
		if err := r.seed.Delete(ctx, action.Repair.DeepCopy(), client.Preconditions{UID: &action.Repair.UID}); client.IgnoreNotFound(err) != nil {
			logf.FromContext(ctx).Error(err, "Could not delete an old repair", "repair", action.Repair.Name)
			return wait.Jitter(r.syncPeriod, 0.1)
		}
	}
	return 0
}

// Add starts the controller with the manager. It need not watch everything that a guard reads: when a guard lifts, the
// care controller changes the ShootHealth.
func Add(mgr manager.Manager, s *scope.Scope) error {
	return s.Add(mgr, scope.Controller{
		Name: "noderepair", Workers: scope.WaitingWorkers,
		Watches: []client.Object{&v1alpha1.ShootHealth{}, &v1alpha1.NodeRemediation{}, &machinev1alpha1.Machine{}, &machinev1alpha1.MachineDeployment{}},
		Sources: []crsource.Source{&s.Shoots.Changes},
	}, &reconciler{view: liveView{s}, seed: s.Seed, resolver: s.Resolver, clock: s.Clock, syncPeriod: s.Config.SyncPeriod.Duration})
}
