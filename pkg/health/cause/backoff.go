package cause

import (
	"fmt"
	"slices"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	v1beta1helper "github.com/gardener/gardener/pkg/api/core/v1beta1/helper"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	"github.com/gardener/gardener/pkg/utils/kubernetes/health"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// longestBackOff is how long a kubelet waits at most before it starts a container again, and the time for it to become ready.
const longestBackOff = 5*time.Minute + startTime

// requestTimeout is how long a client may wait for an answer that never comes.
const requestTimeout = 30 * time.Second

// backingOff changes the fault if the container last ended while what it needs was down, and that has come back since.
func (e *explainer) backingOff(finding v1alpha1.Finding, f *fault) {
	var needs string
	var back time.Time
	switch {
	case f.lastRun.FinishedAt.IsZero(), !reason.Of(f.reason).MayFollow:
		return
	case apiServer(e, finding):
		needs, back = "etcd", e.etcdBack()
	case needsAPIServer(e, finding):
		needs, back = "the API server", e.apiServerBack()
	default:
		return
	}
	if slices.ContainsFunc(e.Previous().Causes, func(c v1alpha1.Cause) bool { return c.Name == finding.Name && startsAndFails(c) }) {
		// The workload had a fault of its own a moment ago, when an outage would have explained it.
		return
	}
	ended := f.lastRun.FinishedAt.Time
	if f.reason == reason.DependencyUnreachable && f.lastRun.StartedAt.Time.Before(back) {
		// A request that was under way still runs into its timeout.
		back = back.Add(requestTimeout)
	}
	if !ended.After(back) && !e.time.Reached(ended.Add(longestBackOff)) {
		f.reason, f.detail, f.clue = reason.BackingOff, "", snapshot.Clue{}
		f.problem = fmt.Sprintf("Container %q exited while %s was down. That is back, and the kubelet starts the container again "+
			"within 5 minutes", f.next.logsOf, needs)
	}
}

// apiServerBack returns when the API server last came back, or zero if it is down or that is not known.
func (e *explainer) apiServerBack() (back time.Time) {
	d := snapshot.Named(e.Deployments.Value, kubeAPIServer.Name)
	if _, stalled := e.first(writesFailing); d == nil || stalled || healthzFails(e, v1alpha1.Finding{}) {
		return back
	}
	// An outage need not show on the Deployment, which is available only half a minute after it serves.
	return lo.Latest(e.outageEnded(), snapshot.AvailableSince(d))
}

// outageEnded returns when our own verdicts saw the API server work again, while anything still waits to return. Else it is zero.
func (e *explainer) outageEnded() time.Time {
	if _, still := e.first(apiDown); still {
		return time.Time{}
	}
	if slices.ContainsFunc(e.Previous().Findings, func(f v1alpha1.Finding) bool { return apiDown(e, f) }) {
		return e.time.Now()
	}
	// /healthz passes a moment before the rest of the shoot has been read again.
	if since, lately := e.availableSince(); lately &&
		slices.ContainsFunc(e.Previous().Findings, func(f v1alpha1.Finding) bool { return unreadInShoot(e, f) }) {
		return since
	}
	return e.waitingSince()
}

// availableSince returns when APIServerAvailable became True, and whether that was within nodesReturn.
func (e *explainer) availableSince() (since time.Time, lately bool) {
	api := lo.FromPtr(v1beta1helper.GetCondition(e.Previous().Conditions, gardencorev1beta1.ShootAPIServerAvailable))
	since = api.LastTransitionTime.Time
	return since, api.Status == gardencorev1beta1.ConditionTrue && e.time.Now().Sub(since) < nodesReturn
}

// shortOutageEnded returns when an outage ended that left no finding, if that was a moment ago. Else it is zero. The Leases that
// could not be renewed in it may expire only now.
func (e *explainer) shortOutageEnded() time.Time {
	if _, down := e.first(apiDown); down {
		return time.Time{}
	}
	since, lately := e.availableSince()
	// A shoot's first verdicts make the condition True as well, but then no other is much older.
	older := func(c gardencorev1beta1.Condition) bool { return since.Sub(c.LastTransitionTime.Time) > requestTimeout }
	return lo.Ternary(lately && slices.ContainsFunc(e.Previous().Conditions, older), since, time.Time{})
}

// nodesReturn is how long the nodes get to renew their Leases after an outage, and for us to read them.
const nodesReturn = time.Minute

// nodesReturning explains Leases that have expired during an outage of the API server which has just ended.
func (e *explainer) nodesReturning(finding v1alpha1.Finding) (v1alpha1.Cause, bool) {
	if !hasReason(reason.NodeAgentUnhealthy, reason.TooManyExpiredNodeLeases, reason.ControllersScaledDown)(e, finding) {
		return v1alpha1.Cause{}, false
	}
	before, explained := e.previousCause(finding)
	ended := e.outageEnded()
	if ended.IsZero() && !explained {
		ended = e.shortOutageEnded()
	}
	if ended.IsZero() || before.Kind == kindNode || before.Reason == reason.NodesCutOff || followedAPIServersLoop(e, finding) ||
		e.time.Reached(ended.Add(nodesReturn)) {
		return v1alpha1.Cause{}, false
	}
	const message = "The API server is back, and the nodes have yet to renew their Leases."
	return e.sameTrouble(v1alpha1.Cause{Reason: reason.BackingOff, Message: message, Summary: message}, &fault{}), true
}

// etcdBack returns when etcd-main last came back, or zero if it is down or that is not known.
func (e *explainer) etcdBack() (back time.Time) {
	etcd := snapshot.Named(e.Etcds.Value, etcdMain.Name)
	if _, down := e.first(etcdMainDown); down || etcd == nil {
		return back
	}
	// Its condition Ready does not show an outage of less than a minute.
	if e.hasJustReturned(etcdMain) {
		return e.time.Now()
	}
	ready := lo.FromPtr(druidcorev1alpha1.GetCondition(etcd, druidcorev1alpha1.ConditionTypeReady))
	return lo.Latest(e.waitingSince(), ready.LastTransitionTime.Time)
}

// hasJustReturned reports whether the previous verdict had a finding about the Etcd, and this one has none.
func (e *explainer) hasJustReturned(etcd snapshot.Workload) bool {
	about := func(f v1alpha1.Finding) bool { return f.Kind == etcd.Kind && f.Name == etcd.Name }
	return slices.ContainsFunc(e.Previous().Findings, about) && !slices.ContainsFunc(e.findings, about)
}

// etcdHasJustStarted reports whether all Pods of etcd-main have become ready a moment ago. A verdict without findings may lie
// between etcd's return and the failure of a /healthz that was under way.
func (e *explainer) etcdHasJustStarted() bool {
	pods := e.seed.PodsOf(e.seed.PodOwners(etcdMain)...)
	return len(pods) > 0 && lo.EveryBy(pods, func(pod *corev1.Pod) bool {
		return health.IsPodReady(pod) && !e.time.Reached(snapshot.PodCondition(pod, corev1.PodReady).LastTransitionTime.Add(requestTimeout))
	})
}

// unlessReconnecting returns the root cause, unless that is only that the API server has yet to notice etcd's return. Its log and
// its /healthz are then about the outage that is over.
func (e *explainer) unlessReconnecting(finding v1alpha1.Finding, root v1alpha1.Cause) v1alpha1.Cause {
	if root.Reason != reason.DependencyUnreachable || root.Name != kubeAPIServer.Name {
		return root
	}
	before, _ := e.previousCause(finding)
	stillWaits := slices.ContainsFunc(e.Previous().Causes, func(c v1alpha1.Cause) bool {
		return c.Reason == reason.BackingOff && c.Name == root.Name && !e.time.Reached(lo.FromPtr(c.Since).Add(requestTimeout))
	})
	if !stillWaits && before.Kind != kindEtcd && !e.hasJustReturned(etcdMain) && !e.hasJustReturned(etcdEvents) &&
		!e.etcdHasJustStarted() {
		return root
	}
	return blame(v1alpha1.Cause{Reason: reason.BackingOff}, kubeAPIServer, "etcd is back, and the API server has yet to connect to it", snapshot.Clue{})
}

// waitingSince returns since when something has been backing off, or zero.
func (e *explainer) waitingSince() time.Time {
	waiting, _ := lo.Find(e.Previous().Causes, func(c v1alpha1.Cause) bool { return c.Reason == reason.BackingOff })
	return lo.FromPtr(waiting.Since).Time
}
