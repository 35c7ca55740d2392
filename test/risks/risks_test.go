package risks_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.uber.org/zap"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1beta1 "k8s.io/api/networking/v1beta1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

func TestAnEtcdThatFillsUpIsARiskBeforeItRefusesAWrite(t *testing.T) {
	s := begin(t)
	bulk := &corev1.ConfigMap{ObjectMeta: inDefault("bulk"), BinaryData: map[string][]byte{"bulk": make([]byte, 200_000)}}
	s.Expect(web.API.Client.Create(s.ctx, bulk)).To(Succeed())
	rewrite := func(version int) {
		bulk.Data = map[string]string{"version": strconv.Itoa(version)}
		s.Expect(web.API.Client.Update(s.ctx, bulk)).To(Succeed())
	}
	etcd, err := clientv3.New(clientv3.Config{Endpoints: []string{web.API.EtcdURL()}, Logger: zap.NewNop()})
	s.Expect(err).NotTo(HaveOccurred())
	defer func() { s.Expect(etcd.Close()).To(Succeed()) }()
	// etcd keeps each version until it is compacted.
	for version, size := 0, int64(0); size < etcdQuota*81/100; version++ {
		rewrite(version)
		status, err := etcd.Status(s.ctx, web.API.EtcdURL())
		s.Expect(err).NotTo(HaveOccurred())
		size = status.DbSize
	}
	risk := s.expectRisk("EtcdNearlyFull", "etcd-main")
	s.Expect(risk.Message).To(MatchRegexp(`takes [89]\d% of its quota of 64Mi`))
	rewrite(-1)
	s.Expect(s.risksInDump(t)).To(ContainElement(HaveField("Reason", risk.Reason)))

	s.Expect(web.API.DefragmentEtcd(s.ctx)).To(Succeed())
	s.expectNoRisk("EtcdNearlyFull")
}

