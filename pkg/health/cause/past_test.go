package cause_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// justExited has the container end now, after a run of that length and that many earlier ones.
func justExited(code int32, run time.Duration, restarts int32) fixture.PodFault {
	return func(w *fixture.Workload) {
		w.Container().RestartCount = restarts
		w.Container().State = corev1.ContainerState{
			Terminated: &corev1.ContainerStateTerminated{Reason: "Error", ExitCode: code, StartedAt: fixture.Ago(run), FinishedAt: fixture.Ago(0)},
		}
	}
}

// killedAndProbed has the container killed now, after 90 s. Its liveness probe was first and last refused that long ago.
func killedAndProbed(first, last time.Duration) fixture.PodFault {
	return func(w *fixture.Workload) {
		justExited(137, 90*time.Second, 0)(w)
		fixture.PodEvent("Unhealthy", last, "Liveness probe failed: dial tcp 10.0.0.1:10259: connect: connection refused")(w)
		w.Others[len(w.Others)-1].(*corev1.Event).FirstTimestamp = fixture.Ago(first)
	}
}

func TestOneExitIsNoLoop(t *testing.T) {
	const name = "kube-scheduler"
	everyday := klogError(30*time.Second, noAPIServer) + "I" + klogError(time.Second, "Bound a Pod")[1:]
	for what, c := range map[string]struct {
		exit             fixture.PodFault
		log, cause, says string
	}{
		"the first":                    {justExited(137, time.Minute, 0), "", "DeploymentUnhealthy", "has exited with code 137"},
		"the first in a long time":     {justExited(1, time.Hour, 9), "", "DeploymentUnhealthy", "has exited with code 1"},
		"a kill after everyday errors": {justExited(137, time.Minute, 0), everyday, "DeploymentUnhealthy", "has exited with code 137"},
		"a probe finds it gone":        {killedAndProbed(0, 0), "", "DeploymentUnhealthy", "has exited with code 137"},
		"a probe has failed before":    {killedAndProbed(20*time.Second, 0), "", "ProbeFailed", "liveness probe"},
		"a probe failed at its start":  {killedAndProbed(80*time.Second, 80*time.Second), "", "DeploymentUnhealthy", "has exited with code 137"},
		"the second":                   {justExited(137, time.Minute, 1), "", "CrashLoop", "keeps exiting"},
		"at once":                      {justExited(1, time.Second, 0), "", "CrashLoop", "keeps exiting"},
		"its log says why":             {justExited(1, time.Hour, 0), gaveUp(unauthorized), "CredentialsRejected", "credentials"},
	} {
		t.Run(what, func(t *testing.T) {
			status := judgeWithLogs(t, healthy().WithFailingDeployment(name, c.exit), logTexts{name + "/main": c.log})
			NewWithT(t).Expect(status.Causes).To(ConsistOf(And(HaveField("Reason", c.cause), HaveField("Message", ContainSubstring(c.says)))))
		})
	}
}

func TestWhatAWorkloadHasRecoveredFromExplainsNoNewFailure(t *testing.T) {
	const name = "kube-scheduler"
	readyUntilNow := func(w *fixture.Workload) { w.Pod.Status.Conditions[0].LastTransitionTime = fixture.Ago(0) }
	notReadySinceExit := func(w *fixture.Workload) { w.Pod.Status.Conditions[0].LastTransitionTime = fixture.Ago(time.Minute) }
	for what, c := range map[string]struct {
		faults []fixture.PodFault
		// alone is the cause without a previous verdict, and afterHealthy that after one without findings.
		alone, afterHealthy string
	}{
		"an old exit":               {[]fixture.PodFault{crashing, runningFor(time.Minute, time.Second), isReady}, "CrashLoop", "DeploymentUnhealthy"},
		"a fresh exit":              {[]fixture.PodFault{crashing, runningFor(time.Second, time.Second), isReady}, "CrashLoop", "CrashLoop"},
		"a probe that fails since":  {[]fixture.PodFault{crashing, runningFor(time.Minute, time.Second), readyUntilNow, notReady}, "CrashLoop", "ProbeFailed"},
		"never ready since an exit": {[]fixture.PodFault{crashing, runningFor(time.Minute, time.Second), notReadySinceExit}, "CrashLoop", "CrashLoop"},
		"an old eviction":           {[]fixture.PodFault{evictedBefore(5*time.Minute, overItsLimit)}, "Evicted", "DeploymentUnhealthy"},
		"a fresh eviction":          {[]fixture.PodFault{evictedBefore(time.Second, overItsLimit)}, "Evicted", "Evicted"},
	} {
		t.Run(what, func(t *testing.T) {
			shoot := func() *fixture.Shoot { return healthy().WithFailingDeployment(name, c.faults...) }
			g, alone := NewWithT(t), judge(t, shoot())
			g.Expect(causesOf(alone)).To(ConsistOf(c.alone + " " + name))
			g.Expect(judge(t, shoot().WithHealth(alone)).Causes).To(Equal(alone.Causes), "a failure that goes on")
			g.Expect(causesOf(judge(t, shoot().WithHealth(judge(t, healthy()))))).To(ConsistOf(c.afterHealthy + " " + name))
		})
	}
}

