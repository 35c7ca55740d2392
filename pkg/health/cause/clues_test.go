package cause_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	druidcorev1alpha1 "github.com/gardener/etcd-druid/api/core/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/evidence"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// logTexts maps "WORKLOAD/CONTAINER", with "-previous" for the run before, to a log.
type logTexts map[string]string

const forbiddenLog = "(forbidden)"

type clusterWithLogs struct {
	client.Reader
	texts logTexts
}

func (c clusterWithLogs) ReadLog(_ context.Context, _ string, source snapshot.LogSource) ([]byte, error) {
	workload := strings.TrimSuffix(strings.TrimSuffix(source.Pod, "-6f8d-x2k9q"), "-0")
	switch text := c.texts[workload+"/"+source.Container+lo.Ternary(source.Previous, "-previous", "")]; text {
	case "":
		return nil, observe.ErrNoLog
	case forbiddenLog:
		return nil, errors.New("forbidden")
	default:
		return []byte(text), nil
	}
}

func judgeWithLogs(t *testing.T, shoot *fixture.Shoot, texts logTexts) v1alpha1.ShootHealthStatus {
	t.Helper()
	read, settings := shoot.Read(t)
	clock := testingclock.NewFakeClock(fixture.Now)
	suspects := health.Evaluate(read, settings, clock).Suspects
	// The controller still has the evidence for its previous verdict.
	for _, f := range read.Previous().Findings {
		if workload := (snapshot.Workload{Kind: f.Kind, Name: f.Name}); f.Kind == "Deployment" && !slices.Contains(suspects.Seed, workload) {
			suspects.Seed = append(suspects.Seed, workload)
		}
	}
	evidence.ReadOnce(t.Context(), read, suspects, clusterWithLogs{shoot.Seed, texts}, clusterWithLogs{shoot.Inside, texts}, fixture.Now)
	return health.Evaluate(read, settings, clock).Status
}

// klogError returns an error line of that age.
func klogError(age time.Duration, message string) string {
	return "E" + fixture.Now.Add(-age).Format("0102 15:04:05.000000") + "       1 file.go:1] " + message + "\n"
}

func gaveUp(err string) string {
	return klogError(time.Minute, `"command failed" err="`+strings.ReplaceAll(err, `"`, `\"`)+`"`)
}

const (
	badFlag      = "Error: unknown flag: --gone\n"
	noSpace      = "Failed to update lock: etcdserver: mvcc: database space exceeded"
	deadWebhook  = `Failed to update lock: Internal error occurred: failed calling webhook "a.example.com": failed to call webhook: Post "https://a.b.svc/": EOF`
	noAPIServer  = `Get "https://kube-apiserver/api": dial tcp 10.0.0.1:443: connect: connection refused`
	timedOut     = `Put "https://kube-apiserver/apis/coordination.k8s.io/v1/leases/a": context deadline exceeded`
	denial       = `admission webhook "a.example.com" denied the request: no`
	unknownCA    = `Get "https://kube-apiserver/api": tls: failed to verify certificate: x509: certificate signed by unknown authority`
	unauthorized = "failed to get server groups: the server has asked for the client to provide credentials"
)

// runningFor has the container run since then, after a run of the given length if it has crashed before.
func runningFor(age, lastRun time.Duration) fixture.PodFault {
	return func(w *fixture.Workload) {
		w.Container().State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: fixture.Ago(age)}}
		if end := w.Container().LastTerminationState.Terminated; end != nil {
			end.StartedAt, end.FinishedAt = fixture.Ago(age+lastRun), fixture.Ago(age)
		}
	}
}

func isReady(w *fixture.Workload) {
	w.Container().Ready, w.Pod.Status.Conditions[0].Status = true, corev1.ConditionTrue
}

// withSidecar renames the container, and adds one that works.
func withSidecar(main, sidecar string) fixture.PodFault {
	return func(w *fixture.Workload) {
		w.Container().Name, w.Pod.Spec.Containers = main, []corev1.Container{{Name: main}, {Name: sidecar}}
		w.Pod.Status.ContainerStatuses = append(w.Pod.Status.ContainerStatuses,
			corev1.ContainerStatus{Name: sidecar, Ready: true, State: corev1.ContainerState{Running: &corev1.ContainerStateRunning{}}})
	}
}

