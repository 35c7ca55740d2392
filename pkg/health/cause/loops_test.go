package cause_test

import (
	"testing"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// evictedBefore adds a Pod of the same owner that lived for a minute, and was evicted that long ago.
func evictedBefore(age time.Duration, message string) fixture.PodFault {
	return func(w *fixture.Workload) {
		old := w.Pod.DeepCopy()
		old.Name, old.UID, old.CreationTimestamp, old.Spec.NodeName = w.Owner.GetName()+"-b7zzq", "evicted", fixture.Ago(age+time.Minute), "seed-1"
		old.Status = corev1.PodStatus{Phase: corev1.PodFailed, Reason: "Evicted", Message: message,
			Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionFalse, LastTransitionTime: fixture.Ago(age)}}}
		w.Others = append(w.Others, old)
	}
}

const overItsLimit = "Pod ephemeral local storage usage exceeds the total limit of containers 1Gi. "

// TestASteadyFaultKeepsItsCause takes a Deployment through the states of one fault, each judged on top of the one before.
func TestASteadyFaultKeepsItsCause(t *testing.T) {
	const name = "kube-scheduler"
	type state struct {
		available bool
		faults    []fixture.PodFault
		log       string
		cause     string
	}
	var (
		down = func(cause, log string, faults ...fixture.PodFault) state { return state{false, faults, log, cause} }
		up   = func(cause, log string, faults ...fixture.PodFault) state { return state{true, faults, log, cause} }

		once   = func(w *fixture.Workload) { w.Container().RestartCount = 1 }
		killed = fixture.PodEvent("Killing", time.Minute, "Container main failed liveness probe, will be restarted")
		brief  = func(w *fixture.Workload) {
			w.Container().LastTerminationState.Terminated.StartedAt = fixture.Ago(time.Minute)
		}
		justNow = func(w *fixture.Workload) {
			w.Container().LastTerminationState.Terminated.FinishedAt = fixture.Ago(time.Second)
		}
		young = runningFor(2*time.Second, 20*time.Second)
	)
	for story, states := range map[string][]state{
		"a probe fails while it crashes": {
			down("CrashLoop", "", crashing, once), down("CrashLoop", "", crashing, once, young, notReady), down("CrashLoop", "", crashing, killed),
		},
		"a crash after a probe's kills": {
			down("ProbeFailed", "", fixture.Crashing("Error", 137), killed),
			down("CrashLoop", "", fixture.Crashing("Error", 2), brief, fixture.PodEvent("Killing", 3*time.Minute, "Container main failed liveness probe, will be restarted")),
		},
		"its log comes and goes": {
			down("ConfigurationRejected", badFlag, crashing), down("ConfigurationRejected", "", crashing, justNow),
			down("ConfigurationRejected", forbiddenLog, crashing), down("ConfigurationRejected", "", young, notReady),
			down("CrashLoop", gaveUp("the moon is full"), crashing),
		},
		"the last lines of its log are yet to be read": {
			down("ConfigurationRejected", badFlag, crashing),
			down("ConfigurationRejected", gaveUp("the moon is full"), crashing, justNow),
		},
		"it is ready between crashes": {
			down("ConfigurationRejected", badFlag, crashing), up("ConfigurationRejected", badFlag, crashing, young),
			up("ConfigurationRejected", badFlag, crashing, runningFor(39*time.Second, 20*time.Second)), up("", badFlag, crashing, runningFor(41*time.Second, 20*time.Second)),
		},
		"one exit for a flag is a loop":        {down("ConfigurationRejected", badFlag, crashing, once), up("ConfigurationRejected", badFlag, crashing, once, young)},
		"the evidence lags behind the restart": {down("CrashLoop", "", crashing, brief), up("CrashLoop", "", crashing, brief)},
		"the evidence has the second exit, but not the second restart": {
			down("CrashLoop", "", crashing, once, brief), up("CrashLoop", "", crashing, once, brief),
		},
		"a rollout ends the evictions": {
			down("Evicted", "", evictedBefore(time.Second, overItsLimit)),
			up("", "", evictedBefore(time.Second, overItsLimit), func(w *fixture.Workload) { w.Owner.(*appsv1.ReplicaSet).Spec.Replicas = new(int32(0)) }),
		},
		"one exit at once is a loop": {down("CrashLoop", "", crashing, once), up("CrashLoop", "", crashing, once, runningFor(time.Second, time.Second))},
		"a long run is no loop":      {down("CrashLoop", "", crashing), up("", "", crashing, runningFor(time.Second, 3*time.Minute))},
		"a new Pod ends the loop":    {down("ConfigurationRejected", badFlag, crashing), up("", "", young)},
		"one restart is no loop":     {down("CrashLoop", "", crashing, once), up("", "", crashing, once, young)},
		"a loop that was not seen":   {up("", "", crashing, young)},
		"an eviction for the node is no loop": {
			down("Evicted", "", young, evictedBefore(time.Minute, "The node was low on resource: memory.")),
			up("", "", young, evictedBefore(time.Minute, "The node was low on resource: memory.")),
		},
		"it is ready between evictions": {
			down("Evicted", "", young, notReady, evictedBefore(5*time.Second, overItsLimit)), up("Evicted", "", evictedBefore(2*time.Minute, overItsLimit)),
			up("", "", evictedBefore(4*time.Minute, overItsLimit)),
		},
	} {
		t.Run(story, func(t *testing.T) {
			var before v1alpha1.ShootHealthStatus
			for i, s := range states {
				shoot := healthy().WithFailingDeployment(name, s.faults...)
				if s.available {
					shoot = working(healthy(), name, s.faults...)
				}
				now := judgeWithLogs(t, shoot.WithHealth(before), logTexts{name + "/main-previous": s.log})
				g := NewWithT(t)
				switch {
				case s.cause == "":
					g.Expect(now.Findings).To(BeEmpty(), "state %d", i)
				case i > 0 && states[i-1].cause == s.cause:
					g.Expect(now.Causes).To(Equal(before.Causes), "state %d", i)
				default:
					g.Expect(causesOf(now)).To(ConsistOf(s.cause+" "+name), "state %d", i)
				}
				before = now
			}
		})
	}
}

