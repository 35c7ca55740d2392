package remediation_test

import (
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/medik8s"
)

func TestRemediator(t *testing.T) {
	t.Parallel()
	s := newStage(t, landscape.ShootOptions{Pools: singles("cured", "failed", "slow", "removed", "foreign", "renamed", "claimed", "orphan", "extended")})
	s.useRemediator(
		policy("cured", reboot, replace), policy("failed", reboot, replace), policy("slow", timeout(reboot, 3*time.Second), replace),
		policy("removed", reboot, replace), policy("foreign", reboot, replace), policy("claimed", reboot, replace),
		policy("renamed", reboot, replace), policy("extended", reboot),
	)

	s.together(t, "succeeds", func(s *stage) {
		const node = "cured-1"
		s.Expect(s.remediator.Claim(s.ctx, node, "someone long gone", time.Now().Add(-time.Minute))).To(Succeed())
		s.handOver(node)
		s.Expect(s.remediator.Request(s.ctx, node)).To(And(
			HaveField("Spec.Strategy", medik8s.Strategy),
			HaveField("Annotations", And(HaveKeyWithValue(medik8s.AnnotationNodeName, node), HaveKeyWithValue(medik8s.AnnotationTemplateName, medik8s.TemplateName))),
		))
		s.Expect(s.remediator.Lease(s.ctx, node)).To(And(
			HaveField("Spec.HolderIdentity", HaveValue(Equal("shoot-care"))), HaveField("Spec.LeaseDurationSeconds", HaveValue(BeNumerically(">", 3600))),
		))

		s.Expect(s.remediator.Report(s.ctx, node, medik8s.Succeeded, metav1.ConditionTrue, "")).To(Succeed())
		s.mendNode(node)
		s.Eventually(s.request(node)).Should(And(HaveField("DeletionTimestamp", Not(BeNil())), Not(toldToStop())))
		// The node counts as healthy, and is given back, only once the request is gone.
		s.Eventually(s.listed(node)).Should(says("its remediator is cleaning up"))
		s.Expect(s.remediator.Lease(s.ctx, node)).Error().NotTo(HaveOccurred())

		s.Expect(s.remediator.Release(s.ctx, node)).To(Succeed())
		s.awaitCourse(node, "Succeeded: template=Succeeded")
		s.Expect(s.remediator.Lease(s.ctx, node)).Error().To(gone())
		s.Expect(seed.Requests(httpfault.Writes(s.machinePath(node)))).To(BeEmpty())
	})

	s.together(t, "fails, and the next step does not wait for the timeout", func(s *stage) {
		const node = "failed-1"
		s.handOver(node)
		s.Expect(s.remediator.Report(s.ctx, node, medik8s.Succeeded, metav1.ConditionFalse, "The BMC does not answer.")).To(Succeed())
		s.awaitCourse(node, "Running: template=Failed replaceMachine=Running")
		s.Expect(s.repairsOf(node)).To(ConsistOf(HaveField("Status.Steps", ContainElement(says("The BMC does not answer.")))))
		s.expectStopBeforeDeletion(node)
	})

	s.together(t, "times out, and is told to stop", func(s *stage) {
		const node = "slow-1"
		s.breakNode(node)
		s.awaitCourse(node, "Running: template=TimedOut replaceMachine=Running")
		s.expectStopBeforeDeletion(node)
	})

	// So it is when an outage has started the step's timeout anew.
	s.together(t, "would outlast its Lease, which is renewed", func(s *stage) {
		const node = "extended-1"
		s.handOver(node)
		lease, err := s.remediator.Lease(s.ctx, node)
		s.Expect(err).NotTo(HaveOccurred())
		lease.Spec.LeaseDurationSeconds = new(int32(600))
		s.Expect(s.API.Client.Update(s.ctx, lease)).To(Succeed())
		s.Eventually(s.remediator.Lease).WithArguments(s.ctx, node).Should(HaveField("Spec.LeaseDurationSeconds", HaveValue(BeNumerically(">", 3600))))
		s.Expect(s.course(node)).To(Equal("Running: template=Running"))
	})

	s.together(t, "removes the node, and keeps its request until it has succeeded", func(s *stage) {
		const node = "removed-1"
		machine := s.machinePath(node)
		s.handOver(node)
		s.Expect(s.remediator.Report(s.ctx, node, medik8s.PermanentNodeDeletionExpected, metav1.ConditionTrue, "")).To(Succeed())
		s.Expect(s.Nodes.Destroy(node)).To(Succeed())
		s.Expect(s.API.Client.Delete(s.ctx, &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: node}})).To(Succeed())
		s.Eventually(s.listed(node)).Should(says("its remediator is removing it"))
		s.Expect(s.remediator.Request(s.ctx, node)).To(HaveField("DeletionTimestamp", BeNil()))

		s.Expect(s.remediator.Report(s.ctx, node, medik8s.Succeeded, metav1.ConditionTrue, "")).To(Succeed())
		s.Eventually(s.request(node)).Should(HaveField("DeletionTimestamp", Not(BeNil())))
		s.Expect(s.remediator.Release(s.ctx, node)).To(Succeed())
		s.awaitCourse(node, "Succeeded: template=Succeeded")
		s.Expect(s.remediator.Lease(s.ctx, node)).Error().To(gone())
		s.Expect(seed.Requests(httpfault.Writes(machine))).To(BeEmpty())
	})

	s.together(t, "someone else's request is left alone", func(s *stage) {
		const node = "foreign-1"
		s.Expect(s.remediator.Ask(s.ctx, node, nil)).To(Succeed())
		s.breakNode(node)
		s.Eventually(s.listed(node)).Should(held("ConflictingRemediator"))
		s.awaitRepairPass()
		s.mendNode(node)
		s.Eventually(s.listed(node)).Should(BeZero())
		s.Expect(s.course(node)).To(BeEmpty())
		s.Expect(s.inside.Requests(httpfault.Writes(node))).To(BeEmpty())
	})

	s.together(t, "a request belongs to the node in its annotation, whatever its name", func(s *stage) {
		const node = "renamed-1"
		s.Expect(s.remediator.Ask(s.ctx, node+"-x8k2q", map[string]string{medik8s.AnnotationNodeName: node})).To(Succeed())
		s.breakNode(node)
		s.Eventually(s.listed(node)).Should(And(held("ConflictingRemediator"), says(node+"-x8k2q")))
		s.awaitRepairPass()
		s.Expect(s.remediator.Request(s.ctx, node)).Error().To(gone())
		s.Expect(s.remediator.Lease(s.ctx, node)).Error().To(gone())
	})

	s.together(t, "someone else's Lease holds the node", func(s *stage) {
		const node = "claimed-1"
		s.Expect(s.remediator.Claim(s.ctx, node, "node-maintenance", time.Now().Add(time.Hour))).To(Succeed())
		s.breakNode(node)
		s.Eventually(s.listed(node)).Should(And(held("LeaseHeld"), says("node-maintenance")))
		s.awaitRepairPass()
		s.Expect(s.course(node)).To(BeEmpty())
		s.Expect(s.inside.Requests(httpfault.Writes(node))).To(BeEmpty())
	})

	s.together(t, "what a lost repair has left is removed", func(s *stage) {
		const node = "orphan-1"
		s.Expect(s.remediator.Claim(s.ctx, node, "shoot-care", time.Now().Add(time.Hour))).To(Succeed())
		s.Expect(s.remediator.Ask(s.ctx, node, map[string]string{v1alpha1.AnnotationRemediation: "lost"})).To(Succeed())
		s.Eventually(func() error { _, err := s.remediator.Request(s.ctx, node); return err }).Should(gone())
		s.Eventually(func() error { _, err := s.remediator.Lease(s.ctx, node); return err }).Should(gone())
	})
}

