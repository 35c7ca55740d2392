package install

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

const (
	seedUser       = "system:serviceaccount:" + namespace + ":" + name
	leaderLease    = name + "-leader-election"
	heartbeatLease = "gardener-extension-heartbeat"
	helmNamespace  = "shoot-care"
)

// fullRollout turns on everything that needs a permission, with seconds in place of minutes.
const fullRollout = `
apiVersion: core.gardener.cloud/v1
kind: ControllerDeployment
metadata: {name: shoot-care}
helm:
  values:
    resources: {limits: {memory: 1Gi}}
    alertmanagerAccess: {enabled: true}
    notificationSecrets:
      incidents: {url: "RECEIVER", signingKey: YS1rZXktdGhhdC1pcy1sb25nLWVub3VnaC10by1zaWdu}
    config:
      syncPeriod: 2s
      conditions:
        target: shoot
        thresholds: {APIServerAvailable: 1s, ControlPlaneHealthy: 1s, EveryNodeReady: 1s}
      remediation:
        policies:
        - name: quick
          unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
          stormCooldown: 0s
          healthyDelay: 1s
          steps: [{replaceMachine: {}, timeout: 5m}]
      checks:
      - {name: policies, cluster: seed, minCount: 0, resources: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy}}
      notifications:
      - {name: owners, type: event}
      - {name: incidents, type: webhook, secretName: incidents, rateLimit: {messages: 1000, period: 1m}}
`

// suite is one installation, from the first apply to the last delete.
type suite struct {
	*gardener
	// replicas are the leader and the one that stands by.
	replicas [2]*landscape.Operator
	// values is fullRollout with the receiver's address.
	values   string
	notified atomic.Int32
	front    *front
	// The shoots are named for what happens to them. The last shares its API server with the one before.
	repaired, rotated, workerless, departed, arrived *shoot
}

func TestInstallation(t *testing.T) {
	s := &suite{gardener: startGardener(t)}
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { s.notified.Add(1) }))
	t.Cleanup(receiver.Close)
	step := func(name string, test func(*testing.T)) {
		if !t.Run(name, test) {
			t.FailNow()
		}
	}

	step("the first rollout only observes", s.observeOnly)
	step("a named seed is the canary", s.canary)
	step("a wrong value outside the configuration is refused and changes nothing", s.wrongValue)
	step("the pods are restricted", s.podSecurity)
	step("the example Shoot is valid", s.exampleShoot)
	step("the Extension for gardener-operator is valid", s.exampleExtension)

	g := newGomega(t)
	s.values = strings.Replace(fullRollout, "RECEIVER", receiver.URL, 1)
	s.apply(t, s.values)
	s.install(t.Context(), g)
	s.replicas[0] = s.startPod(t, namespace)
	g.Eventually(refresh(t.Context(), s.Seed, &coordinationv1.Lease{ObjectMeta: named(namespace, heartbeatLease)})).Should(Succeed())
	s.replicas[1] = s.startPod(t, namespace)
	s.addShoots(t)
	s.front = startFront(t, s.Services, s.rotated)

	step("life cycle", func(t *testing.T) {
		var all sync.WaitGroup
		for name, test := range map[string]func(*testing.T){
			"care and repair outlast the leader": s.careAndRepair,
			"token and CA rotation":              s.rotation,
			"workerless": func(t *testing.T) {
				if t.Run("hibernation", s.hibernation) {
					t.Run("force deletion", s.forceDeletion)
				}
			},
			"migration": s.migration,
		} {
			// They mostly wait, so they do not take up places among the parallel tests.
			all.Go(func() { t.Run(name, test) })
		}
		all.Wait()
	})
	step("a restart while a CA rotation completes", s.restartInRotation)
	step("the docs give a reason for each permission", s.documented)
	step("uninstalling, first from the shoots", s.leaveShoots)
	step("no request was forbidden", s.nothingForbidden)
	step("what is not granted is forbidden, and seen", s.refusals)
	step("mistakes in the configuration hold repairs, and not Gardener", s.mistakes)
	step("a seed that loses its label does not begin to repair", s.lostLabel)
	step("uninstalling, then from the seed", s.leaveSeed)
	step("plain helm", s.plainHelm)
	step("a seed that is a self-hosted shoot", s.selfHostedSeed)
}

