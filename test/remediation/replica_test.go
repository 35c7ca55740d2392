package remediation_test

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// Gardener gives kube-apiserver maxUnavailable: 0, so its Deployment is not Available as soon as one replica is missing.
func TestOneAPIServerLessHoldsNoRepairAndResetsNoClock(t *testing.T) {
	t.Parallel()
	const node = "web-1"
	s := newStage(t, landscape.ShootOptions{Pools: singles("web"), ProviderConfig: careConfig(policy("web", replace))})
	s.exclude(node, `"true"`)
	s.breakNode(node)
	s.Eventually(s.listed(node)).Should(held("Excluded"))
	before, err := s.status()
	s.Expect(err).NotTo(HaveOccurred())

	apiServer := &appsv1.Deployment{ObjectMeta: metav1.ObjectMeta{Namespace: s.Namespace, Name: "kube-apiserver"}}
	merge := func(patch string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(patch)) }
	s.Expect(land.Seed.Client.Patch(s.ctx, apiServer, merge(`{"spec": {"replicas": 3}}`))).To(Succeed())
	s.Expect(land.Seed.Client.Status().Patch(s.ctx, apiServer, merge(`{"status": {"observedGeneration": 2, "replicas": 3, "readyReplicas": 2, "availableReplicas": 2,
		"conditions": [{"type": "Available", "status": "False", "reason": "MinimumReplicasUnavailable"}]}}`))).To(Succeed())
	s.Eventually(func() (*v1alpha1.ShootHealth, error) { return s.Health(s.ctx) }).Should(
		HaveField("Status.Findings", ContainElement(And(HaveField("Name", "kube-apiserver"), says("Available")))))
	s.Expect(s.status()).To(And(HaveField("Reason", ""), HaveField("Outage", Equal(before.Outage))))

	s.exclude(node, "null")
	s.awaitCourse(node, "Running: replaceMachine=Running")
	s.Expect(s.repairsOf(node)).To(ConsistOf(HaveField("Spec.UnhealthySince", before.Nodes[0].Since)))
}