func TestAMissingTemplateAndRoleArePickedUpAndRightsFollowThePolicy(t *testing.T) {
	t.Parallel()
	const node = "metal-1"
	s := newStage(t, landscape.ShootOptions{Pools: singles("metal")})
	s.Expect(s.rights()).To(ConsistOf("patch nodes"))

	s.Expect(s.SetProviderConfig(s.ctx, careConfig(policy("metal", reboot)))).To(Succeed())
	s.Eventually(s.status).Should(And(HaveField("Phase", v1alpha1.PhaseDisabled), says("does not exist")))
	s.breakNode(node)
	s.Eventually(s.listed(node)).Should(held("TemplateNotFound"))
	s.Eventually(s.condition).Should(is("False", "TemplateNotFound"))

	s.Expect(s.remediator.InstallKinds(s.ctx)).To(Succeed())
	// That the template is looked for this often shows in the pauses between requests, which load cannot all stretch.
	s.Eventually(func() (pauses []time.Duration) {
		looks := s.inside.Requests(httpfault.Reads("/reboottemplates/"))
		for i := 1; i < len(looks); i++ {
			pauses = append(pauses, looks[i].At.Sub(looks[i-1].At))
		}
		return pauses
	}).Should(ContainElement(BeNumerically("<", 15*time.Second)))
	s.Expect(s.listed(node)()).To(held("TemplateNotFound"))
	s.Expect(s.interventions()).To(BeEmpty())

	s.Expect(s.remediator.CreateTemplate(s.ctx)).To(Succeed())
	s.Eventually(s.listed(node)).Should(And(held("LeaseRoleMissing"), says("medik8s-leases/shoot-care")))
	s.Expect(s.rights()).To(ConsistOf("patch nodes", "create reboots", "delete reboots"))
	s.Expect(s.interventions()).To(BeEmpty())

	s.Expect(s.remediator.GrantLeases(s.ctx)).To(Succeed())
	s.awaitCourse(node, "Running: template=Running")
	s.Expect(s.rights()).To(ConsistOf("patch nodes", "create reboots", "delete reboots", "create leases"))

	// Rights go with the policy, but not before they have been used to clean up.
	s.Expect(s.SetProviderConfig(s.ctx, "remediation: {mode: Disabled}")).To(Succeed())
	s.awaitCourse(node, "Aborted: template=Cancelled")
	s.Expect(s.remediator.Request(s.ctx, node)).Error().To(gone())
	s.Expect(s.remediator.Lease(s.ctx, node)).Error().To(gone())
	s.Eventually(s.rights).Should(ConsistOf("create leases"), "the owner's Role is the owner's to remove")
}

