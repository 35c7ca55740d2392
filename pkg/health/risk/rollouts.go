package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/cause"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// A rollout is a control-plane workload that has ready Pods, and still has old ones.
type rollout struct {
	snapshot.Workload
	// progressed is when it last made progress. It is zero if that is not known.
	progressed time.Time
}

// quickToTell are the faults of a new Pod that a healthy rollout does not pass through, beside those that need a person. Any other
// may be a wait for a node, a volume or a slow start.
var quickToTell = []string{reason.CrashLoop, reason.OutOfMemory, reason.ImagePullFailed}

func rolloutFailing(a *assessment) (risks []v1alpha1.Risk, _ error) {
	if err := unread("the control plane", a.Deployments.Err, a.StatefulSets.Err); err != nil {
		return nil, err
	}
	var unreadPods error
	for _, r := range a.rollouts() {
		risk := v1alpha1.Risk{Reason: reason.RolloutFailing, Kind: r.Kind, Name: r.Name, Since: metav1.NewTime(r.progressed)}
		if !a.hasLasted(risk, a.brief) {
			continue
		}
		a.stalled = append(a.stalled, r.Workload)
		before, open := a.open(risk)
		// Between two attempts a Pod shows no fault, so the risk stays until the rollout ends.
		root := cmp.Or(cause.OfRollout(a.Snapshot, r.Workload, before.Cause, a.time), before.Cause)
		switch {
		case root == nil && (open || a.staysUnready(r)):
			risk.Message = "Its new Pods do not become ready, while the old ones still serve."
			risk.Next, risk.NextIn = text.Command("kubectl", "-n", a.Namespace, "describe", strings.ToLower(r.Kind), r.Name), v1alpha1.InSeed
			risks = append(risks, risk)
		case root == nil:
			unreadPods = cmp.Or(unreadPods, unread("the new Pods", a.SeedEvidence.Pods.Err))
		case open || a.mayBeItsOwnFault(r, root) && a.hasLasted(risk, a.patienceWith(root)):
			risks = append(risks, failingRollout(risk, root))
		}
	}
	return risks, lo.Ternary(len(risks) == 0, unreadPods, nil)
}

func failingRollout(risk v1alpha1.Risk, root *v1alpha1.Cause) v1alpha1.Risk {
	risk.Cause, risk.Next, risk.NextIn = root, root.Next, v1alpha1.InSeed
	risk.Message = fmt.Sprintf("Its new Pods fail, while the old ones still serve. [%s] %s", root.Reason, root.Message)
	if reason.Of(root.Reason).MendedBy != reason.Operator && onlyTheOwnerChanged(root.Changes) {
		risk.Summary = fmt.Sprintf("New Pods of the control plane fail, while the old ones still serve. [%s] %s", root.Reason, root.Summary)
	}
	return risk
}

// onlyTheOwnerChanged tells whose setting a program refuses. It is the owner's if they have edited the spec or chosen a version,
// and nothing has come from Gardener but that version's images.
func onlyTheOwnerChanged(changes []v1alpha1.Change) bool {
	has := func(kind v1alpha1.ChangeKind, ownersOwn bool) bool {
		return slices.ContainsFunc(changes, func(c v1alpha1.Change) bool { return c.Kind == kind && c.OwnersOwn == ownersOwn })
	}
	return !has(v1alpha1.ChangeGardener, false) &&
		(has(v1alpha1.ChangeKubernetes, true) || has(v1alpha1.ChangeSpec, true) && !has(v1alpha1.ChangeImage, false))
}

// staysUnready is for a Pod that shows no fault. While the API server is down, none of its clients gets ready.
func (a *assessment) staysUnready(r rollout) bool {
	return a.Inside.Healthz.Value.Failure == "" && slices.ContainsFunc(a.livePods(r.Workload), func(pod *corev1.Pod) bool {
		ready := snapshot.PodCondition(pod, corev1.PodReady)
		return ready.Status != corev1.ConditionTrue &&
			a.time.Reached(lo.Latest(r.progressed, pod.CreationTimestamp.Time, ready.LastTransitionTime.Time).Add(a.settle))
	})
}

// livePods returns the workload's Pods that the evidence has, but for those that have ended or are being deleted.
func (a *assessment) livePods(workload snapshot.Workload) []*corev1.Pod {
	return lo.Filter(a.SeedEvidence.PodsOf(a.SeedEvidence.PodOwners(workload)...), func(pod *corev1.Pod, _ int) bool {
		return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed
	})
}

func (a *assessment) patienceWith(root *v1alpha1.Cause) time.Duration {
	return lo.Ternary(reason.Of(root.Reason).NeedsPerson || slices.Contains(quickToTell, root.Reason), a.brief, a.settle)
}

// mayBeItsOwnFault is false for what any client of the API server shows while that is down.
func (a *assessment) mayBeItsOwnFault(r rollout, root *v1alpha1.Cause) bool {
	return a.Inside.Healthz.Value.Failure == "" || r.Name == v1beta1constants.DeploymentNameKubeAPIServer || !reason.Of(root.Reason).MayFollow
}

// rollouts leaves out the Etcds. One whose new member fails has lost its redundancy, and has a finding with the cause.
func (a *assessment) rollouts() (all []rollout) {
	inControlPlane := func(object metav1.Object) bool {
		return object.GetLabels()[v1beta1constants.GardenRole] == v1beta1constants.GardenRoleControlPlane &&
			snapshot.ControllerOf(object).Kind != "Etcd"
	}
	for _, d := range a.Deployments.Value {
		if inControlPlane(d) && d.Status.ReadyReplicas > 0 && d.Status.UpdatedReplicas < d.Status.Replicas {
			progressing := snapshot.DeploymentCondition(d, appsv1.DeploymentProgressing)
			// Once its deadline is exceeded, the condition's time is that of the deadline.
			progressed := lo.Ternary(progressing.Status == corev1.ConditionFalse, time.Time{}, progressing.LastUpdateTime.Time)
			all = append(all, rollout{snapshot.Workload{Kind: "Deployment", Name: d.Name}, progressed})
		}
	}
	for _, set := range a.StatefulSets.Value {
		if status := set.Status; inControlPlane(set) && status.ReadyReplicas > 0 && status.CurrentRevision != status.UpdateRevision {
			all = append(all, a.statefulRollout(set.Name))
		}
	}
	return all
}

// statefulRollout takes the time of the last progress from the newest Pod, since a StatefulSet has none. It replaces the next Pod
// only when that one is ready.
func (a *assessment) statefulRollout(name string) rollout {
	r := rollout{Workload: snapshot.Workload{Kind: "StatefulSet", Name: name}}
	a.stalled = append(a.stalled, r.Workload)
	for _, pod := range a.livePods(r.Workload) {
		r.progressed = lo.Latest(r.progressed, pod.CreationTimestamp.Time)
	}
	return r
}
