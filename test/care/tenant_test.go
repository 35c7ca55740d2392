package care_test

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// Every text that starts with the mark is the operator's or another tenant's.
const mark = "marked"

const markedConfig = `
syncPeriod: 1s
conditions:
  target: TARGET
  thresholds: {ControlPlaneHealthy: 0s, CustomChecksHealthy: 0s}
remediation:
  pauseRequests: [marked-in-configuration]
  policies:
  - {name: marked-policy, nodeSelector: {matchLabels: {tenant: marked-selector}}}
  - {name: all, stormCooldown: 0s, unhealthyConditions: [{type: Broken, status: "True", duration: 0s}]}
checks:
- {name: marked-seed-check, cluster: seed, resources: {apiVersion: v1, kind: ConfigMap, selector: {matchLabels: {planted: "true"}}}, minCount: 0, failed: "true", message: self.data.text}
- {name: marked-shoot-check, resources: {apiVersion: v1, kind: Node}, failed: "true", message: "'marked-message'"}
notifications:
- {name: marked-channel, type: event}
`

func TestAnOwnerReadsNothingOfTheOperatorOrAnotherTenant(t *testing.T) {
	g, ctx := newGomega(t), t.Context()
	owner := addShoot(t, landscape.ShootOptions{Name: "owner", ProviderConfig: "remediation: {pauseRequests: [my-own-pause], policies: [{name: mine}]}"})
	addShoot(t, landscape.ShootOptions{Name: "marked-shoot", Workerless: true, ProviderConfig: `
remediation: {pauseRequests: [marked-by-neighbour]}
checks: [{name: marked-neighbours-check, resources: {apiVersion: v1, kind: Namespace}, failed: "true"}]`})

	patch := func(c client.Client, object client.Object, patch string) error {
		return c.Patch(context.Background(), object, client.RawPatch(types.MergePatchType, []byte(strings.ReplaceAll(patch, "PAUSE", v1alpha1.AnnotationPauseRemediation))))
	}
	seed := &gardencorev1beta1.Seed{ObjectMeta: metav1.ObjectMeta{Name: landscape.SeedName}}
	g.Expect(patch(land.Garden.Client, seed, `{"metadata": {"labels": {"tenant": "marked-label"}, "annotations": {"PAUSE-marked": "marked-on-seed [by marked-user, since 2026-03-02T12:00:00Z]"}}}`)).To(Succeed())
	t.Cleanup(func() {
		g.Expect(patch(land.Garden.Client, seed, `{"metadata": {"labels": {"tenant": null}, "annotations": {"PAUSE-marked": null}}}`)).To(Succeed())
	})
	g.Expect(land.Seed.Client.Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: "marked-object", Labels: map[string]string{"planted": "true"}}, Data: map[string]string{"text": "marked-data"},
	})).To(Succeed())
	breakInSeed(t, owner, "kube-scheduler", func(pod *corev1.Pod) {
		pod.Status.Conditions = []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			Message: "0/3 nodes are available: 3 node(s) had untolerated taint {dedicated: marked-taint}.",
		}}
	})
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "marked-node"}, Spec: corev1.NodeSpec{Unschedulable: true}}
	node.Status.Conditions = []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, Message: "marked-by-kubelet"}}
	g.Expect(land.Seed.CreateWithStatus(ctx, node)).To(Succeed())
	t.Cleanup(func() { g.Expect(land.Seed.Client.Delete(context.Background(), node)).To(Succeed()) })
	breakInSeed(t, owner, "vpa-updater", func(pod *corev1.Pod) { pod.Spec.NodeName = node.Name })
	g.Expect(owner.Nodes.SetCondition(ctx, "general-1", corev1.NodeCondition{Type: "Broken", Status: corev1.ConditionTrue})).To(Succeed())

	for _, target := range []string{"extension", "shoot"} {
		t.Run(target, func(t *testing.T) {
			g := newGomega(t)
			operator, err := land.StartOperator(ctx, landscape.OperatorOptions{Config: strings.Replace(markedConfig, "TARGET", target, 1)})
			g.Expect(err).NotTo(HaveOccurred())
			defer func() { g.Expect(operator.Stop(ctx)).To(Succeed()) }()
			health := &v1alpha1.ShootHealth{ObjectMeta: metav1.ObjectMeta{Namespace: owner.Namespace, Name: v1alpha1.ShootHealthName}}
			g.Eventually(patch).WithArguments(land.Seed.Client, health, `{"metadata": {"annotations": {"PAUSE": "marked-annotation"}}, "spec": {"pauseRequests": ["marked-in-spec"]}}`).Should(Succeed())

			// The operator is told all of it, so it was read.
			g.Eventually(func() (string, error) {
				health, err := owner.Health(ctx)
				return encode(t, health.Status), err
			}).Should(containAll("marked-in-configuration", "marked-on-seed", "marked-user", "marked-annotation", "marked-in-spec", "marked-policy",
				"marked-seed-check", "marked-object", "marked-data", "marked-shoot-check", "marked-message", "marked-taint", "marked-node"))
			// The owner is told what follows from it. The text only grows, so no mark that showed for a moment is missed.
			var seen strings.Builder
			g.Eventually(func() string {
				seen.WriteString(readByOwner(t, owner))
				return seen.String()
			}).Should(containAll("my-own-pause", "a request of the operator", "A check of the operator has failed", "A node of the seed is down",
				v1alpha1.CauseNoMatchingNode, "RepairHeld"))
			g.Expect(regexp.MustCompile(`.{0,80}`+mark+`.{0,80}`).FindAllString(seen.String(), 5)).To(BeEmpty())
			g.Expect(seen.String()).NotTo(ContainSubstring(land.Seed.Address))
		})
	}
}