func (s *suite) mayDeleteMachines(t *testing.T) bool {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User: seedUser, ResourceAttributes: &authorizationv1.ResourceAttributes{Group: "machine.sapcloud.io", Resource: "machines", Verb: "delete"},
	}}
	newGomega(t).Expect(s.Seed.Client.Create(t.Context(), review)).To(Succeed())
	return review.Status.Allowed
}

func (s *suite) configuration(t *testing.T) string {
	configMap := &corev1.ConfigMap{ObjectMeta: named(namespace, name)}
	newGomega(t).Expect(refresh(t.Context(), s.Seed, configMap)()).To(Succeed())
	return configMap.Data["config.yaml"]
}

func (s *suite) observeOnly(t *testing.T) {
	g := newGomega(t)
	s.apply(t, readFile(g, root+"example/observe-only.yaml"))
	s.createInstallation(t.Context(), g)
	s.install(t.Context(), g)
	g.Expect(s.configuration(t)).To(ContainSubstring("target: none"))
	g.Expect(s.mayDeleteMachines(t)).To(BeFalse())
}

func (s *suite) canary(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	before := s.deployment(ctx, g, namespace).Spec.Template
	s.install(ctx, g)
	g.Expect(s.deployment(ctx, g, namespace).Spec.Template).To(Equal(before), "the same values must not roll the pods")

	s.apply(t, strings.Replace(readFile(g, root+"example/observe-only.yaml"), "my-canary-seed", landscape.SeedName, 1))
	s.install(ctx, g)
	g.Expect(s.configuration(t)).To(And(ContainSubstring("target: extension"), ContainSubstring("mode: DryRun")))
	g.Expect(s.deployment(ctx, g, namespace).Spec.Template).NotTo(Equal(before), "a new configuration must roll the pods")
	g.Expect(s.mayDeleteMachines(t)).To(BeFalse())
}

// lostLabel has repairs on everywhere but in seeds with a label, and takes that label away as a start of gardenlet does.
func (s *suite) lostLabel(t *testing.T) {
	g, ctx, seed := newGomega(t), t.Context(), &gardencorev1beta1.Seed{ObjectMeta: named("", landscape.SeedName)}
	values := strings.Replace(s.values, "    config:", "    overrides: [{seedLabels: {stage: trial}, values: {config: {remediation: {mode: DryRun}}}}]\n    config:", 1)
	g.Expect(edit(ctx, s.Garden, seed, func() { seed.Labels["stage"] = "trial" })).To(Succeed())
	s.rollOut(t, values)
	g.Expect(s.configuration(t)).To(ContainSubstring("mode: DryRun"))
	g.Expect(s.configurationValid(ctx, g)).To(BeEquivalentTo(1))

	g.Expect(edit(ctx, s.Garden, seed, func() { delete(seed.Labels, "stage") })).To(Succeed())
	s.rollOut(t, values)
	g.Expect(s.mayDeleteMachines(t)).To(BeFalse())
	g.Expect(s.replicas[1].Log()).To(ContainSubstring("use seedNames"))
	g.Expect(s.configurationValid(ctx, g)).To(BeZero())
}

func (s *suite) wrongValue(t *testing.T) {
	g, ctx, before := newGomega(t), t.Context(), s.configuration(t)
	s.apply(t, strings.Replace(readFile(g, root+"example/observe-only.yaml"), "    config:", "    confg:", 1))
	g.Expect(s.reconcileInstallation(ctx)).NotTo(Succeed())
	installed := &gardencorev1beta1.ControllerInstallation{ObjectMeta: named("", installation)}
	g.Expect(refresh(ctx, s.Garden, installed)()).To(Succeed())
	g.Expect(installed.Status.Conditions).To(ContainElement(And(
		HaveField("Reason", "ChartCannotBeRendered"), HaveField("Message", ContainSubstring("confg")))))
	g.Expect(s.configuration(t)).To(Equal(before))
}

