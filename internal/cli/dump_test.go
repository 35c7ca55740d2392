package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/config"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func subjectOf(t *testing.T, shoot *fixture.Shoot) subject {
	fixture.Find[*gardencorev1beta1.ControllerInstallation](shoot, "provider").Spec.SeedRef = &corev1.ObjectReference{Name: "seed"}
	seed := shoot.SeedWithCluster(t)
	// gardenlet copies the Seed, with its annotations, into the Cluster.
	raw, err := json.Marshal(fixture.Find[*gardencorev1beta1.Seed](shoot, "seed"))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	seed[len(seed)-1].(*extensionsv1alpha1.Cluster).Spec.Seed.Raw = raw
	return subject{
		namespace: fixture.Namespace, seed: seed, shoot: shoot.Inside, garden: shoot.Garden, now: fixture.Now, checkObjects: dump.KeepNothing,
		healthz: func(context.Context) snapshot.Part[snapshot.Healthz] {
			return snapshot.Part[snapshot.Healthz]{Value: snapshot.Healthz{StatusCode: http.StatusOK}}
		},
	}
}

// dumpOf stores and publishes the shoot's verdict as the controller would, and then takes a dump. It returns the text of all files
// and the dump's verdict, which must be the live one.
func dumpOf(t *testing.T, shoot *fixture.Shoot, operator string, requests ...string) (string, v1alpha1.ShootHealthStatus) {
	g, c := NewWithT(t), configs{operatorFile: []byte(operator)}
	var err error
	c.operator, err = config.DecodeOperator(c.operatorFile)
	g.Expect(err).NotTo(HaveOccurred())
	stored := fixture.Find[*v1alpha1.ShootHealth](shoot.WithHealth(v1alpha1.ShootHealthStatus{}), v1alpha1.ShootHealthName)
	stored.Spec.PauseRequests, stored.Annotations = requests, fixture.Find[*gardencorev1beta1.Seed](shoot, "seed").Annotations
	first, err := subjectOf(t, shoot).inspect(t.Context(), c)
	g.Expect(err).NotTo(HaveOccurred())
	stored.Status = first.health.Status
	shoot.WithShoot(func(s *gardencorev1beta1.Shoot) { s.Status.Conditions = stored.Status.Conditions })
	fixture.Find[*extensionsv1alpha1.Extension](shoot, v1alpha1.ExtensionType).Status.Conditions = stored.Status.Conditions

	s, notes := subjectOf(t, shoot), query.Notes{}
	recorders := record(&s)
	live, err := s.inspect(t.Context(), c)
	g.Expect(err).NotTo(HaveOccurred())
	files, err := recorders.files(t.Context(), live, c, &notes)
	g.Expect(err).NotTo(HaveOccurred())
	directory := t.TempDir()
	g.Expect(writeFiles(directory, files)).To(Succeed())

	check, printed, again := NewCommand(), &bytes.Buffer{}, v1alpha1.ShootHealth{}
	check.SetArgs([]string{"check", "--dump", directory, "-o", "json"})
	check.SetOut(printed)
	check.SetErr(io.Discard)
	g.Expect(check.ExecuteContext(t.Context())).To(MatchError(ErrUnhealthy))
	g.Expect(json.Unmarshal(printed.Bytes(), &again)).To(Succeed())
	g.Expect(dump.Reproducible(again.Status)).To(BeComparableTo(dump.Reproducible(live.health.Status)))
	g.Expect(notes).To(BeEmpty())
	var all []byte
	for _, data := range files {
		all = append(all, data...)
	}
	return string(all), again.Status
}