func TestWhatAHealthyAPIServerLogsAndAnswersAsItStartsIsNoCause(t *testing.T) {
	const name, noEtcd = "kube-apiserver", "[-]etcd failed: etcd client connection not yet established"
	refused, failsCheck := snapshot.Healthz{Failure: "connection refused"}, snapshot.Healthz{Failure: "500", FailedChecks: []string{"etcd"}}
	for what, c := range map[string]struct {
		started, logged time.Duration
		answer          snapshot.Healthz
		cause           string
	}{
		"it starts":                  {5 * time.Second, time.Second, failsCheck, "HealthzRequestFailed"},
		"it has logged at its start": {50 * time.Second, 10 * time.Second, refused, "HealthzRequestFailed"},
		"it has logged minutes ago":  {time.Hour, 2 * time.Minute, refused, "HealthzRequestFailed"},
		"it logs now":                {time.Minute, time.Second, refused, "DependencyUnreachable " + name},
		"its check fails after that": {time.Minute, time.Minute, failsCheck, "DependencyUnreachable " + name},
	} {
		t.Run(what, func(t *testing.T) {
			shoot := working(healthy(), name, runningFor(c.started, 0)).WithSnapshot(healthzSays(c.answer)).WithHealth(judge(t, healthy()))
			log := klogError(c.logged, noEtcd) + klogError(c.logged, noEtcd)
			NewWithT(t).Expect(causesOf(judgeWithLogs(t, shoot, logTexts{name + "/main": log}))).To(ConsistOf(c.cause))
		})
	}

	for logged, want := range map[time.Duration]string{65 * time.Second: "CrashLoop", 5 * time.Second: "DependencyUnreachable"} {
		killedAgain := healthy().WithFailingDeployment(name, justExited(137, 70*time.Second, 1))
		log := klogError(logged, noEtcd) + "I" + klogError(time.Second, "Serving")[1:]
		NewWithT(t).Expect(causesOf(judgeWithLogs(t, killedAgain, logTexts{name + "/main": log}))).To(ConsistOf(want + " " + name))
	}
}

func TestEvidenceThatIsOlderThanItsWorkloadsStatusDecidesNothing(t *testing.T) {
	const name = "kube-scheduler"
	workload := snapshot.Workload{Kind: "Deployment", Name: name}
	readWith := func(readyThen int32, shoot *fixture.Shoot) v1alpha1.ShootHealthStatus {
		read, settings := shoot.Read(t)
		evidence.ReadOnce(t.Context(), read, snapshot.Suspects{Seed: []snapshot.Workload{workload}}, shoot.Seed, shoot.Inside, fixture.Now)
		read.SeedEvidence.Ready = snapshot.ReadyReplicas{workload: readyThen}
		return health.Evaluate(read, settings, testingclock.NewFakeClock(fixture.Now)).Status
	}
	g, rejected := NewWithT(t), judgeWithLogs(t, healthy().WithFailingDeployment(name, crashing), logTexts{name + "/main-previous": badFlag})

	restarted := working(healthy(), name, runningFor(20*time.Second, 0)).WithHealth(rejected)
	g.Expect(readWith(0, restarted).Causes).To(Equal(rejected.Causes))
	g.Expect(readWith(1, restarted).Findings).To(BeEmpty())

	stopped := healthy().WithFailingDeployment(name, runningFor(time.Hour, 0), isReady)
	g.Expect(readWith(1, stopped).Causes).To(ConsistOf(HaveField("Pending", true)))
	g.Expect(readWith(0, stopped).Causes).To(ConsistOf(HaveField("Pending", false)))
}
