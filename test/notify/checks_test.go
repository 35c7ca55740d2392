package notify_test

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const serviceAccount = "system:serviceaccount:kube-system:shoot-care"

// mayList asks the shoot's API server about the extension's rights.
func (g *test) mayList(group, resource string) (bool, error) {
	review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
		User:               serviceAccount,
		ResourceAttributes: &authorizationv1.ResourceAttributes{Verb: "list", Group: group, Resource: resource, Namespace: "default"},
	}}
	err := shoot.API.Client.Create(g.ctx, review)
	return review.Status.Allowed, err
}

func TestAccessFollowsTheChecks(t *testing.T) {
	g := begin(t)
	g.setChecks()
	g.apply("Queue", "")
	g.startOperator("")
	g.Eventually(g.mayList).WithArguments("", "nodes").Should(BeTrue())
	g.Eventually(g.mayList).WithArguments("example.com", "queues").Should(BeFalse())

	// The plural of this kind cannot be guessed before it is installed.
	g.setChecks(queueCheck, `{name: mice, resources: {apiVersion: example.com/v1, kind: Mouse}, failed: self.spec.problem != '', message: self.spec.problem}`)
	g.Eventually(g.findings).Should(ConsistOf(MatchRegexp(`^mice TooFewResources: .*kind Mouse of example.com/v1 is not installed`)))
	g.Expect(g.mayList("example.com", "queues")).To(BeTrue())

	g.Expect(install(g.ctx, "Mouse", "mice")).To(Succeed())
	g.apply("Mouse", "trapped")
	g.Eventually(g.findings).Should(ConsistOf(`mice CheckFailed: Check "mice" failed for Mouse "default/orders": trapped`))

	g.setChecks(queueCheck)
	g.Eventually(g.mayList).WithArguments("example.com", "mice").Should(BeFalse())
	g.Eventually(g.onShoot).Should(HavePrefix("True "))
	g.Expect(g.mayList("example.com", "queues")).To(BeTrue())

	g.setChecks()
	g.Eventually(g.mayList).WithArguments("example.com", "queues").Should(BeFalse())
	g.Eventually(g.onShoot).Should(BeEmpty())
}

func TestAnOwnersCheckStaysInItsBounds(t *testing.T) {
	g := begin(t)
	g.apply("Queue", "stuck")
	g.Expect(shoot.API.Client.Create(g.ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "private"}})).To(Succeed())
	g.startOperator(`checks: [{name: etcd, cluster: seed, resources: {apiVersion: druid.gardener.cloud/v1alpha1, kind: Etcd}, aggregate: items.size() == 0, failed: "false"}]`)
	check := func(name, resources string) string {
		return fmt.Sprintf(`{name: %s, resources: {%s}, failed: "true"}`, name, resources)
	}
	operatorsOwn := MatchRegexp(`^etcd CheckFailed: .* is false for 2 Etcd objects$`)

	g.setChecks(queueCheck,
		check("seed-kind", "apiVersion: druid.gardener.cloud/v1alpha1, kind: Etcd"),
		check("seed-namespace", "apiVersion: apps/v1, kind: Deployment, namespace: "+shoot.Namespace),
		check("other-group", "apiVersion: v1.v1/v1, kind: Secret"),
		`{name: runaway, resources: {apiVersion: example.com/v1, kind: Queue}, failed: "[self.spec.problem]`+strings.Repeat(".map(a, a + a + a + a)", 20)+`.size() > 0"}`)
	g.Eventually(g.findings).Should(ConsistOf(
		operatorsOwn,
		HavePrefix("queues CheckFailed"),
		HavePrefix("seed-kind TooFewResources"),
		HavePrefix("seed-namespace TooFewResources"),
		HavePrefix("other-group TooFewResources"),
		MatchRegexp("^runaway CheckError: .*cost limit")))
	g.Expect(g.mayList("", "secrets")).To(BeFalse())

	forbidden := []string{
		check("a", "apiVersion: v1, kind: Secret"), check("b", "apiVersion: v1, kind: secrets"), check("c", "apiVersion: core/v1, kind: SECRET"),
		check("d", "apiVersion: v1, kind: SecretList"), check("e", "apiVersion: /v1, kind: Secret"), check("f", `apiVersion: v1, kind: "*"`),
		check("g", "apiVersion: v1, kind: pods/../secrets"), `{name: h, cluster: seed, resources: {apiVersion: v1, kind: Pod}}`,
	}
	for i := range forbidden {
		g.setChecks(append(harmless(i), forbidden[i])...)
		g.Eventually(func() (string, error) {
			health, err := shoot.Health(g.ctx)
			if err != nil {
				return "", err
			}
			return health.Status.Remediation.Reason + ": " + health.Status.Remediation.Message, nil
		}).Should(And(HavePrefix("InvalidConfiguration"), ContainSubstring("checks[%d].", i)), forbidden[i])
		g.Expect(g.mayList("", "secrets")).To(BeFalse())
	}
	g.Eventually(g.findings).Should(ConsistOf(operatorsOwn))
}

// harmless returns n valid checks. Behind them, a bad one has an index by which its error can be told from the last.
func harmless(n int) (checks []string) {
	for i := range n {
		checks = append(checks, fmt.Sprintf("{name: c%d, resources: {apiVersion: v1, kind: Pod}}", i))
	}
	return checks
}