func TestEvictionsAndPressure(t *testing.T) {
	const (
		lowOnMemory = "The node was low on resource: memory. Threshold quantity: 100Mi, available: 51234Ki. "
		tainted     = "0/3 nodes are available: 1 node(s) had untolerated taint(s), 2 node(s) didn't match Pod's node affinity/selector."
	)
	pressed := func() *fixture.Shoot {
		return healthy().InSeed(&corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: "seed-1"},
			Spec:       corev1.NodeSpec{Taints: []corev1.Taint{{Key: corev1.TaintNodeMemoryPressure, Effect: corev1.TaintEffectNoSchedule}}},
			Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
				{Type: corev1.NodeReady, Status: corev1.ConditionTrue}, {Type: corev1.NodeMemoryPressure, Status: corev1.ConditionTrue},
			}},
		})
	}
	const name = "kube-scheduler"
	replaced := func(w *fixture.Workload) { w.Pod.UID = "later" }
	for what, c := range map[string]struct {
		shoot       *fixture.Shoot
		cause, says string
	}{
		"its own limit":           {pressed().WithFailingDeployment(name, evictedBefore(time.Minute, overItsLimit)), "Evicted " + name, "containers 1Gi."},
		"a pressure that is over": {healthy().WithFailingDeployment(name, evictedBefore(time.Minute, lowOnMemory)), "Evicted " + name, "low on resource: memory."},
		"long ago":                {healthy().WithFailingDeployment(name, evictedBefore(time.Hour, overItsLimit)), "DeploymentUnhealthy " + name, ""},
		"its successor crashes":   {healthy().WithFailingDeployment(name, evictedBefore(time.Minute, overItsLimit), crashing), "CrashLoop " + name, ""},
		"a StatefulSet's Pod":     {healthy().WithFailingEtcd("etcd-main", fixture.PodEvent("Evicted", time.Minute, overItsLimit), replaced), "Evicted etcd-main", "ephemeral"},
		"while it is stopped":     {healthy().WithFailingDeployment(name, fixture.PodEvent("Evicted", time.Second, overItsLimit), crashing), "Evicted " + name, ""},
		"the node evicts it":      {pressed().WithFailingDeployment(name, evictedBefore(time.Minute, lowOnMemory)), "NodePressure seed-1", "memory"},
		"the node keeps it away":  {pressed().WithFailingDeployment(name, fixture.Unschedulable(tainted)), "NodePressure seed-1", "memory"},
		"it crashes on that node": {pressed().WithFailingDeployment(name, crashing), "CrashLoop " + name, ""},
	} {
		t.Run(what, func(t *testing.T) {
			g, status := NewWithT(t), judge(t, c.shoot)
			g.Expect(causesOf(status)).To(ConsistOf(c.cause))
			g.Expect(status.Causes[0].Message).To(And(ContainSubstring(c.says), Not(ContainSubstring("51234"))))
			g.Expect(status.Causes[0].Summary).NotTo(ContainSubstring("seed-1"))
		})
	}

	t.Run("an Etcd between two Pods does not take the lead", func(t *testing.T) {
		evicting := func() *fixture.Shoot {
			return pressed().WithFailingDeployment(name, evictedBefore(time.Minute, lowOnMemory))
		}
		gone := func(w *fixture.Workload) { w.Pod = nil }
		g, status := NewWithT(t), judge(t, evicting().WithFailingEtcd("etcd-main", gone).WithHealth(judge(t, evicting())))
		g.Expect(status.Causes).To(HaveExactElements(HaveField("Reason", "NodePressure"), HaveField("Pending", true)))
		g.Expect(judge(t, healthy().WithFailingEtcd("etcd-main", gone)).Causes).To(ConsistOf(HaveField("Pending", false)))
	})
}