// working gives a Deployment that is healthy a Pod that is ready.
func working(shoot *fixture.Shoot, name string, faults ...fixture.PodFault) *fixture.Shoot {
	fixture.Find[*appsv1.Deployment](shoot, name).Status.ReadyReplicas = 1
	return shoot.WithPodsOf(name, append(faults, isReady)...)
}

func noWrites(s *snapshot.Snapshot) {
	stopped := snapshot.Renewal{Dated: fixture.Now.Add(-5 * time.Minute), At: fixture.Now.Add(-5 * time.Minute)}
	s.Inside.Leases.Value.Renewals = snapshot.Renewals{ControllerManager: stopped, Nodes: stopped}
}

func healthzSays(answer snapshot.Healthz) func(*snapshot.Snapshot) {
	return func(s *snapshot.Snapshot) { s.Inside.Healthz.Value = answer }
}

var (
	notReady  = fixture.PodEvent("Unhealthy", time.Second, "Readiness probe failed: HTTP probe failed with statuscode: 503")
	noSandbox = []fixture.PodFault{
		fixture.Waiting("ContainerCreating", ""), fixture.PodEvent("FailedCreatePodSandBox", 0, "Failed to create pod sandbox: no IP addresses available"),
	}
)

func TestWhatALogShowsIsTheCause(t *testing.T) {
	const scheduler, manager = "kube-scheduler", "kube-controller-manager"
	failing := func(name string, faults ...fixture.PodFault) *fixture.Shoot {
		return healthy().WithFailingDeployment(name, faults...)
	}
	stalled := func() *fixture.Shoot { return working(healthy(), manager).WithSnapshot(noWrites) }
	distrust := healthzSays(snapshot.Healthz{Failure: "the server's certificate is not trusted"})
	for name, c := range map[string]struct {
		shoot      *fixture.Shoot
		logs       logTexts
		cause      string
		says, next string
	}{
		"a flag": {failing(scheduler, crashing), logTexts{scheduler + "/main-previous": badFlag}, "ConfigurationRejected " + scheduler, "--gone", "-c main --previous"},
		"the kubelet has removed the previous log": {failing(scheduler, crashing), logTexts{scheduler + "/main": badFlag}, "ConfigurationRejected " + scheduler, "--gone", ""},
		"no signature":               {failing(scheduler, crashing), logTexts{scheduler + "/main": gaveUp("the moon is full")}, "CrashLoop " + scheduler, "code 1.", ""},
		"a forbidden log":            {failing(scheduler, crashing), logTexts{scheduler + "/main-previous": forbiddenLog}, "CrashLoop " + scheduler, "logs could not be read", ""},
		"memory outranks the log":    {failing(scheduler, outOfMemory), logTexts{scheduler + "/main": gaveUp(noAPIServer)}, "OutOfMemory " + scheduler, "", ""},
		"a run that has got further": {failing(scheduler, crashing, runningFor(5*time.Minute, time.Second)), logTexts{scheduler + "/main-previous": badFlag}, "CrashLoop " + scheduler, "", ""},
		"a line of now": {
			failing(scheduler, notReady), logTexts{scheduler + "/main": klogError(time.Second, unauthorized)}, "CredentialsRejected " + scheduler, "", "-c main --tail",
		},
		"a line of long ago": {failing(scheduler, notReady), logTexts{scheduler + "/main": klogError(time.Hour, unauthorized)}, "ProbeFailed " + scheduler, "", ""},
		"a container that is only starting": {
			failing(scheduler, notReady, runningFor(5*time.Second, 0)), logTexts{scheduler + "/main": klogError(time.Second, noAPIServer)}, "DeploymentUnhealthy " + scheduler, "", "",
		},
		"a working sidecar's trouble is not the crash's": {
			failing(scheduler, crashing, withSidecar("main", "proxy")), logTexts{scheduler + "/proxy": klogError(time.Second, noAPIServer)}, "CrashLoop " + scheduler, "", "-c main",
		},
		"a sidecar misses the container that crashes": {
			failing(scheduler, crashing, withSidecar("attacher", "driver"), func(w *fixture.Workload) {
				w.Pod.Status.ContainerStatuses[1] = *w.Container()
				w.Pod.Status.ContainerStatuses[1].Name = "driver"
			}),
			logTexts{scheduler + "/attacher": gaveUp("dial unix /csi/csi.sock: connect: connection refused"), scheduler + "/driver": gaveUp("no region")},
			"CrashLoop " + scheduler, `"driver"`, "-c driver",
		},
		"etcd waits for its sidecar": {
			healthy().WithFailingEtcd("etcd-main", notReady, withSidecar("etcd", "backup-restore")), nil, "ProbeFailed etcd-main", "", "-c backup-restore",
		},
		"etcd's sidecar has the answer": {
			healthy().WithFailingEtcd("etcd-main", notReady, withSidecar("etcd", "backup-restore")),
			logTexts{"etcd-main/backup-restore": `level=error msg="write /var/etcd/data/x: no space left on device"`}, "DiskFull etcd-main", "no space left", "-c backup-restore",
		},
		"etcd's sidecar only misses its etcd": {
			healthy().WithFailingEtcd("etcd-main", notReady, withSidecar("etcd", "backup-restore")),
			logTexts{"etcd-main/backup-restore": klogError(time.Second, `Get "https://etcd-main-local:2379/health": connection refused`)}, "ProbeFailed etcd-main", "", "",
		},
		"etcd times out on its disk": {
			healthy().WithFailingEtcd("etcd-main", notReady, withSidecar("etcd", "backup-restore")), logTexts{
				"etcd-main/backup-restore": klogError(time.Second, "failed to get status of etcd endPoint: context deadline exceeded"),
				"etcd-main/etcd":           klogError(time.Second, "slow fdatasync") + klogError(0, "etcdserver: request timed out"),
			}, "ProbeFailed etcd-main", "waits long for its disk", "-c etcd",
		},
		"etcd cannot reach another member": {
			healthy().WithFailingEtcd("etcd-main", notReady, withSidecar("etcd", "backup-restore")),
			logTexts{"etcd-main/etcd": klogError(time.Second, "dial tcp 10.0.0.7:2380: i/o timeout")}, "DependencyUnreachable etcd-main", "another member", "-c etcd",
		},
		"a client has the wrong authority": {failing(scheduler, crashing), logTexts{scheduler + "/main": gaveUp(unknownCA)}, "CertificateInvalid " + scheduler, "unknown authority", ""},
		"the API server has the wrong certificate": {
			failing(scheduler, crashing).WithSnapshot(distrust), logTexts{scheduler + "/main": gaveUp(unknownCA)}, "CertificateInvalid kube-apiserver", "unknown authority", "",
		},
		"nor can we read anything through it": {
			failing(scheduler, crashing).WithSnapshot(func(s *snapshot.Snapshot) {
				s.Inside = snapshot.Unread(errors.New("the server's certificate is not trusted"))
			}),
			logTexts{scheduler + "/main": gaveUp(unknownCA)}, "CertificateInvalid kube-apiserver", "unknown authority", "",
		},
		"only we do not know the authority": {healthy().WithSnapshot(distrust), nil, "HealthzRequestFailed", "", ""},
		"the API server's certificate has expired": {
			working(healthy(), "kube-apiserver").WithSnapshot(healthzSays(snapshot.Healthz{Failure: "the server's certificate has expired or is not yet valid"})),
			logTexts{"kube-apiserver/main": klogError(time.Second, "etcdserver: request timed out")}, "CertificateInvalid kube-apiserver", "expired", "",
		},
		"/healthz misses etcd": {
			healthy().WithSnapshot(healthzSays(snapshot.Healthz{Failure: "500", FailedChecks: []string{"etcd"}})), nil, "DependencyUnreachable kube-apiserver", "etcd", "",
		},
		"the probe fails for etcd": {
			failing("kube-apiserver", notReady).WithSnapshot(healthzSays(snapshot.Healthz{Failure: "500", FailedChecks: []string{"etcd"}})), nil,
			"DependencyUnreachable kube-apiserver", "etcd", "logs",
		},
		"the probe fails for a hook": {
			failing("kube-apiserver", notReady).WithSnapshot(healthzSays(snapshot.Healthz{Failure: "500", FailedChecks: []string{"poststarthook/x"}})), nil,
			"ProbeFailed kube-apiserver", "poststarthook/x", "",
		},
		"a Pod that does not go": {
			healthy().WithFailingEtcd("etcd-main", func(w *fixture.Workload) {
				w.Pod.DeletionTimestamp, w.Pod.Finalizers = new(fixture.Ago(time.Hour)), []string{"example.com/hold"}
			}), nil, "EtcdUnhealthy etcd-main", "stuck terminating: it has the finalizer example.com/hold", "describe pod",
		},
		"a Pod without an address": {
			failing(scheduler, noSandbox...), nil, "SandboxFailed " + scheduler, "network: no IP addresses available", "",
		},
		"two clients miss the API server": {
			failing(manager, crashing).WithFailingDeployment(scheduler, crashing),
			logTexts{manager + "/main": gaveUp(noAPIServer), scheduler + "/main": gaveUp(noAPIServer)}, "DependencyUnreachable " + manager, "refused", "",
		},
		"nobody renews a client's token": {
			failing(scheduler, crashing).WithFailingDeployment("gardener-resource-manager", outOfMemory),
			logTexts{scheduler + "/main": gaveUp(unauthorized)}, "OutOfMemory gardener-resource-manager", "", "",
		},
		"a full etcd":    {stalled().WithLeaseRenewed(fixture.AgentLease("a1"), time.Hour), logTexts{manager + "/main": klogError(time.Second, noSpace)}, "EtcdFull etcd-main", "space exceeded", ""},
		"a dead webhook": {stalled(), logTexts{manager + "/main": klogError(time.Second, deadWebhook)}, "WebhookFailing a.example.com", "a.example.com", ""},
		"a full etcd outranks a webhook": {
			working(stalled(), "kube-apiserver"), logTexts{manager + "/main": klogError(time.Second, deadWebhook), "kube-apiserver/main": klogError(time.Second, noSpace)},
			"EtcdFull etcd-main", "", "",
		},
		"a full etcd has ended its clients": {
			failing(manager, crashing).WithFailingDeployment("cluster-autoscaler", crashing).WithLeaseRenewed(fixture.AgentLease("a1"), time.Hour),
			logTexts{manager + "/main": gaveUp(noSpace)}, "EtcdFull etcd-main", "", "",
		},
		"a webhook is too slow for the leader": {
			working(failing(manager, crashing), "kube-apiserver"),
			logTexts{manager + "/main": gaveUp(timedOut), "kube-apiserver/main": klogError(time.Second, deadWebhook)}, "WebhookFailing a.example.com", "", "",
		},
		"a webhook does not explain a crash": {
			working(failing(manager, crashing), "kube-apiserver"), logTexts{"kube-apiserver/main": klogError(time.Second, deadWebhook)}, "CrashLoop " + manager, "", "",
		},
		"two Pods of one node get no sandbox": {
			failing(manager, noSandbox...).WithFailingDeployment(scheduler, noSandbox...), nil, "SandboxFailed " + manager, "", "",
		},
		"a denial does not stop an API server": {
			failing("kube-apiserver", notReady), logTexts{"kube-apiserver/main": klogError(time.Second, denial)}, "ProbeFailed kube-apiserver", "", "",
		},
		"nor does a write that it survived": {
			failing("kube-apiserver", notReady), logTexts{"kube-apiserver/main": klogError(time.Second, deadWebhook) + klogError(0, noSpace)},
			"ProbeFailed kube-apiserver", "", "",
		},
		"a denial does not stop all writes": {
			working(stalled(), "kube-apiserver"), logTexts{"kube-apiserver/main": klogError(time.Second, denial)}, "WritesFailing", "", "",
		},
		"a slow etcd outranks some webhook": {
			working(stalled(), "kube-apiserver"), logTexts{"kube-apiserver/main": klogError(time.Second, deadWebhook) + klogError(0, "etcdserver: request timed out")},
			"DependencyUnreachable kube-apiserver", "etcd", "",
		},
		"Gardener's webhook is not the owner's": {
			stalled(), logTexts{manager + "/main": klogError(time.Second, strings.ReplaceAll(deadWebhook, "example.com", "gardener.cloud"))},
			"DependencyUnreachable " + manager, "a.gardener.cloud", "",
		},
		"one error minutes ago": {stalled(), logTexts{manager + "/main": klogError(4*time.Minute, unknownCA)}, "WritesFailing", "", ""},
		"an etcd that was full, and now crashes": {
			failing(manager, crashing).WithFailingEtcd("etcd-main", crashing), logTexts{manager + "/main": gaveUp(noSpace)}, "CrashLoop etcd-main", "", "",
		},
		"an etcd that was full": {stalled(), logTexts{manager + "/main": klogError(time.Hour, noSpace)}, "WritesFailing", "", ""},
		"the full etcd may be the seed's": {
			failing("machine-controller-manager", crashing), logTexts{"machine-controller-manager/main": gaveUp(noSpace)}, "DependencyUnreachable machine-controller-manager", "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			g, status := NewWithT(t), judgeWithLogs(t, c.shoot, c.logs)
			g.Expect(causesOf(status)).To(ConsistOf(c.cause))
			g.Expect(status.Causes[0].Message).To(ContainSubstring(c.says))
			g.Expect(status.Causes[0].Next).To(ContainSubstring(c.next))
		})
	}
}

