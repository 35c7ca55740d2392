package install

import (
	"encoding/json"
	"testing"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
)

const shootRole = "extensions.gardener.cloud:shoot-care"

func (s *suite) hibernation(t *testing.T) {
	g, ctx, shoot := newGomega(t), t.Context(), s.workerless
	shoot.enable(ctx, g)
	g.Expect(shoot.published(ctx)()).NotTo(ContainElement(HaveField("Type", BeElementOf(gardencorev1beta1.ShootEveryNodeReady, v1alpha1.NodeRemediationHealthy))))
	role := &rbacv1.ClusterRole{ObjectMeta: named("", shootRole)}
	g.Expect(refresh(ctx, shoot.API, role)()).To(Succeed())
	g.Expect(role.Rules).To(ConsistOf(
		HaveField("NonResourceURLs", ConsistOf("/healthz")), HaveField("NonResourceURLs", ConsistOf("/metrics")),
		HaveField("Resources", ConsistOf("validatingwebhookconfigurations")), HaveField("Resources", ConsistOf("mutatingwebhookconfigurations")),
		HaveField("Resources", ConsistOf("endpointslices")),
	), "without workers there is nothing else to read")

	g.Expect(shoot.Hibernate(ctx)).To(Succeed())
	shoot.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeReconcile)
	g.Eventually(shoot.published(ctx)).Should(HaveEach(And(HaveField("Status", gardencorev1beta1.ConditionTrue), HaveField("Reason", "ConditionNotChecked"))))

	g.Expect(shoot.Wake(ctx)).To(Succeed())
	shoot.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeReconcile)
	shoot.awaitHealth(ctx, g)
}

// migration moves the Extension to a second control-plane namespace for the same API server, as gardenlet would to
// another seed.
func (s *suite) migration(t *testing.T) {
	g, ctx, from, to := newGomega(t), t.Context(), s.departed, s.arrived
	from.enable(ctx, g)
	g.Expect(from.Nodes.SetFault(ctx, "general-1", fleet.Stuck)).To(Succeed())
	g.Eventually(from.repairs(ctx)).Should(ConsistOf(HaveField("Status.Phase", v1alpha1.RepairSucceeded)))
	repair := must(from.repairs(ctx)())(g)[0]
	setPauses := func(shoot *shoot, pauses ...string) {
		health := &v1alpha1.ShootHealth{ObjectMeta: named(shoot.Namespace, v1alpha1.ShootHealthName)}
		g.Expect(edit(ctx, s.Seed, health, func() { health.Spec.PauseRequests = pauses })).To(Succeed())
	}
	setPauses(from, "kernel-debugging")

	g.Expect(from.RequestOperation(ctx, v1beta1constants.GardenerOperationMigrate)).To(Succeed())
	from.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeMigrate)
	migrated := must(from.Extension(ctx))(g)
	g.Expect(from.DeleteExtension(ctx)).To(Succeed())
	from.expectGoneFromSeed(ctx, g)
	g.Expect(refresh(ctx, from.API, &rbacv1.ClusterRoleBinding{ObjectMeta: named("", shootRole)})()).To(Succeed(), "the shoot's objects stay")
	g.Expect(to.Nodes.SetFault(ctx, "general-2", fleet.Stuck)).To(Succeed())

	extension := &extensionsv1alpha1.Extension{ObjectMeta: named(to.Namespace, migrated.Name), Spec: migrated.Spec}
	metav1.SetMetaDataAnnotation(&extension.ObjectMeta, v1beta1constants.GardenerOperation, v1beta1constants.GardenerOperationWaitForState)
	extension.Status.State = migrated.Status.State
	g.Expect(s.Seed.CreateWithStatus(ctx, extension)).To(Succeed())
	g.Expect(to.RequestOperation(ctx, v1beta1constants.GardenerOperationRestore)).To(Succeed())
	// A reconciliation may follow at once. What comes next shows that the state was restored.
	to.awaitOperation(ctx, g, gardencorev1beta1.LastOperationTypeRestore, gardencorev1beta1.LastOperationTypeReconcile)
	g.Expect(to.Health(ctx)).To(HaveField("Spec.PauseRequests", ConsistOf("kernel-debugging")))

	expectHeld := func(reason string) {
		g.Eventually(to.Health).WithContext(ctx).WithOffset(1).Should(HaveField("Status.Remediation.Nodes",
			ConsistOf(And(HaveField("Name", "general-2"), HaveField("State", v1alpha1.NodeHeld), HaveField("Reason", reason)))))
	}
	expectHeld(v1alpha1.ReasonPaused)
	setPauses(to)
	expectHeld(v1alpha1.ReasonRateLimited)
	g.Expect(to.repairs(ctx)()).To(ConsistOf(And(HaveField("Spec", repair.Spec), HaveField("Status", repair.Status))))
	g.Expect(to.Nodes.Restarts("general-2", "kubelet.service")).To(BeZero())
	g.Expect(to.Nodes.Restarts("general-1", "kubelet.service")).NotTo(BeZero())
}

func (s *suite) forceDeletion(t *testing.T) {
	g, ctx, shoot := newGomega(t), t.Context(), s.workerless
	shoot.API.Stop()

	// The garden allows the annotation only on a Shoot whose deletion has failed. An extension sees it in the Cluster.
	cluster, embedded := &extensionsv1alpha1.Cluster{ObjectMeta: named("", shoot.Namespace)}, &gardencorev1beta1.Shoot{}
	g.Expect(edit(ctx, s.Seed, cluster, func() {
		g.Expect(json.Unmarshal(cluster.Spec.Shoot.Raw, embedded)).To(Succeed())
		metav1.SetMetaDataAnnotation(&embedded.ObjectMeta, v1beta1constants.AnnotationConfirmationForceDeletion, "true")
		cluster.Spec.Shoot = runtime.RawExtension{Object: embedded}
	})).To(Succeed())
	// By the time the operator has seen this, it has seen the Cluster too.
	g.Eventually(shoot.published(ctx)).Should(haveCondition(gardencorev1beta1.ShootAPIServerAvailable, gardencorev1beta1.ConditionFalse))

	g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
	shoot.expectGoneFromSeed(ctx, g)
	g.Expect(shoot.published(ctx)()).To(BeEmpty())
}