// useRemediator installs the remediator, and returns once the operator watches its requests.
func (s *stage) useRemediator(policies ...string) {
	s.THelper()
	s.Expect(s.remediator.Install(s.ctx)).To(Succeed())
	s.Expect(s.remediator.CreateTemplate(s.ctx)).To(Succeed())
	s.Expect(s.SetProviderConfig(s.ctx, careConfig(policies...))).To(Succeed())
	s.Eventually(s.inside.Requests).WithArguments(httpfault.Watches(medik8s.Resource)).Should(ContainElement(HaveField("Status", http.StatusOK)))
}

// handOver breaks the node, and has the remediator accept the request for it.
func (s *stage) handOver(node string) {
	s.THelper()
	s.breakNode(node)
	s.awaitCourse(node, "Running: template=Running")
	s.Expect(s.remediator.Accept(s.ctx, node)).To(Succeed())
}

func (s *stage) request(node string) func() (*medik8s.Request, error) {
	return func() (*medik8s.Request, error) { return s.remediator.Request(s.ctx, node) }
}

func toldToStop() OmegaMatcher {
	return HaveField("Annotations", HaveKeyWithValue(medik8s.AnnotationTimedOut, MatchRegexp(`^\d{4}-.*T.*Z$`)))
}

func (s *stage) expectStopBeforeDeletion(node string) {
	s.THelper()
	s.Expect(s.remediator.Request(s.ctx, node)).To(And(toldToStop(), HaveField("Annotations", HaveKey(medik8s.AnnotationNodeName))))
	stops := s.inside.Requests(httpfault.On(http.MethodPatch, medik8s.Resource+"/"+node))
	s.Expect(deletions(s.machinePath(node))).To(ConsistOf(HaveField("At", BeTemporally(">", stops[0].At))))
}

// rights asks the shoot which of the writes of a repair it allows the operator.
func (s *stage) rights() (allowed []string, err error) {
	for _, action := range []authorizationv1.ResourceAttributes{
		{Verb: "patch", Resource: "nodes"},
		{Verb: "create", Group: medik8s.Group, Resource: medik8s.Resource, Namespace: medik8s.Namespace},
		{Verb: "delete", Group: medik8s.Group, Resource: medik8s.Resource, Namespace: medik8s.Namespace},
		{Verb: "create", Group: "coordination.k8s.io", Resource: "leases", Namespace: "medik8s-leases"},
		{Verb: "update", Group: "coordination.k8s.io", Resource: "leases", Namespace: corev1.NamespaceNodeLease},
		{Verb: "delete", Resource: "nodes"},
	} {
		review := &authorizationv1.SubjectAccessReview{Spec: authorizationv1.SubjectAccessReviewSpec{
			User: "system:serviceaccount:kube-system:shoot-care", ResourceAttributes: &action,
		}}
		if err := s.API.Client.Create(s.ctx, review); err != nil {
			return nil, err
		}
		if review.Status.Allowed {
			allowed = append(allowed, action.Verb+" "+action.Resource)
		}
	}
	return allowed, nil
}
