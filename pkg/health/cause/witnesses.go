package cause

import (
	"cmp"
	"slices"
	"strings"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/logs"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// A witness is a workload of the control plane whose logs can explain a finding although its Pods are ready. A program that works
// logs many errors, so only the clues that could cause the finding count.
type witness struct {
	of       match
	workload snapshot.Workload
	tells    func(snapshot.Clue) bool
}

var (
	etcdMain          = snapshot.Workload{Kind: kindEtcd, Name: v1beta1constants.ETCDMain}
	kubeAPIServer     = snapshot.Workload{Kind: kindDeployment, Name: v1beta1constants.DeploymentNameKubeAPIServer}
	controllerManager = snapshot.Workload{Kind: kindDeployment, Name: v1beta1constants.DeploymentNameKubeControllerManager}
	scheduler         = snapshot.Workload{Kind: kindDeployment, Name: v1beta1constants.DeploymentNameKubeScheduler}

	machineManager = snapshot.Workload{Kind: kindDeployment, Name: v1beta1constants.DeploymentNameMachineControllerManager}
)

var witnesses = []witness{
	{anyOf(writesFailing, healthz, apiServer), etcdMain, withReason(reason.DiskFull, reason.DataCorrupt, reason.EtcdSplit, reason.EtcdFull)},
	{anyOf(writesFailing, healthz, leaderTimesOut), kubeAPIServer, func(c snapshot.Clue) bool {
		return c.Peer.Kind == snapshot.PeerEtcd || withReason(reason.EtcdFull, reason.DecryptionFailed)(c)
	}},
	// An API server that starts logs errors of etcd that pass.
	{apiServer, kubeAPIServer, func(c snapshot.Clue) bool {
		return c.Peer.Kind == snapshot.PeerEtcd && c.Reason == reason.CertificateInvalid
	}},
	{writesFailing, controllerManager, refusedWrite},
	// dependency-watchdog scales kube-controller-manager down soon after the nodes' Leases have expired.
	{writesFailing, scheduler, refusedWrite},
	// Of a webhook that is only too slow, its clients see nothing but a timeout.
	{anyOf(writesFailing, leaderTimesOut), kubeAPIServer, failingWebhook},
	{failingBackup, etcdMain, func(c snapshot.Clue) bool { return c.Reason != reason.EtcdSplit }},
	{shootResourceNotJudged, snapshot.Workload{Kind: kindDeployment, Name: resourceManager}, refused},
	{anyOf(tooFewNodes, workerReportOnNodes), machineManager, refused},
}

func withReason(reasons ...string) func(snapshot.Clue) bool {
	return func(c snapshot.Clue) bool { return slices.Contains(reasons, c.Reason) }
}

var refused = withReason(reason.CredentialsRejected, reason.CertificateInvalid)

func failingWebhook(c snapshot.Clue) bool { return c.Reason == reason.WebhookFailing && !c.Vague }

func refusedWrite(c snapshot.Clue) bool {
	return refused(c) || failingWebhook(c) || c.Reason == reason.EtcdFull
}

func failingBackup(e *explainer, f v1alpha1.Finding) bool {
	return f.Name == etcdMain.Name && onlyItsBackupFails(e.Snapshot, f)
}

// leaderTimesOut matches kube-controller-manager if its own log shows that it waits for an answer in vain.
// It also matches while that log has not been looked at, so that the witness is read with it.
func leaderTimesOut(e *explainer, f v1alpha1.Finding) bool {
	root, known := e.roots[f.Reference()]
	return deployment(controllerManager.Name)(e, f) &&
		(!known || root.Reason == reason.DependencyUnreachable && says(root.Message, logs.NoAnswer))
}

// witnessesOf returns the finding's witnesses that have Pods.
func (e *explainer) witnessesOf(f v1alpha1.Finding) []witness {
	return lo.Filter(witnesses, func(w witness, _ int) bool {
		return f.Status == gardencorev1beta1.ConditionFalse && f.Check == "" && w.of(e, f) && hasPods(e.Snapshot, w.workload)
	})
}

// witnessesUnheard reports whether a log that could explain the finding has not been read.
func (e *explainer) witnessesUnheard(f v1alpha1.Finding) bool {
	return slices.ContainsFunc(e.witnessesOf(f), func(w witness) bool {
		return e.seed.awaits(w.workload) || cmp.Or(e.seed.Pods.Err, e.seed.Logs.Err) != nil
	})
}

// fromWitnesses returns the deepest fault that the logs of the finding's witnesses show.
func (e *explainer) fromWitnesses(finding v1alpha1.Finding) (v1alpha1.Cause, bool) {
	faults := lo.FlatMap(e.witnessesOf(finding), func(w witness, _ int) []*fault { return e.seed.testimony(w) })
	if len(faults) == 0 {
		before, _ := e.previousCause(finding)
		group := reason.Of(before.Reason).Group
		return before, e.witnessesUnheard(finding) && (group == reason.LogFault || group == reason.WriteFault)
	}
	depth := func(f *fault) int {
		// Some webhook fails in many a healthy shoot, and the API server does not log for which request.
		if f.reason == reason.WebhookFailing && snapshot.ControllerOf(f.owner) == kubeAPIServer {
			return reason.Depth(reason.OtherCauses)
		}
		return reason.Depth(f.reason)
	}
	return e.causeOf(&e.seed, slices.MinFunc(faults, func(a, b *fault) int { return depth(a) - depth(b) })), true
}

// testimony returns what each of the witness's Pods tells.
func (s *workloadNamespace) testimony(w witness) (faults []*fault) {
	tells := func(pod *corev1.Pod, c snapshot.Clue) bool {
		// A fault that goes on is logged again and again, but for etcd's alarm.
		goesOn := c.Count > 1 || c.Fatal || !c.OfPeer && c.Reason == reason.EtcdFull || c.LastSeen.IsZero() || s.ReadAt.Sub(c.LastSeen) < freshLine/2
		return c.Reason != reason.CrashLoop && goesOn && w.tells(c) && !s.passing(pod, c)
	}
	for _, owner := range s.PodOwners(w.workload) {
		for _, pod := range s.PodsOf(owner) {
			runs := lo.FlatMap(containers(pod), func(c corev1.ContainerStatus, _ int) []snapshot.Log { return s.runsOf(pod, c) })
			if clue, found := s.mostTelling(runs, func(c snapshot.Clue) bool { return tells(pod, c) }); found {
				f := s.quote(&fault{owner: owner, pod: pod}, clue)
				// A witness's other errors are everyday ones.
				begins, _, _ := strings.Cut(clue.Quote, " … ")
				f.errors = lo.Filter(f.errors, func(line string, _ int) bool { return strings.Contains(line, begins) })
				faults = append(faults, f)
			}
		}
	}
	return faults
}

// passing is true of a failed connection that the program has survived, and has logged only as it started or before the present
// failure.
func (s *workloadNamespace) passing(pod *corev1.Pod, c snapshot.Clue) bool {
	return survivedConnection(c) && (s.isHistory(c.LastSeen, freshTrouble, c.Reason) ||
		slices.ContainsFunc(containers(pod), func(container corev1.ContainerStatus) bool {
			return onlyAtStart(c, lo.FromPtr(container.State.Running).StartedAt) || onlyAtStart(c, lo.FromPtr(lastEnd(container)).StartedAt)
		}))
}

// withBackupErrors adds the sidecars' last errors to the finding about a backup that no signature explains.
func (e *explainer) withBackupErrors(own v1alpha1.Cause) v1alpha1.Cause {
	if log, found := lo.Find(e.seed.Logs.Value, func(log snapshot.Log) bool {
		return log.Container == etcdSidecar && strings.HasPrefix(log.Pod, own.Name+"-") && len(log.Errors) > 0
	}); found {
		own.Evidence = lo.Map(lastErrors(log), func(line string, _ int) string { return withoutIdentifiers(line) })
	}
	return own
}