func TestAnOwnerReadsNothingOfALog(t *testing.T) {
	for _, shoot := range []*fixture.Shoot{
		healthy().WithFailingDeployment("kube-scheduler", crashing), healthy().WithFailingSystemComponent("coredns", crashing),
	} {
		log := gaveUp("of-the-log") + badFlag
		g, status := NewWithT(t), judgeWithLogs(t, shoot, logTexts{"kube-scheduler/main": log, "coredns/main": log})
		g.Expect(status.Causes).To(ConsistOf(And(
			HaveField("Message", And(ContainSubstring("--gone"), Not(ContainSubstring("of-the-log")))),
			HaveField("Evidence", ContainElement(ContainSubstring("of-the-log"))),
		)))
		g.Expect(json.Marshal(status.Conditions)).NotTo(Or(ContainSubstring("--gone"), ContainSubstring("of-the-log")))
	}
}

func TestABackupWithoutASignatureShowsItsErrors(t *testing.T) {
	shoot := healthy().WithFailingEtcd("etcd-main", withSidecar("etcd", "backup-restore"), isReady).WithFailingBackup().
		With(fixture.Edit("etcd-main", func(etcd *druidcorev1alpha1.Etcd) { etcd.Status.Ready = new(true) }))
	status := judgeWithLogs(t, shoot, logTexts{"etcd-main/backup-restore": `level=error msg="the moon is full"`})
	NewWithT(t).Expect(status.Causes).To(ConsistOf(And(
		HaveField("Reason", "EtcdUnhealthy"), HaveField("Evidence", ConsistOf("Log of backup-restore: the moon is full")))))
}

func TestAWitnessDoesNotTakeTheThresholdFromARoutineChange(t *testing.T) {
	shoot := working(healthy(), "gardener-resource-manager").WithHealth(judge(t, healthy())).
		With(fixture.Edit("coredns", func(r *resourcesv1alpha1.ManagedResource) { r.Generation++ }))
	g, status := NewWithT(t), judgeWithLogs(t, shoot, logTexts{"gardener-resource-manager/main": klogError(time.Second, unknownCA)})
	g.Expect(causesOf(status)).To(ConsistOf("CertificateInvalid gardener-resource-manager"))
	g.Expect(status.Conditions).NotTo(ContainElement(HaveField("Status", BeEquivalentTo("False"))))
}

func TestNodesAreNotCutOffWhileTheShootIsReadAgain(t *testing.T) {
	answers := judge(t, healthy().WithHealth(judge(t, healthy().WithSnapshot(unreachable))).
		WithSnapshot(func(s *snapshot.Snapshot) { s.Inside.Leases.Err = errors.New("connection refused") }))
	status := judge(t, healthy().WithHealth(answers).WithLeaseRenewed(fixture.AgentLease("a1"), time.Hour))
	NewWithT(t).Expect(causesOf(status)).To(ConsistOf("BackingOff"))
}