// addShoot adds a shoot that no later test's operator sees.
func addShoot(t *testing.T, options landscape.ShootOptions) *landscape.Shoot {
	g := NewWithT(t)
	shoot, err := land.AddShoot(t.Context(), options)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		ctx := context.Background()
		extension, err := shoot.Extension(ctx)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(land.Seed.Client.Patch(ctx, extension, client.RawPatch(types.MergePatchType, []byte(`{"metadata": {"finalizers": null}}`)))).To(Succeed())
		g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
		shoot.Stop()
	})
	return shoot
}

func containAll(texts ...string) OmegaMatcher {
	return WithTransform(func(got string) []string {
		return slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return strings.Contains(got, text) })
	}, BeEmpty())
}

func encode(t *testing.T, value any) string {
	return string(must(t, func() ([]byte, error) { return json.Marshal(value) }))
}

// readByOwner returns the Shoot and its Events, the Extension's conditions, which gardenlet copies to the Shoot, and
// every kind that the extension writes in the shoot.
func readByOwner(t *testing.T, shoot *landscape.Shoot) string {
	g, ctx := NewWithT(t), t.Context()
	inGarden, err := shoot.Get(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	events := &corev1.EventList{}
	g.Expect(land.Garden.Client.List(ctx, events, client.MatchingFields{"involvedObject.name": shoot.Name})).To(Succeed())
	read := encode(t, inGarden) + encode(t, events) + encode(t, must(t, onExtension(t, shoot)))
	for _, list := range []client.ObjectList{&corev1.EventList{}, &corev1.ConfigMapList{}, &corev1.NodeList{}, &corev1.ServiceAccountList{}, &rbacv1.RoleList{}} {
		g.Expect(shoot.API.Client.List(ctx, list)).To(Succeed())
		read += encode(t, list)
	}
	role := &rbacv1.ClusterRole{}
	g.Expect(shoot.API.Client.Get(ctx, client.ObjectKey{Name: "extensions.gardener.cloud:shoot-care"}, role)).To(Succeed())
	return read + encode(t, role)
}

// breakInSeed makes a Deployment of the control plane unavailable, with one Pod that is not ready.
func breakInSeed(t *testing.T, shoot *landscape.Shoot, name string, edit func(*corev1.Pod)) {
	g, ctx, deployment := NewWithT(t), t.Context(), &appsv1.Deployment{}
	g.Expect(land.Seed.Client.Get(ctx, client.ObjectKey{Namespace: shoot.Namespace, Name: name}, deployment)).To(Succeed())
	g.Expect(client.IgnoreAlreadyExists(land.Seed.Client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: shoot.Namespace, Name: "default"}}))).To(Succeed())
	ownedBy := func(owner client.Object, kind, suffix string) metav1.ObjectMeta {
		return metav1.ObjectMeta{
			Namespace: shoot.Namespace, Name: owner.GetName() + suffix, Labels: deployment.Spec.Template.Labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(owner, appsv1.SchemeGroupVersion.WithKind(kind))},
		}
	}
	set := &appsv1.ReplicaSet{
		ObjectMeta: ownedBy(deployment, "Deployment", "-1"), Status: appsv1.ReplicaSetStatus{Replicas: 1},
		Spec: appsv1.ReplicaSetSpec{Selector: deployment.Spec.Selector, Template: deployment.Spec.Template},
	}
	g.Expect(land.Seed.CreateWithStatus(ctx, set)).To(Succeed())
	pod := &corev1.Pod{
		ObjectMeta: ownedBy(set, "ReplicaSet", "-a"),
		Spec:       deployment.Spec.Template.Spec, Status: corev1.PodStatus{Phase: corev1.PodPending},
	}
	edit(pod)
	g.Expect(land.Seed.CreateWithStatus(ctx, pod)).To(Succeed())
	g.Expect(shoot.SetDeploymentHealthy(ctx, name, false)).To(Succeed())
}

func TestAnOwnersMistakeOrOmissionDeletesNothing(t *testing.T) {
	const node = "gpu-1"
	g, ctx := newGomega(t), t.Context()
	shoot := addShoot(t, landscape.ShootOptions{
		Name: "careless", ProviderConfig: "remediation: {policies: [{mode: Disabled, nodeSelector: {matchLabels: {worker.gardener.cloud/pool: gpus}}}]}",
	})
	operate(t, `
syncPeriod: 1s
remediation:
  policies:
  - name: restart-only
    unhealthyConditions: [{type: Broken, status: "True", duration: 0s}]
    stormCooldown: 0s
    steps: [{restartServices: {}, timeout: 1s}]`)
	listed := func(matcher OmegaMatcher) OmegaMatcher {
		return HaveField("Status.Remediation.Nodes", ConsistOf(matcher))
	}
	g.Eventually(onShoot(t, shoot)).Should(And(say(v1alpha1.NodeRemediationHealthy, "False InvalidConfiguration"), mention(v1alpha1.NodeRemediationHealthy, `did you mean "gpu"?`)))
	g.Expect(shoot.Nodes.SetCondition(ctx, node, corev1.NodeCondition{Type: "Broken", Status: corev1.ConditionTrue})).To(Succeed())

	g.Expect(shoot.SetProviderConfig(ctx, "remediation: {policies: [{name: mine, maxConcurrent: 1}]}")).To(Succeed())
	g.Eventually(shoot.Health).WithContext(ctx).Should(listed(And(HaveField("Policy", "mine"), HaveField("State", v1alpha1.NodeExhausted))))
	g.Expect(shoot.AwaitRepairPass(ctx)).To(Succeed())
	g.Expect(shoot.DeletedMachines()).To(BeEmpty())
}