func TestClientsThatWaitOutTheirBackOffSaySo(t *testing.T) {
	backFor := func(age time.Duration) *fixture.Shoot {
		return healthy().WithFailingDeployment("kube-scheduler", crashing).WithFailingDeployment("cluster-autoscaler", crashing).
			With(fixture.Edit("kube-apiserver", func(d *appsv1.Deployment) { d.Status.Conditions[0].LastTransitionTime = fixture.Ago(age) }))
	}
	g, waiting := NewWithT(t), judge(t, backFor(40*time.Second))
	g.Expect(waiting.Causes).To(ConsistOf(And(HaveField("Reason", "BackingOff"), HaveField("Message", ContainSubstring("API server")))))

	crashes := judge(t, backFor(3*time.Minute))
	g.Expect(causesOf(crashes)).To(ConsistOf("CrashLoop cluster-autoscaler", "CrashLoop kube-scheduler"), "they have crashed since")
	g.Expect(judge(t, backFor(40*time.Second).WithHealth(crashes)).Causes).To(Equal(crashes.Causes), "the API server has only scaled")
	g.Expect(causesOf(judgeWithLogs(t, backFor(40*time.Second), logTexts{"kube-scheduler/main": badFlag}))).
		To(ConsistOf("BackingOff cluster-autoscaler", "ConfigurationRejected kube-scheduler"))

	for started, want := range map[time.Duration]string{45 * time.Second: "BackingOff", 35 * time.Second: "DependencyUnreachable"} {
		shoot := healthy().WithFailingDeployment("kube-scheduler", crashing, func(w *fixture.Workload) {
			end := w.Container().LastTerminationState.Terminated
			end.StartedAt, end.FinishedAt = fixture.Ago(started), fixture.Ago(30*time.Second)
		}).With(fixture.Edit("kube-apiserver", func(d *appsv1.Deployment) { d.Status.Conditions[0].LastTransitionTime = fixture.Ago(40 * time.Second) }))
		g.Expect(causesOf(judgeWithLogs(t, shoot, logTexts{"kube-scheduler/main": gaveUp(noAPIServer)}))).To(ConsistOf(want + " kube-scheduler"))
	}

	outage := judge(t, backFor(time.Hour).WithFailingDeployment("kube-apiserver", outOfMemory).WithSnapshot(unreachable))
	g.Expect(causesOf(judge(t, backFor(time.Hour).WithHealth(outage)))).To(ConsistOf("BackingOff cluster-autoscaler"), "by our own verdicts")

	apiServer := func() *fixture.Shoot { return healthy().WithFailingDeployment("kube-apiserver", crashing) }
	withoutEtcd := judge(t, apiServer().WithFailingEtcd("etcd-main", outOfMemory))
	g.Expect(causesOf(judge(t, apiServer().WithHealth(withoutEtcd)))).To(ConsistOf("BackingOff kube-apiserver"))
	g.Expect(causesOf(judge(t, apiServer().WithFailingEtcd("etcd-events", outOfMemory).WithHealth(withoutEtcd)))).
		To(ConsistOf("OutOfMemory etcd-events"), "something else that it needs is down")
}