func TestABudgetThatAllowsNoEviction(t *testing.T) {
	s := begin(t)
	pod := s.createPod("api", corev1.ConditionTrue)
	budget := &policyv1.PodDisruptionBudget{ObjectMeta: inDefault("api"), Spec: policyv1.PodDisruptionBudgetSpec{
		MinAvailable: new(intstr.FromInt32(1)), Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
	}}
	s.Expect(web.API.Client.Create(s.ctx, budget)).To(Succeed())
	risk := s.expectRisk("DrainWillBlock", "api")
	s.Expect(web.API.Client.SubResource("eviction").Create(s.ctx, pod, &policyv1.Eviction{})).To(MatchError(ContainSubstring("disruption budget")))
	s.Expect(s.risksInDump(t)).To(ContainElement(HaveField("Summary", risk.Summary)))

	s.Expect(web.API.Client.Patch(s.ctx, budget, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"minAvailable":0}}`)))).To(Succeed())
	s.expectNoRisk("DrainWillBlock")
}

func TestAWebhookWithoutABackend(t *testing.T) {
	s := begin(t)
	pod := s.createPod("policy", corev1.ConditionFalse)
	service := &corev1.Service{ObjectMeta: inDefault("policy"), Spec: corev1.ServiceSpec{Selector: pod.Labels, Ports: []corev1.ServicePort{{Port: 443}}}}
	s.Expect(web.API.Client.Create(s.ctx, service)).To(Succeed())
	s.Expect(web.API.Client.Create(s.ctx, &admissionregistrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "policy"},
		Webhooks: []admissionregistrationv1.MutatingWebhook{{
			Name: "check.example.com", SideEffects: new(admissionregistrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
			ClientConfig: admissionregistrationv1.WebhookClientConfig{
				Service: &admissionregistrationv1.ServiceReference{Namespace: service.Namespace, Name: service.Name, Path: new("/hunter2")},
			},
			// Nothing has this resource, so the API server never calls the webhook.
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Create},
				Rule:       admissionregistrationv1.Rule{APIGroups: []string{"example.com"}, APIVersions: []string{"v1"}, Resources: []string{"things"}},
			}},
		}},
	})).To(Succeed())
	risk := s.expectRisk("WebhookUnavailable", "policy")
	s.Expect(s.risksInDump(t)).To(ContainElement(HaveField("Summary", risk.Summary)))

	pod.Status.Conditions[0].Status = corev1.ConditionTrue
	s.Expect(web.API.Client.Status().Update(s.ctx, pod)).To(Succeed())
	s.expectNoRisk("WebhookUnavailable")
}

func TestAnAPIThatTheNextVersionRemoves(t *testing.T) {
	s := begin(t)
	s.Expect(web.API.Client.List(s.ctx, &networkingv1beta1.IPAddressList{})).To(Succeed())
	s.Expect(s.expectRisk("RemovedAPIInUse", "ipaddresses").Message).To(ContainSubstring("networking.k8s.io/v1beta1, which Kubernetes 1.37 removes"))
}

func TestNewPodsThatFailWhileTheOldOneServes(t *testing.T) {
	s := begin(t)
	scheduler := &appsv1.Deployment{}
	limit := func(memory string) {
		s.Expect(land.Seed.Client.Get(s.ctx, client.ObjectKey{Namespace: web.Namespace, Name: "kube-scheduler"}, scheduler)).To(Succeed())
		before := client.MergeFrom(scheduler.DeepCopy())
		scheduler.Spec.Template.Spec.Containers[0].Resources = corev1.ResourceRequirements{Limits: corev1.ResourceList{"memory": resource.MustParse(memory)}}
		s.Expect(land.Seed.Client.Patch(s.ctx, scheduler, before)).To(Succeed())
	}
	s.Eventually(func() (int32, error) {
		err := land.Seed.Client.Get(s.ctx, client.ObjectKey{Namespace: web.Namespace, Name: "kube-scheduler"}, scheduler)
		return scheduler.Status.ReadyReplicas, err
	}).Should(BeNumerically(">", 0))
	pods.SetMemoryNeed(web.Namespace, "kube-scheduler", "1Gi")
	limit("100Mi")
	s.Expect(s.expectRisk("RolloutFailing", "kube-scheduler").Cause).To(HaveField("Reason", "OutOfMemory"))
	limit("2Gi")
	s.expectNoRisk("RolloutFailing")
}

func inDefault(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name, Labels: map[string]string{"app": name}}
}

// createPod returns a Pod that runs, as far as its status goes.
func (s scene) createPod(name string, ready corev1.ConditionStatus) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: inDefault(name), Spec: corev1.PodSpec{NodeName: "general-1", Containers: []corev1.Container{{Name: "main", Image: "main"}}}}
	pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, PodIP: "192.0.2.7", Conditions: []corev1.PodCondition{{Type: corev1.PodReady, Status: ready}}}
	s.Expect(web.API.CreateWithStatus(s.ctx, pod)).To(Succeed())
	return pod
}

// risksInDump has the command line save the shoot, and returns the risks that it finds in what it has saved.
func (s scene) risksInDump(t *testing.T) []v1alpha1.Risk {
	directory, kubeconfig := filepath.Join(t.TempDir(), "dump"), web.API.Kubeconfig
	shootcare := func(args ...string) []byte {
		out, command := &bytes.Buffer{}, cli.NewCommand()
		command.SetOut(out)
		command.SetArgs(args)
		s.Expect(command.Execute()).To(Succeed())
		return out.Bytes()
	}
	shootcare("dump", "-n", web.Namespace, "--to", directory,
		"--kubeconfig", land.Seed.Kubeconfig, "--garden-kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", kubeconfig)
	s.Expect(os.ReadFile(filepath.Join(directory, "shoot.yaml"))).NotTo(Or(ContainSubstring("hunter2"), ContainSubstring("192.0.2.7")))
	saved := &v1alpha1.ShootHealth{}
	s.Expect(json.Unmarshal(shootcare("check", "--dump", directory, "-o", "json"), saved)).To(Succeed())
	return saved.Status.Risks
}
