package cause

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/logs"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/reason"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// freshLine is how long a line in the log of a running container counts as evidence of the present.
const freshLine = 5 * time.Minute

// quoted is a clue, and the log that gave it.
type quoted struct {
	snapshot.Clue
	from snapshot.LogSource
}

// runsOf returns the logs that show why the container fails: that of the run which has just ended, then that of the run which
// goes on. The clues that are out of date are left out.
func (s *workloadNamespace) runsOf(pod *corev1.Pod, container corev1.ContainerStatus) (runs []snapshot.Log) {
	current, previous := s.logOf(pod, container.Name, false), s.logOf(pod, container.Name, true)
	if end := lastEnd(container); end != nil && !s.outlived(container) {
		ended := lo.Ternary(container.State.Terminated != nil && !empty(current), current, previous)
		runs = append(runs, since(ended, end.FinishedAt.Add(-freshLine/2)))
	}
	if container.State.Running != nil {
		start := s.ReadAt.Add(-freshLine)
		// An error that was logged once, when the Pod stopped being ready, counts for as long as it is not.
		if ready := snapshot.PodCondition(pod, corev1.PodReady); ready.Status == corev1.ConditionFalse {
			start = lo.Earliest(start, ready.LastTransitionTime.Add(-time.Minute))
		}
		runs = append(runs, since(current, start))
	}
	return runs
}

func (s *workloadNamespace) logOf(pod *corev1.Pod, container string, previous bool) snapshot.Log {
	source := snapshot.LogSource{Pod: pod.Name, Container: container, Previous: previous}
	log, _ := lo.Find(s.Logs.Value, func(log snapshot.Log) bool { return log.LogSource == source })
	return log
}

func empty(log snapshot.Log) bool {
	return len(log.Clues) == 0 && len(log.Errors) == 0
}

// since keeps the clues that were seen after the start, and those that hold however old they are: what ended the program, and
// etcd's alarm, which it logs only when it raises or lifts it.
func since(log snapshot.Log, start time.Time) snapshot.Log {
	log.Clues = lo.Filter(log.Clues, func(c snapshot.Clue, _ int) bool {
		return c.LastSeen.IsZero() || !c.LastSeen.Before(start) || c.Fatal || c.Reason == reason.EtcdFull && !c.OfPeer
	})
	return log
}

// mostTelling returns the deepest of the logs' leading clues, among those that are wanted.
func (s *workloadNamespace) mostTelling(runs []snapshot.Log, wanted func(snapshot.Clue) bool) (quoted, bool) {
	var leading, all []quoted
	for _, log := range runs {
		clues := lo.FilterMap(log.Clues, func(c snapshot.Clue, _ int) (quoted, bool) {
			return quoted{c, log.LogSource}, wanted(c) && !blamesAClient(c)
		})
		leading, all = append(leading, clues[:min(1, len(clues))]...), append(all, clues...)
	}
	if len(leading) == 0 {
		return quoted{}, false
	}
	best := slices.MinFunc(leading, func(a, b quoted) int { return cmp.Compare(reason.Depth(a.Reason), reason.Depth(b.Reason)) })
	// One fault shows in several ways, such as a refusal and a timeout. Keep to the one that the status has, while a log has it too.
	return lo.FindOrElse(all, best, func(q quoted) bool {
		return q.Reason == best.Reason && q.Quote != "" && slices.ContainsFunc(s.previous.Causes, func(c v1alpha1.Cause) bool {
			return c.Reason == q.Reason && strings.Contains(c.Message, sentence(q.Problem+": "+withoutIdentifiers(q.Quote)))
		})
	}), true
}

// blamesAClient is true of a server's complaint about someone else's token or certificate, which is no fault of the server's.
func blamesAClient(c snapshot.Clue) bool {
	return c.OfPeer && c.Peer == snapshot.Peer{} && (c.Reason == reason.CredentialsRejected || c.Reason == reason.CertificateInvalid)
}

// stopsIt is false of a refused write that the program has survived. An API server logs those for all its clients.
func stopsIt(c snapshot.Clue) bool {
	return c.Fatal || !c.OfPeer || reason.Of(c.Reason).Group != reason.WriteFault
}

// survivedConnection is true of a connection that failed at a known time, and did not end the program.
func survivedConnection(c snapshot.Clue) bool {
	return c.Reason == reason.DependencyUnreachable && !c.Fatal && !c.LastSeen.IsZero()
}

