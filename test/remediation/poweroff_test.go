package remediation_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// Three nodes go silent at the same moment, and look alike until the cloud says that one's machine is off. Another still has
// the taint from an earlier stop. No kubelet ends a Pod here, so only a forced drain can release one: an evicted Pod would stay
// terminating.
func TestAMachineThatIsOffIsReplacedAndOneThatIsCutOffIsNot(t *testing.T) {
	t.Parallel()
	const rule = "{type: Ready, status: Unknown, duration: 1h, poweredOffAfter: 1s}"
	s := newStage(t, landscape.ShootOptions{
		Full: true, GracePeriod: 15 * time.Second, LeaseDuration: 10 * time.Second,
		Pools: append(singles("stopped", "cut", "started"), landscape.Pool{Name: "spare", Nodes: 4}),
		ProviderConfig: careConfig(
			policyFor("stopped", rule, restart, replace), policyFor("cut", rule, restart, replace),
			policyFor("started", rule+`, {type: Broken, status: "True", duration: 1h}`, restart, replace),
		),
	})
	s.Eventually(s.status).Should(HaveField("Phase", v1alpha1.PhaseEnabled))
	released, kept := s.runDatabase("stopped-1"), s.runDatabase("cut-1")
	off, cut := s.machinePath("stopped-1"), s.machinePath("cut-1")

	// The cloud controller does not date its taint.
	taint := func(node *corev1.Node) {
		node.Spec.Taints = append(node.Spec.Taints, corev1.Taint{Key: "node.cloudprovider.kubernetes.io/shutdown", Effect: corev1.TaintEffectNoSchedule})
	}
	s.editNode("started-1", taint)
	// Once the operator lists the node for a later change, it has seen the taint.
	s.breakNode("started-1")
	s.Eventually(s.listed("started-1")).ShouldNot(BeZero())

	s.setFault(fleet.Dead, "started-1", "cut-1", "stopped-1")
	s.Eventually(s.listed("cut-1")).ShouldNot(BeZero())
	s.Eventually(s.listed("stopped-1")).ShouldNot(BeZero())
	s.Expect(s.interventions()).To(BeEmpty())
	s.editNode("stopped-1", taint)

	s.awaitCourse("stopped-1", "Succeeded: restartServices=Skipped replaceMachine=Succeeded")
	s.Expect(s.repairsOf("stopped-1")).To(ConsistOf(HaveField("Status.Steps", ContainElement(HaveField("ForcedDrain", true)))))
	s.Expect(deletions(off)).To(HaveLen(1))
	for _, object := range released {
		s.Expect(s.API.Client.Get(s.ctx, client.ObjectKeyFromObject(object), object)).To(gone())
	}
	s.Expect(s.node("stopped-2")).To(HaveField("Status.Conditions", ContainElement(And(HaveField("Type", corev1.NodeReady), HaveField("Status", corev1.ConditionTrue)))))

	s.setFault(fleet.None, "cut-1")
	s.Eventually(s.listed("cut-1")).Should(BeZero())
	s.Expect(s.course("cut-1")).To(BeEmpty())
	s.Expect(s.course("started-1")).To(BeEmpty())
	s.Expect(seed.Requests(httpfault.Writes(cut))).To(BeEmpty())
	s.Expect(s.DeletedMachines()).To(ConsistOf(HaveField("Node", "stopped-1")))
	for _, object := range kept {
		s.Expect(s.API.Client.Get(s.ctx, client.ObjectKeyFromObject(object), object)).To(Succeed())
		s.Expect(object.GetDeletionTimestamp()).To(BeNil())
	}
}

// runDatabase puts a StatefulSet's Pod on the node, with a volume attached. It returns the Pod and the VolumeAttachment.
func (s *stage) runDatabase(node string) []client.Object {
	s.THelper()
	name, labels := "db-on-"+node, map[string]string{"db": node}
	spec := corev1.PodSpec{
		NodeName: node, Containers: []corev1.Container{{Name: "db", Image: "db"}},
		Volumes: []corev1.Volume{{Name: "data", VolumeSource: corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}}},
	}
	set := &appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec: appsv1.StatefulSetSpec{
			Selector: &metav1.LabelSelector{MatchLabels: labels}, Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: spec},
		},
	}
	s.Expect(s.API.Client.Create(s.ctx, set)).To(Succeed())
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: set.Namespace, Name: name + "-0", Labels: labels,
			OwnerReferences: []metav1.OwnerReference{*metav1.NewControllerRef(set, appsv1.SchemeGroupVersion.WithKind("StatefulSet"))},
		},
		Spec: spec, Status: corev1.PodStatus{Phase: corev1.PodRunning},
	}
	attachment := &storagev1.VolumeAttachment{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       storagev1.VolumeAttachmentSpec{Attacher: "disk.example.com", NodeName: node, Source: storagev1.VolumeAttachmentSource{PersistentVolumeName: &name}},
		Status:     storagev1.VolumeAttachmentStatus{Attached: true},
	}
	s.Expect(s.API.CreateWithStatus(s.ctx, pod)).To(Succeed())
	s.Expect(s.API.CreateWithStatus(s.ctx, attachment)).To(Succeed())

	before, err := s.node(node)
	s.Expect(err).NotTo(HaveOccurred())
	attached := before.DeepCopy()
	attached.Status.VolumesAttached = []corev1.AttachedVolume{{Name: corev1.UniqueVolumeName("kubernetes.io/csi/disk.example.com^" + name)}}
	s.Expect(s.API.Client.Status().Patch(s.ctx, attached, client.MergeFrom(before))).To(Succeed())
	return []client.Object{pod, attachment}
}

func (s *stage) node(name string) (*corev1.Node, error) {
	node := &corev1.Node{}
	return node, s.API.Client.Get(s.ctx, client.ObjectKey{Name: name}, node)
}

func (s *stage) editNode(name string, edit func(*corev1.Node)) {
	s.THelper()
	s.Expect(retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		node, err := s.node(name)
		if err != nil {
			return err
		}
		edit(node)
		return s.API.Client.Update(s.ctx, node)
	})).To(Succeed())
}

func (s *stage) setFault(fault fleet.Fault, nodes ...string) {
	s.THelper()
	for _, node := range nodes {
		s.Expect(s.Nodes.SetFault(s.ctx, node, fault)).To(Succeed())
	}
}
