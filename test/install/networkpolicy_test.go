package install

import (
	"testing"

	"github.com/gardener/gardener/pkg/component/observability/monitoring/alertmanager"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func selects(selector *metav1.LabelSelector, set labels.Set) bool {
	return len(selector.MatchLabels) > 0 && labels.SelectorFromSet(selector.MatchLabels).Matches(set)
}

// expectPeer checks that a rule has one peer and one port, and that they are those given.
func expectPeer(g Gomega, peers []networkingv1.NetworkPolicyPeer, ports []networkingv1.NetworkPolicyPort, namespace string, pod labels.Set, port int32) {
	g.Expect(peers).To(HaveLen(1))
	g.Expect(selects(peers[0].NamespaceSelector, labels.Set{corev1.LabelMetadataName: namespace})).To(BeTrue())
	g.Expect(selects(peers[0].PodSelector, pod)).To(BeTrue())
	g.Expect(ports).To(ConsistOf(HaveField("Port.IntVal", port)))
}

func TestTheWayToGardenersAlertmanagerIsOpenAtBothEnds(t *testing.T) {
	const values = "overrides: [{seedNames: [a], values: {alertmanagerAccess: {enabled: true}}}]"
	g, deployment := newGomega(t), render[appsv1.Deployment](t, values, "deployment.yaml", "Deployment")
	ours, theirs := deployment.Spec.Template.Labels, alertmanager.GetLabels("seed")
	policies := renderAll[networkingv1.NetworkPolicy](t, values, "networkpolicy.yaml", "NetworkPolicy")
	g.Expect(policies).To(HaveExactElements(HaveField("Namespace", deployment.Namespace), HaveField("Namespace", "garden")))

	out, in := policies[0].Spec, policies[1].Spec
	g.Expect(selects(&out.PodSelector, ours)).To(BeTrue())
	expectPeer(g, out.Egress[0].To, out.Egress[0].Ports, "garden", theirs, 9093)
	g.Expect(selects(&in.PodSelector, theirs)).To(BeTrue())
	g.Expect(selects(&in.PodSelector, alertmanager.GetLabels("garden"))).To(BeFalse())
	expectPeer(g, in.Ingress[0].From, in.Ingress[0].Ports, deployment.Namespace, ours, 9093)

	g.Expect(helm(t, "{}", "template")).NotTo(ContainSubstring("kind: NetworkPolicy"))
}

func TestAnotherNamespaceGetsNoPolicyOfOurs(t *testing.T) {
	const values = "alertmanagerAccess: {enabled: true, namespace: monitoring, podLabels: {app: am}, port: 8443}"
	g, policies := newGomega(t), renderAll[networkingv1.NetworkPolicy](t, values, "networkpolicy.yaml", "NetworkPolicy")
	g.Expect(policies).To(HaveLen(1))
	expectPeer(g, policies[0].Spec.Egress[0].To, policies[0].Spec.Egress[0].Ports, "monitoring", labels.Set{"app": "am"}, 8443)
}