// missesItsOwnEtcd is true of a line in etcd's Pod that only repeats that this member does not answer. The sidecar reaches it by
// the name "etcd-main-local", and a line about another member names that one.
func missesItsOwnEtcd(c snapshot.Clue) bool {
	return c.Reason == reason.DependencyUnreachable && c.Peer.Kind == snapshot.PeerEtcd &&
		(strings.HasSuffix(c.Peer.Name, "-local") || c.Peer.Name == "" && strings.HasPrefix(c.Problem, logs.NoAnswer))
}

// onlyAtStart reports whether the clue was last seen while the run that began then was starting. A healthy API server fails to
// connect at each start, until its client of etcd is ready.
func onlyAtStart(c snapshot.Clue, started metav1.Time) bool {
	return !c.LastSeen.Before(started.Time) && c.LastSeen.Sub(started.Time) < startTime
}

// lasting is true of a fault that cannot mend by itself, which a program that is only starting does not log.
func lasting(c snapshot.Clue) bool { return reason.Of(c.Reason).NeedsPerson }

// withLogs says why the container crashes or fails its probe, as far as the logs of its Pod tell. Of a container that works, such
// as a sidecar, only a lasting fault counts, unless the failing one does nothing but wait.
func (s *workloadNamespace) withLogs(f *fault, pod *corev1.Pod, failing corev1.ContainerStatus) *fault {
	own, others := s.runsOf(pod, failing), []snapshot.Log{}
	for _, container := range containers(pod) {
		// A container that has ended as well has a fault of its own.
		if container.Name != failing.Name && container.State.Running != nil {
			others = append(others, s.runsOf(pod, container)...)
		}
	}
	waits := lastEnd(failing) == nil || f.reason == reason.ProbeFailed
	if waits && failing.Name == etcdContainer {
		// etcd starts only once its sidecar has initialised the member, so the sidecar's errors say more than its own.
		own, others = append(others, own...), nil
		if slices.ContainsFunc(pod.Spec.Containers, func(c corev1.Container) bool { return c.Name == etcdSidecar }) {
			f.next = lookAt{logsOf: etcdSidecar}
		}
	}
	if log, found := lo.Find(slices.Concat(own, lo.Ternary(waits, others, nil)), func(log snapshot.Log) bool { return len(log.Errors) > 0 }); found {
		f.errors = lastErrors(log)
	}

	best, found := s.mostTelling(own, func(c snapshot.Clue) bool {
		// A run that went on long after etcd's client had connected did not end over that.
		connected := !waits && survivedConnection(c) && c.Peer.Kind == snapshot.PeerEtcd && onlyAtStart(c, f.lastRun.StartedAt) &&
			f.lastRun.FinishedAt.Sub(f.lastRun.StartedAt.Time) > startTime+freshTrouble
		return stopsIt(c) && !connected && (failing.Name != etcdContainer || !missesItsOwnEtcd(c))
	})
	if other, has := s.mostTelling(others, func(c snapshot.Clue) bool { return stopsIt(c) && (lasting(c) || waits && !found) }); has &&
		(!found || reason.Depth(other.Reason) < reason.Depth(best.Reason)) {
		best, found = other, true
	}
	if found {
		s.quote(f, best)
	}
	return f
}

const etcdContainer, etcdSidecar = "etcd", "backup-restore"

// logPrefix begins a line of evidence that is from a log.
const logPrefix = "Log of "

func lastErrors(log snapshot.Log) []string {
	return lo.Map(log.Errors, func(line string, _ int) string { return logPrefix + log.Container + ": " + line })
}

// quote makes the clue the fault's reason, and has the suggested command show the log that it is from.
func (s *workloadNamespace) quote(f *fault, q quoted) *fault {
	f.clue, f.next = q.Clue, logsOf(q.from)
	if log, _ := lo.Find(s.Logs.Value, func(log snapshot.Log) bool { return log.LogSource == q.from }); len(log.Errors) > 0 {
		f.errors = lastErrors(log)
	}
	// A line that fits no reason, such as a panic, only adds to what Kubernetes says.
	if q.Reason != reason.CrashLoop {
		f.reason, f.problem, f.detail, f.root = q.Reason, fmt.Sprintf("Container %q %s", q.from.Container, q.Problem), "", q.Quote
	}
	return f
}

func logsOf(source snapshot.LogSource) lookAt {
	return lookAt{logsOf: source.Container, logsFlag: lo.Ternary(source.Previous, "--previous", "")}
}