func TestTheAPIServerGetsTimeToReconnectToEtcd(t *testing.T) {
	for _, etcd := range []string{"etcd-main", "etcd-events"} {
		after := func(before v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
			return judge(t, healthy().WithSnapshot(healthzSays(snapshot.Healthz{Failure: "500", FailedChecks: []string{"etcd"}})).WithHealth(before))
		}
		g, back := NewWithT(t), after(judge(t, healthy().WithFailingEtcd(etcd)))
		g.Expect(causesOf(back)).To(ConsistOf("BackingOff kube-apiserver"), etcd)
		g.Expect(after(back).Causes).To(Equal(back.Causes))
		back.Causes[0].Since = new(fixture.Ago(30 * time.Second))
		g.Expect(causesOf(after(back))).To(ConsistOf("DependencyUnreachable kube-apiserver"))
		g.Expect(causesOf(after(after(back)))).To(ConsistOf("DependencyUnreachable kube-apiserver"))
	}

	const name, noEtcd = "kube-apiserver", `Error creating storage factory: dial tcp 10.0.0.2:2379: connect: connection refused`
	log := logTexts{name + "/main": klogError(time.Second, noEtcd), name + "/main-previous": gaveUp(noEtcd)}
	g, notConnected := NewWithT(t), func() *fixture.Shoot {
		return healthy().WithFailingDeployment(name, runningFor(time.Hour, 0), notReady).WithSnapshot(unreachable)
	}
	outage := judgeWithLogs(t, notConnected().WithFailingEtcd("etcd-main", outOfMemory), log)
	g.Expect(causesOf(judgeWithLogs(t, notConnected().WithHealth(outage), log))).To(ConsistOf("BackingOff "+name), "its own probe fails too")

	for readyFor, want := range map[time.Duration]string{time.Second: "BackingOff", 30 * time.Second: "DependencyUnreachable"} {
		restarted := notConnected().WithFailingEtcd("etcd-main", runningFor(readyFor, 0), isReady, func(w *fixture.Workload) {
			w.Pod.Status.Conditions[0].LastTransitionTime = fixture.Ago(readyFor)
		}).With(fixture.Edit("etcd-main", func(etcd *druidcorev1alpha1.Etcd) { etcd.Status.Ready = new(true) }))
		g.Expect(causesOf(judgeWithLogs(t, restarted.WithHealth(judge(t, healthy())), log))).To(ConsistOf(want+" "+name), "no verdict saw etcd down")
	}

	// etcd has returned once, after an exit that the API server has long recovered from. Now the connection breaks.
	recovered := []fixture.PodFault{crashing, runningFor(2*time.Minute, time.Second)}
	etcdReturned := fixture.Edit("etcd-main", func(etcd *druidcorev1alpha1.Etcd) {
		etcd.Status.Conditions = []druidcorev1alpha1.Condition{
			{Type: druidcorev1alpha1.ConditionTypeReady, Status: druidcorev1alpha1.ConditionTrue, LastTransitionTime: fixture.Ago(time.Minute)},
		}
	})
	broken := judgeWithLogs(t, working(healthy(), name, recovered...).With(etcdReturned).WithSnapshot(unreachable), log)
	g.Expect(causesOf(broken)).To(ConsistOf("DependencyUnreachable " + name))
	later := healthy().WithFailingDeployment(name, recovered...).With(etcdReturned).WithSnapshot(unreachable).WithHealth(broken)
	g.Expect(causesOf(judgeWithLogs(t, later, log))).To(ConsistOf("DependencyUnreachable " + name))
}

func TestNodesGetAMinuteToReturnAfterAnOutage(t *testing.T) {
	silent := func(before v1alpha1.ShootHealthStatus) v1alpha1.ShootHealthStatus {
		shoot := healthy().WithHealth(before)
		for _, node := range []string{"a1", "a2", "b1", "b2", "gpu1"} {
			shoot.WithLeaseRenewed(node, time.Hour).WithLeaseRenewed(fixture.AgentLease(node), time.Hour)
		}
		return judge(t, shoot)
	}
	g, back := NewWithT(t), silent(judge(t, healthy().WithSnapshot(unreachable)))
	g.Expect(causesOf(back)).To(ConsistOf("BackingOff"))
	g.Expect(silent(back).Causes).To(Equal(back.Causes))
	everyNode := func(status string) OmegaMatcher {
		return ContainElement(And(HaveField("Type", BeEquivalentTo("EveryNodeReady")), HaveField("Status", BeEquivalentTo(status))))
	}
	g.Expect(back.Conditions).To(everyNode("Progressing"))
	g.Expect(silent(back).Conditions).To(everyNode("Progressing"))
	g.Expect(silent(v1alpha1.ShootHealthStatus{}).Conditions).To(everyNode("False"), "no outage explains it")
	back.Causes[0].Since = new(fixture.Ago(time.Minute))
	g.Expect(causesOf(silent(back))).To(ConsistOf("NodesCutOff"))

	// The outage was shorter than a Lease, so the verdict after it found nothing wrong.
	healthyFor := func(api, others time.Duration) v1alpha1.ShootHealthStatus {
		status := judge(t, healthy())
		for i, c := range status.Conditions {
			status.Conditions[i].LastTransitionTime = fixture.Ago(lo.Ternary(c.Type == "APIServerAvailable", api, others))
		}
		return status
	}
	g.Expect(causesOf(silent(healthyFor(5*time.Second, time.Hour)))).To(ConsistOf("BackingOff"))
	g.Expect(causesOf(silent(healthyFor(time.Minute, time.Hour)))).To(ConsistOf("NodesCutOff"))
	g.Expect(causesOf(silent(healthyFor(5*time.Second, 7*time.Second)))).To(ConsistOf("NodesCutOff"), "a first verdict is no return")
}

