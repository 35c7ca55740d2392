package causes_test

import (
	"encoding/json"
	"io"
	"log"
	"net/http/httptest"
	"path/filepath"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	"github.com/gardener/gardener/pkg/utils/managedresources"
	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

// causeInDump has the command line save web, and returns the one cause that it finds in what it has saved.
func (s scene) causeInDump(t *testing.T) v1alpha1.Cause {
	kubeconfig, err := web.API.WriteKubeconfig(web.Proxy.Address, web.API.Config.BearerToken)
	s.Expect(err).NotTo(HaveOccurred())
	dump := filepath.Join(t.TempDir(), "dump")
	shootcare("dump", "-n", web.Namespace, "--to", dump,
		"--kubeconfig", land.Seed.Kubeconfig, "--garden-kubeconfig", land.Garden.Kubeconfig, "--shoot-kubeconfig", kubeconfig)
	saved := &v1alpha1.ShootHealth{}
	s.Expect(json.Unmarshal(shootcare("check", "--dump", dump, "-o", "json"), saved)).To(Succeed())
	s.Expect(saved.Status.Causes).To(HaveLen(1))
	return saved.Status.Causes[0]
}

func TestAnAddressThatCannotBeCreated(t *testing.T) {
	s := begin(t)
	record := &extensionsv1alpha1.DNSRecord{
		ObjectMeta: metav1.ObjectMeta{Namespace: web.Namespace, Name: "web-external"},
		Spec: extensionsv1alpha1.DNSRecordSpec{
			DefaultSpec: extensionsv1alpha1.DefaultSpec{Type: "cloud"}, Name: "api.web.example.com", RecordType: "A", Values: []string{"192.0.2.1"},
		},
	}
	s.Expect(seed.Create(s.ctx, record)).To(Succeed())
	defer func() { s.Expect(seed.Delete(s.ctx, record)).To(Succeed()) }()
	now := metav1.Now()
	record.Status.Conditions = []gardencorev1beta1.Condition{{Type: "Created", Status: "False", Reason: "Error", LastTransitionTime: now, LastUpdateTime: now}}
	record.Status.LastError = &gardencorev1beta1.LastError{Description: "Error reconciling DNSRecord: account hunter2 has no such zone"}
	s.Expect(seed.Status().Update(s.ctx, record)).To(Succeed())

	s.expectOnly("OperationFailed web-external", `DNSRecord "web-external"`, controlPlane)
	s.Expect(json.Marshal(s.onShoot(s))).NotTo(ContainSubstring("hunter2"))
	s.Expect(s.causeInDump(t).Message).To(Equal(`The operation on DNSRecord "web-external" fails: account hunter2 has no such zone.`))
}

// The errors here are worded by the real API server and the real gardener-resource-manager.
func TestAWebhookThatFailsManagedResources(t *testing.T) {
	s := begin(t)
	untrusted := httptest.NewUnstartedServer(nil)
	untrusted.Config.ErrorLog = log.New(io.Discard, "", 0)
	untrusted.StartTLS()
	defer untrusted.Close()
	checked := map[string]string{"checked": "true"}
	webhooks := &admissionregistrationv1.ValidatingWebhookConfiguration{
		// The cause has this name whether or not the operator has read the configuration by then.
		ObjectMeta: metav1.ObjectMeta{Name: "check.example.com"},
		Webhooks: []admissionregistrationv1.ValidatingWebhook{{
			Name: "check.example.com", ClientConfig: admissionregistrationv1.WebhookClientConfig{URL: &untrusted.URL},
			SideEffects: new(admissionregistrationv1.SideEffectClassNone), AdmissionReviewVersions: []string{"v1"},
			ObjectSelector: &metav1.LabelSelector{MatchLabels: checked},
			Rules: []admissionregistrationv1.RuleWithOperations{{
				Operations: []admissionregistrationv1.OperationType{admissionregistrationv1.Create},
				Rule:       admissionregistrationv1.Rule{APIGroups: []string{""}, APIVersions: []string{"v1"}, Resources: []string{"configmaps"}},
			}},
		}},
	}
	s.Expect(web.API.Client.Create(s.ctx, webhooks)).To(Succeed())
	defer func() { s.Expect(web.API.Client.Delete(s.ctx, webhooks)).To(Succeed()) }()
	s.Eventually(func() error {
		probe := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceSystem, Name: "probe", Labels: checked}}
		return web.API.Client.Create(s.ctx, probe, client.DryRunAll)
	}).Should(MatchError(ContainSubstring("check.example.com")))

	for _, name := range []string{"one", "two"} {
		manifest := `{apiVersion: v1, kind: ConfigMap, metadata: {namespace: kube-system, name: ` + name + `, labels: {checked: "true"}}}`
		s.Expect(managedresources.CreateForShoot(s.ctx, seed, web.Namespace, name, "test", false, map[string][]byte{"a.yaml": []byte("---\n" + manifest)})).To(Succeed())
		defer func() { s.Expect(managedresources.DeleteForShoot(s.ctx, seed, web.Namespace, name)).To(Succeed()) }()
	}
	s.Eventually(func() (*v1alpha1.ShootHealth, error) { return web.Health(s.ctx) }).Should(HaveField("Status.Causes", ConsistOf(HaveField("Explains", ConsistOf(
		HaveField("Reason", "ApplyFailed"), HaveField("Reason", "ApplyFailed"))))))
	s.expectOnly("WebhookFailing check.example.com", "webhook", gardencorev1beta1.ShootSystemComponentsHealthy)
	s.Expect(s.causeInDump(t).Message).To(And(ContainSubstring("check.example.com"), ContainSubstring("x509")))
}
