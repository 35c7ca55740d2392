package node

import (
	"context"
	"errors"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	logf "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/controller/scope"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/deadline"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/remediation"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

const (
	// A shoot whose nodes flap without end gets so many live reads, and so many decisions on what is cached.
	liveBurst = 40
	liveEvery = 3 * time.Second
	lookBurst = 20
	lookEvery = 100 * time.Millisecond
	// nodesAtOnce bounds one pass, so that its live view is still fresh when the last action is taken.
	nodesAtOnce = 10
	// lookAgain is for caches that lag behind what was read live.
	lookAgain = time.Second
)

var errNotFollowed = errors.New("the shoot is not being read")

type reconciler struct {
	*scope.Scope
	memory scope.Memory[pace]
}

type pace struct {
	looks, live scope.Budget
	// turn and failedStarts rotate what a pass takes on, so that actions that keep failing starve no others.
	turn, failedStarts int
}

func (r *reconciler) Forget(namespace string) { r.memory.Forget(namespace) }

// Reconcile uses the caches only to learn whether there is something to do. What is done is decided again on live reads.
func (r *reconciler) Reconcile(ctx context.Context, namespace string) (time.Duration, error) {
	pace := r.memory.Of(namespace)
	if wait := pace.looks.Take(r.Clock.Now(), lookBurst, lookEvery); wait > 0 {
		return wait, nil
	}
	cached, err := r.Cached().CollectForRepair(ctx, namespace)
	if err != nil || cached.Health == nil {
		return 0, err
	}
	wants := source.WantsOf(cached, r.Resolver.Resolve(cached))
	cached.Inside = snapshot.Unread(snapshot.ErrPending)
	if shoot := r.Shoots.Get(namespace); shoot != nil {
		cached.Inside = shoot.View(wants)
	} else if cached.Hibernated() {
		cached.Inside = snapshot.Unread(errNotFollowed)
	}
	actions, next := r.decide(cached)
	retry := r.forgetHistory(ctx, actions)

	nodes, starts := sets.New[string](), false
	for i := range actions {
		if action := actions[(i+pace.turn)%len(actions)]; action.Verb != remediation.Forget && nodes.Len() < nodesAtOnce {
			nodes.Insert(action.Node)
			starts = starts || action.Verb == remediation.Start
		}
	}
	if nodes.Len() == 0 {
		return scope.Soonest(retry, scope.Until(next, r.Clock.Now())), nil
	}
	if wait := pace.live.Take(r.Clock.Now(), liveBurst, liveEvery); wait > 0 {
		return wait, nil
	}
	pace.turn += nodesAtOnce

	live, err := r.readLive(ctx, namespace, nodes, starts)
	if err != nil {
		return 0, err
	}
	actions, _ = r.decide(live)
	actions = slices.DeleteFunc(actions, func(a remediation.Action) bool {
		return !nodes.Has(a.Node) || a.Verb == remediation.Forget || a.Verb == remediation.Start && !starts
	})
	return wait.Jitter(lookAgain, 0.5), r.carryOut(ctx, live, actions)
}

func (r *reconciler) decide(s *snapshot.Snapshot) ([]remediation.Action, time.Time) {
	tracker := deadline.New(r.Clock.Now())
	actions := remediation.Decide(s, r.Resolver.Resolve(s), tracker).Actions
	// A repair is opened only once ShootHealth shows the decision, and with it the clocks that it rests on.
	return slices.DeleteFunc(actions, func(a remediation.Action) bool {
		status := s.Previous().Remediation
		return a.Verb == remediation.Open && (status == nil || !slices.ContainsFunc(status.Nodes, func(n v1alpha1.NodeStatus) bool {
			return n.UID == a.Repair.Spec.NodeUID && n.State == v1alpha1.NodeDue && !n.DryRun
		}))
	}), tracker.Next()
}

// forgetHistory holds up no repair. It returns when to try again, or zero.
func (r *reconciler) forgetHistory(ctx context.Context, actions []remediation.Action) time.Duration {
	ctx, cancel := context.WithTimeout(ctx, actionTimeout)
	defer cancel()
	for _, action := range actions {
		if action.Verb != remediation.Forget || action.Repair.DeletionTimestamp != nil {
			continue
		}
		if err := r.Seed.Delete(ctx, action.Repair.DeepCopy(), client.Preconditions{UID: &action.Repair.UID}); client.IgnoreNotFound(err) != nil {
			logf.FromContext(ctx).Error(err, "Could not delete an old repair", "repair", action.Repair.Name)
			return wait.Jitter(r.Config.SyncPeriod.Duration, 0.1)
		}
	}
	return 0
}