func TestADumpHasNothingThatAProgramHasPrinted(t *testing.T) {
	type faults = []fixture.PodFault
	var (
		probe  = func(message string) fixture.PodFault { return fixture.PodEvent("Unhealthy", time.Second, message) }
		saying = func(message string) fixture.PodFault {
			return func(w *fixture.Workload) { w.Container().LastTerminationState.Terminated.Message = message }
		}
	)
	for name, c := range map[string]struct {
		faults       faults
		reason, says string
	}{
		"a termination message": {faults{fixture.Crashing("Error", 1), saying("login\nhunter2 refused.")}, "CrashLoop", "code 1"},
		"a probe's output":      {faults{probe("Readiness probe failed: a | b: hunter2\nhunter2")}, "ProbeFailed", "readiness probe: (not saved)."},
		"a probe's error":       {faults{probe("Readiness probe errored and resulted in unknown state: hunter2")}, "ProbeFailed", "readiness probe"},
		"a probe's address":     {faults{probe(`Readiness probe failed: Get "http://10.0.0.1:80/?key=hunter2": EOF`)}, "ProbeFailed", "readiness probe"},
		"a probe that kills":    {faults{fixture.Crashing("Error", 137), probe("Liveness probe failed: hunter2")}, "ProbeFailed", "liveness probe"},
		"a status code":         {faults{probe("Readiness probe failed: HTTP probe failed with statuscode: 500")}, "ProbeFailed", "statuscode: 500"},
		"a closed port": {
			faults{probe(`Readiness probe failed: Get "https://10.0.0.1:443/readyz": dial tcp 10.0.0.1:443: connect: connection refused`)}, "ProbeFailed", "connection refused",
		},
		"the runtime's error": {
			faults{fixture.Crashing("StartError", 128), saying("invalid variable SECRET=hunter2"), fixture.PodEvent("Failed", time.Second, "Error: invalid variable SECRET=hunter2")},
			"CrashLoop", "cannot be started",
		},
		"too little memory to start": {faults{fixture.Crashing("StartError", 128), saying("hunter2: container init was OOM-killed")}, "OutOfMemory", "2Gi"},
		"a hook's output":            {faults{fixture.Waiting("PostStartHookError", "hook failed: hunter2")}, "CrashLoop", "cannot be started"},
		"a missing Secret": {
			faults{fixture.Waiting("CreateContainerConfigError", ""), fixture.PodEvent("Failed", time.Second, `Error: secret "ca" not found`)}, "ConfigurationMissing", `secret "ca"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			shoot := fixture.HealthyShoot().WithFailingDeployment("kube-scheduler", c.faults...).WithFailingSystemComponent("coredns", c.faults...)
			saved, status := dumpOf(t, shoot, "")
			g.Expect(saved).NotTo(ContainSubstring("hunter2"))
			g.Expect(status.Causes).To(And(HaveLen(2), HaveEach(And(HaveField("Reason", c.reason), HaveField("Message", ContainSubstring(c.says))))))
		})
	}
}

func TestADumpHasNoLogThatGardenletQuotes(t *testing.T) {
	const quoting = "kube-apiserver is not ready, logs of newest pod:\nhunter2"
	saved, status := dumpOf(t, fixture.HealthyShoot().WithShoot(func(s *gardencorev1beta1.Shoot) {
		s.Status.IsHibernated, s.Status.LastErrors = true, []gardencorev1beta1.LastError{{Description: quoting}}
		s.Status.LastOperation.State, s.Status.LastOperation.Description = gardencorev1beta1.LastOperationStateFailed, quoting
	}), "")
	NewWithT(t).Expect(saved).NotTo(ContainSubstring("hunter2"))
	NewWithT(t).Expect(status.Findings).To(ContainElement(HaveField("Message", ContainSubstring("kube-apiserver is not ready"))))
}

func TestADumpHasOnlyTheTimesOfTheOperatorsPauses(t *testing.T) {
	const request = "hunter2 [by hunter2, since 2026-03-02T11:00:00Z, until 2026-03-02T13:00:00Z]"
	g, shoot := NewWithT(t), fixture.HealthyShoot().WithDeadNode("a1", 6*time.Minute).WithCareConfig(`{"remediation":{"pauseRequests":["mine"]}}`)
	fixture.Find[*gardencorev1beta1.Seed](shoot, "seed").Annotations = map[string]string{
		v1alpha1.AnnotationPauseRemediation + "-hunter2": "hunter2" + config.PauseSeparator + "hunter2 [until 2026-03-02T11:00:00Z]",
	}
	fixture.Find[*extensionsv1alpha1.Extension](shoot, v1alpha1.ExtensionType).Status.State = &runtime.RawExtension{Raw: []byte(`{"spec":{"pauseRequests":["hunter2"]}}`)}
	saved, status := dumpOf(t, shoot, "remediation: {pauseRequests: ['"+request+"']}", request)

	g.Expect(saved).NotTo(ContainSubstring("hunter2"))
	g.Expect(status.Remediation.Phase).To(Equal(v1alpha1.PhasePaused))
	const withTimes = "(not saved) [since 2026-03-02T11:00:00Z, until 2026-03-02T13:00:00Z]"
	is := func(request string) OmegaMatcher { return WithTransform(config.FormatPause, Equal(request)) }
	g.Expect(status.Pauses).To(HaveExactElements(is(withTimes), is("(not saved)"), is(withTimes), is("(not saved)"), is("mine")))
}

func TestASavedConfigurationMeansTheSame(t *testing.T) {
	for _, path := range []string{"../../example/notifications.yaml", "../../test/compat/testdata/v1alpha1/controllerconfiguration.yaml"} {
		g := NewWithT(t)
		given, err := loadConfigs(nil, []string{path}, &query.Notes{})
		g.Expect(err).NotTo(HaveOccurred())
		saved, err := given.operatorToSave()
		g.Expect(err).NotTo(HaveOccurred())
		again, err := config.DecodeOperator(saved)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(again.Notifications).To(BeEmpty())
		g.Expect(again.Remediation.Policies).To(Equal(given.operator.Remediation.Policies))
		g.Expect(again.Checks).To(Equal(given.operator.Checks))
	}
}
