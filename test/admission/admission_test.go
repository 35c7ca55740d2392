package admission

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	operatorv1alpha1 "github.com/gardener/gardener/pkg/apis/operator/v1alpha1"
	secretsmanager "github.com/gardener/gardener/pkg/utils/secrets/manager"
	. "github.com/onsi/gomega"
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"
)

// edit is a replacement in example/shoot.yaml.
type edit [2]string

var (
	brokenCheck   = edit{"      - name: ingress\n", "      - name: ingress\n        failed: self.spec.replicas <\n"}
	misspeltField = edit{"        - name: database\n", "        - name: database\n          maxConcurent: 1\n"}
	strangeLabel  = edit{"{worker.gardener.cloud/pool: database}", "{disk: local}"}
	renamedPool   = edit{"    - name: database\n      minimum", "    - name: db\n      minimum"}
	largerPool    = edit{"maximum: 6", "maximum: 9"}
)

// apply applies the example Shoot under a name, with edits.
func (g *garden) apply(shoot string, edits ...edit) (string, error) {
	manifest := string(must(os.ReadFile(root + "example/shoot.yaml"))(g))
	// A real garden takes the image from the CloudProfile.
	manifest = strings.ReplaceAll(manifest, "{type: m5.large}", "{type: m5.large, image: {name: gardenlinux, version: 1877.0.0}}")
	for _, e := range append(edits, edit{"name: web\n", "name: " + shoot + "\n"}) {
		g.Expect(manifest).To(ContainSubstring(e[0]))
		manifest = strings.Replace(manifest, e[0], e[1], 1)
	}
	return g.run(g.virtual, manifest, "kubectl", "apply", "--filename=-")
}

func (g *garden) kubectl(args ...string) (string, error) {
	return g.run(g.virtual, "", "kubectl", append(args, "--namespace="+projectNamespace)...)
}

func beRefusedAt(path string) OmegaMatcher {
	return MatchError(ContainSubstring(`" is invalid: spec.extensions[0].providerConfig.` + path))
}

// awaitRefusals waits until gardener-apiserver calls the webhook with success. Each try that gets through is a new Shoot,
// because a CareConfig that does not change is not judged.
func (g *garden) awaitRefusals(prefix string) {
	tries := 0
	g.Eventually(func() error {
		tries++
		_, err := g.apply(fmt.Sprint(prefix, tries), brokenCheck)
		return err
	}).Should(beRefusedAt("checks[0].failed"))
}

func TestAdmission(t *testing.T) {
	g := startGarden(t)
	must(g.apply("legacy", brokenCheck))(g)
	g.installCharts()
	pod, address := g.startPod()
	g.awaitRefusals("first")

	t.Log("A bad CareConfig is refused with its field.")
	g.Expect(g.apply("web")).NotTo(ContainSubstring("providerConfig"))
	for path, bad := range map[string]edit{
		"checks[0].failed": brokenCheck, "remediation.policies[0].maxConcurent": misspeltField, "remediation.policies[0].nodeSelector": renamedPool,
	} {
		g.Expect(g.apply("web", bad)).Error().To(beRefusedAt(path))
	}

	t.Log("A warning is printed.")
	g.Expect(g.apply("web", strangeLabel)).To(MatchRegexp(`Warning: spec.extensions\[0\].providerConfig.remediation.policies\[0\].nodeSelector: .*selects no node`))

	t.Log("A Shoot that was already invalid can be edited and deleted.")
	g.Expect(g.apply("legacy", brokenCheck, largerPool)).To(ContainSubstring("configured"))
	must(g.kubectl("annotate", "shoot", "legacy", "gardener.cloud/operation=maintain", "confirmation.gardener.cloud/deletion=true"))(g)
	must(g.kubectl("patch", "shoot", "legacy", "--type=merge", `--patch={"metadata": {"finalizers": ["gardener"]}}`))(g)
	must(g.kubectl("delete", "shoot", "legacy", "--wait=false"))(g)
	must(g.kubectl("patch", "shoot", "legacy", "--type=merge", `--patch={"metadata": {"finalizers": null}}`))(g)
	g.Expect(g.kubectl("get", "shoot", "legacy")).Error().To(MatchError(ContainSubstring("not found")))

	t.Log("A CA that is about to expire is replaced, without a restart.")
	before := must(g.servedChain(address))(g)
	must(g.run(g.runtime, "", "kubectl", "label", "secrets", "--namespace="+runtimeNamespace, "--overwrite",
		"--selector="+secretsmanager.LabelKeyName+"=ca-admission-shoot-care-webhook", fmt.Sprint(secretsmanager.LabelKeyValidUntilTime, "=", time.Now().Add(time.Hour).Unix())))(g)
	g.Eventually(func(g2 Gomega) {
		after := must(g.servedChain(address))(g2)
		g2.Expect(after[0].Equal(before[0]) || after[1].Equal(before[1])).To(BeFalse(), "the certificate or its CA is still the old one")
	}).Should(Succeed())

	t.Log("Shoots can be edited while the webhook is down.")
	g.Expect(pod.Log()).NotTo(ContainSubstring("forbidden"))
	g.Expect(pod.Stop(t.Context())).To(Succeed())
	g.Expect(g.apply("web", brokenCheck)).To(ContainSubstring("configured"))

	t.Log("gardener-apiserver trusts the new certificate on a new connection.")
	g.startPod()
	g.awaitRefusals("second")

	t.Log("The charts take what gardener-operator gives them.")
	g.applyAsGardenerOperator()
}