// restart replaces the replica that is left with one of the current Deployment.
func (s *suite) restart(t *testing.T) {
	newGomega(t).Expect(s.replicas[1].Stop(t.Context())).To(Succeed())
	s.replicas[1] = s.startPod(t, namespace)
}

// podSecurity asks the API server, since a Deployment is admitted even if its pods would not be.
func (s *suite) podSecurity(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	deployment := s.deployment(ctx, g, namespace)
	g.Expect(deployment.Spec.Replicas).To(HaveValue(BeEquivalentTo(2)))
	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.Namespace, pod.Name = namespace, name
	g.Expect(pod.Spec.Containers[0].SecurityContext.ReadOnlyRootFilesystem).To(HaveValue(BeTrue()))
	g.Expect(s.Seed.Client.Create(ctx, pod.DeepCopy(), client.DryRunAll)).To(Succeed())

	pod.Spec.SecurityContext.SeccompProfile = nil
	g.Expect(s.Seed.Client.Create(ctx, pod, client.DryRunAll)).To(MatchError(ContainSubstring(`violates PodSecurity "restricted`)))
}

func (s *suite) exampleShoot(t *testing.T) {
	g, example := newGomega(t), &gardencorev1beta1.Shoot{}
	g.Expect(yaml.UnmarshalStrict([]byte(readFile(g, root+"example/shoot.yaml")), example)).To(Succeed())
	// Admission plugins that do not run here take these from the CloudProfile and the Seed.
	for i := range example.Spec.Provider.Workers {
		example.Spec.Provider.Workers[i].Machine.Image = &gardencorev1beta1.ShootMachineImage{Name: "gardenlinux", Version: new("1877.4.0")}
	}
	g.Expect(s.Garden.Client.Create(t.Context(), example, client.DryRunAll)).To(Succeed())
	expectValidCareConfig(g, example.Spec.Extensions[0].ProviderConfig.Raw)
}

// exampleExtension asks gardener-operator's CRD. The operator itself cannot be imported.
func (s *suite) exampleExtension(t *testing.T) {
	g := newGomega(t)
	module := must(repo.ModuleDir(t.Context(), "github.com/gardener/gardener"))(g)
	must(envtest.InstallCRDs(s.Seed.Config, envtest.CRDInstallOptions{
		Paths: []string{module + "/example/operator/10-crd-operator.gardener.cloud_extensions.yaml"}, ErrorIfPathMissing: true, MaxTime: time.Minute,
	}))(g)
	must(run(t, "kubectl", "--kubeconfig", s.Seed.Kubeconfig, "create", "--dry-run=server", "-f", root+"example/extension.yaml"))(g)
}

func (s *suite) plainHelm(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	g.Expect(s.Seed.EnsureNamespace(ctx, helmNamespace)).To(Succeed())
	g.Expect(s.Seed.Client.Create(ctx, &corev1.Secret{
		ObjectMeta: metav1.ObjectMeta{Namespace: helmNamespace, Name: "garden"}, StringData: map[string]string{"kubeconfig": readFile(g, s.Garden.Kubeconfig)},
	})).To(Succeed())
	must(run(t, "helm", "install", "shoot-care", chartDir, "--kubeconfig", s.Seed.Kubeconfig, "--namespace", helmNamespace,
		"--set", "standalone.seedName="+landscape.SeedName+",standalone.gardenKubeconfigSecret=garden,config.conditions.target=none"))(g)

	forbidden := s.seedAudit.forbidden(g)
	operator := s.startPod(t, helmNamespace)
	g.Expect(s.repaired.CreateExtension(ctx)).To(Succeed())
	g.Eventually(s.repaired.verdict(ctx)).Should(haveCondition(gardencorev1beta1.ShootEveryNodeReady, gardencorev1beta1.ConditionTrue))
	g.Expect(operator.Stop(ctx)).To(Succeed())
	g.Expect(s.seedAudit.forbidden(g)).To(Equal(forbidden))
}