func TestAPendingCauseDoesNotTakeTheLead(t *testing.T) {
	shoot := healthy().WithSeedNodeDown("seed-1").WithFailingDeployment("kube-scheduler")
	read, settings := shoot.WithHealth(judge(t, shoot)).WithFailingEtcd("etcd-main").Read(t)
	status := health.Evaluate(read, settings, testingclock.NewFakeClock(fixture.Now)).Status
	NewWithT(t).Expect(causesOf(status)).To(HaveExactElements("NodeDown seed-1", "EtcdUnhealthy etcd-main"))
}

func TestAFullEtcdStandsWhileItsWitnessIsStartedAgain(t *testing.T) {
	const name = "kube-controller-manager"
	g, log := NewWithT(t), logTexts{name + "/main-previous": gaveUp(noSpace)}
	before := judgeWithLogs(t, healthy().WithFailingDeployment(name, crashing), log)
	g.Expect(causesOf(before)).To(ConsistOf("EtcdFull etcd-main"))

	afterLongRun := func(w *fixture.Workload) {
		w.Container().RestartCount = 1
		w.Container().LastTerminationState.Terminated.StartedAt = fixture.Ago(time.Hour)
	}
	restarted := working(healthy(), name, crashing, runningFor(time.Second, time.Hour), afterLongRun)
	g.Expect(causesOf(judgeWithLogs(t, restarted.WithHealth(before), log))).To(ConsistOf("EtcdFull etcd-main"))
}

func TestABadCertificateStandsWhileItsWitnessIsStartedAgain(t *testing.T) {
	const name, handshake = "kube-controller-manager", `addrConn.createTransport failed to connect to {Addr: "etcd-main-client:2379"}. ` +
		`Err: transport: authentication handshake failed: tls: failed to verify certificate: x509: certificate `
	for problem, want := range map[string]string{
		"signed by unknown authority":     "CertificateInvalid kube-apiserver",
		"has expired or is not yet valid": "CertificateInvalid etcd-main",
	} {
		log := logTexts{name + "/main-previous": gaveUp(timedOut), "kube-apiserver/main": klogError(time.Second, handshake+problem)}
		g, before := NewWithT(t), judgeWithLogs(t, working(healthy().WithFailingDeployment(name, crashing), "kube-apiserver"), log)
		g.Expect(causesOf(before)).To(ConsistOf(want))

		restarted := working(healthy(), name, crashing, runningFor(time.Second, time.Hour), func(w *fixture.Workload) { w.Container().RestartCount = 1 })
		g.Expect(causesOf(judgeWithLogs(t, restarted.WithHealth(before), log))).To(ConsistOf(want))
	}
}

func TestAnOutageIsNotOverWhileTheAPIServerIsBetweenTwoFailures(t *testing.T) {
	const name = "kube-apiserver"
	withVictims := func(before v1alpha1.ShootHealthStatus) *fixture.Shoot {
		return healthy().WithFailingDeployment("kube-scheduler", crashing).WithLeaseRenewed(fixture.AgentLease("a1"), time.Hour).WithHealth(before)
	}
	evicted := evictedBefore(time.Minute, overItsLimit)
	g, outage := NewWithT(t), judgeWithLogs(t, withVictims(v1alpha1.ShootHealthStatus{}).WithFailingDeployment(name, evicted), nil)
	g.Expect(causesOf(outage)).To(ConsistOf("Evicted " + name))

	justBack := fixture.Edit(name, func(d *appsv1.Deployment) { d.Status.Conditions[0].LastTransitionTime = fixture.Ago(time.Second) })
	between := judgeWithLogs(t, working(withVictims(outage), name, evicted).With(justBack), nil)
	g.Expect(causesOf(between)).To(ConsistOf("Evicted " + name))

	over := working(withVictims(between), name, evictedBefore(4*time.Minute, overItsLimit)).With(justBack)
	g.Expect(causesOf(judgeWithLogs(t, over, nil))).To(ContainElement("BackingOff kube-scheduler"))
}