// servedChain returns the webhook's certificate and its CA, verified by the bundle that gardener-apiserver uses.
func (g *garden) servedChain(address string) ([]*x509.Certificate, error) {
	registration := &admissionregistrationv1.ValidatingWebhookConfiguration{}
	g.Expect(g.virtual.Client.Get(g.t.Context(), client.ObjectKey{Name: name}, registration)).To(Succeed())
	g.Expect(registration.OwnerReferences).To(ConsistOf(HaveField("Name", gardenNamespace)))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(registration.Webhooks[0].ClientConfig.CABundle)
	connection, err := tls.Dial("tcp", address, &tls.Config{RootCAs: roots})
	if err != nil {
		return nil, err
	}
	return connection.ConnectionState().VerifiedChains[0], connection.Close()
}

// applyAsGardenerOperator renders the charts that example/extension.yaml names, with its values and those that
// gardener-operator adds, and has the API servers validate the result.
func (g *garden) applyAsGardenerOperator() {
	extension := &operatorv1alpha1.Extension{}
	g.Expect(yaml.UnmarshalStrict(must(os.ReadFile(root+"example/extension.yaml"))(g), extension)).To(Succeed())
	deployment := extension.Spec.Deployment.AdmissionDeployment
	render := func(spec *operatorv1alpha1.DeploymentSpec, namespace, gardener string) string {
		ref := *spec.Helm.OCIRepository.Ref
		chart := ref[strings.LastIndex(ref, "/"):strings.LastIndex(ref, ":")]
		return must(g.run(g.runtime, string(deployment.Values.Raw), "helm", "template", extension.Name, root+"charts"+chart,
			"--namespace="+namespace, "--values=-", "--set-json=gardener="+gardener))(g)
	}

	application := render(deployment.VirtualCluster, gardenNamespace,
		`{"clusterTypes": {"garden": true}, "virtualCluster": {"serviceAccount": {"name": "extension-admission-shoot-care", "namespace": "kube-system"}}}`)
	g.Expect(application).To(ContainSubstring("name: extension-admission-shoot-care\n    namespace: kube-system"))
	must(g.run(g.virtual, application, "kubectl", "apply", "--dry-run=server", "--filename=-"))(g)

	runtime := render(deployment.RuntimeCluster, "default",
		`{"runtimeCluster": {"priorityClassName": "gardener-garden-system-400"}, "virtualCluster": {"namespace": "extension-shoot-care"}}`)
	g.Expect(runtime).To(ContainSubstring("--webhook-config-owner-namespace=" + gardenNamespace))
	g.Expect(runtime).NotTo(ContainSubstring("GARDEN_KUBECONFIG"), "gardener-operator injects its kubeconfig only if the variable is not set")
	must(g.run(g.runtime, runtime, "kubectl", "apply", "--dry-run=server", "--filename=-"))(g)
}
