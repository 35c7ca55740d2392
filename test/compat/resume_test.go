package compat_test

import (
	"context"
	"regexp"
	"strings"
	"testing"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// The samples were saved at this instant, paused, and with a restart of this node's services that has just timed out.
const (
	savedAt    = "2026-03-02T12:00:00Z"
	sickNode   = "general-1"
	openRepair = "general-1-5f2c1a9e04"
)

// heir is a shoot that takes over the samples.
type heir struct {
	*WithT
	*landscape.Shoot
	ctx  context.Context
	seed client.Client
}

func TestAStoredRepairIsResumed(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	land, err := landscape.Start(ctx, landscape.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(land.Stop()).To(Succeed()) })
	upgraded, err := land.AddShoot(ctx, landscape.ShootOptions{NoExtension: true})
	g.Expect(err).NotTo(HaveOccurred())
	migrated, err := land.AddShoot(ctx, landscape.ShootOptions{NoExtension: true, ShareWith: upgraded})
	g.Expect(err).NotTo(HaveOccurred())
	withHistory, err := land.AddShoot(ctx, landscape.ShootOptions{NoExtension: true, ShareWith: upgraded})
	g.Expect(err).NotTo(HaveOccurred())
	withChanges, err := land.AddShoot(ctx, landscape.ShootOptions{NoExtension: true, ShareWith: upgraded})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(upgraded.Nodes.SetFault(ctx, sickNode, fleet.Wedged)).To(Succeed())
	// It has been so since before the samples' repair began. A later failure would have its time counted anew.
	g.Expect(upgraded.Nodes.SetCondition(ctx, sickNode, corev1.NodeCondition{
		Type: corev1.NodeReady, Status: corev1.ConditionFalse, Reason: "KubeletNotReady", LastTransitionTime: metav1.NewTime(time.Now().Add(-9 * time.Minute)),
	})).To(Succeed())
	_, err = land.StartOperator(ctx, landscape.OperatorOptions{Config: "syncPeriod: 2s"})
	g.Expect(err).NotTo(HaveOccurred())

	for name, c := range map[string]struct {
		shoot   *landscape.Shoot
		inherit func(heir)
	}{
		"from its records":            {upgraded, heir.records},
		"from the Extension's state":  {migrated, func(h heir) { h.state("extension-state.json") }},
		"from a state with a history": {withHistory, func(h heir) { h.state("extension-state-history.json"); h.beginsToRecordChanges() }},
		"from a state with changes":   {withChanges, func(h heir) { h.state("extension-state-changes.json"); h.goesOnWithChanges() }},
	} {
		t.Run(name, func(t *testing.T) {
			h := heir{NewWithT(t), c.shoot, t.Context(), land.Seed.Client}
			h.SetDefaultEventuallyTimeout(3 * time.Minute)
			h.SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
			c.inherit(h)
			h.resumes()
		})
	}
}

// adopt moves a sample's times to the present, and gives it this shoot's node and Machine.
func (h heir) adopt(name string) []byte {
	node := &corev1.Node{}
	h.Expect(h.API.Client.Get(h.ctx, client.ObjectKey{Name: sickNode}, node)).To(Succeed())
	machine, err := h.MachineOf(h.ctx, sickNode)
	h.Expect(err).NotTo(HaveOccurred())
	adopted := strings.NewReplacer("uid-of-general-1", string(node.UID), "machine-of-general-1", machine.Name, "uid-of-machine-1", string(machine.UID),
		"shoot--demo--web", h.Namespace).Replace(string(sample(h.WithT, name)))

	saved, err := time.Parse(time.RFC3339, savedAt)
	h.Expect(err).NotTo(HaveOccurred())
	age := time.Since(saved)
	return regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]{8}Z`).ReplaceAllFunc([]byte(adopted), func(stamp []byte) []byte {
		then, err := time.Parse(time.RFC3339, string(stamp))
		h.Expect(err).NotTo(HaveOccurred())
		return then.Add(age).AppendFormat(nil, time.RFC3339)
	})
}

// records stores the samples as they are spelled. The real CRDs must accept them, and prune nothing.
func (h heir) records() {
	for _, document := range append(documents(h.adopt("shoothealth.yaml")), documents(h.adopt("noderemediations.yaml"))...) {
		object := &unstructured.Unstructured{}
		h.Expect(yaml.Unmarshal([]byte(document), object)).To(Succeed())
		status := object.Object["status"]
		h.Expect(h.seed.Create(h.ctx, object)).To(Succeed())
		if object.GetKind() == "ShootHealth" {
			patch := client.MergeFrom(object.DeepCopy())
			object.Object["status"] = status
			h.Expect(h.seed.Status().Patch(h.ctx, object, patch)).To(Succeed())
		}
		h.Expect(object).To(holdAllOf(h.WithT, document))
	}
	h.Expect(h.CreateExtension(h.ctx)).To(Succeed())
}

// state hands over the sample as gardenlet does in a migration.
func (h heir) state(name string) {
	state := h.adopt(name)
	extension := &extensionsv1alpha1.Extension{ObjectMeta: metav1.ObjectMeta{Namespace: h.Namespace, Name: v1alpha1.ExtensionType}}
	extension.Spec.Type = v1alpha1.ExtensionType
	metav1.SetMetaDataAnnotation(&extension.ObjectMeta, v1beta1constants.GardenerOperation, v1beta1constants.GardenerOperationWaitForState)
	h.Expect(h.seed.Create(h.ctx, extension)).To(Succeed())
	patch := client.MergeFrom(extension.DeepCopy())
	extension.Status.State = &runtime.RawExtension{Raw: state}
	h.Expect(h.seed.Status().Patch(h.ctx, extension, patch)).To(Succeed())

	versions, err := h.seed.(client.WithWatch).Watch(h.ctx, &v1alpha1.ShootHealthList{}, client.InNamespace(h.Namespace))
	h.Expect(err).NotTo(HaveOccurred())
	defer versions.Stop()
	h.Expect(h.RequestOperation(h.ctx, v1beta1constants.GardenerOperationRestore)).To(Succeed())

	var saved struct {
		Spec, Status runtime.RawExtension
		History      struct{ Incidents []runtime.RawExtension }
		Repairs      []struct {
			Metadata     metav1.ObjectMeta
			Spec, Status runtime.RawExtension
		}
	}
	h.Expect(yaml.Unmarshal(state, &saved)).To(Succeed())
	h.Eventually(versions.ResultChan()).Should(Receive(HaveField("Object", And(
		HaveField("Spec", holdAllOf(h.WithT, string(saved.Spec.Raw))), HaveField("Status", holdAllOf(h.WithT, string(saved.Status.Raw)))))))
	for _, incident := range saved.History.Incidents[:min(len(saved.History.Incidents), 1)] {
		// The later one is open, so the extension may already have added to it.
		history := &v1alpha1.ShootHistory{}
		h.Expect(h.seed.Get(h.ctx, client.ObjectKey{Namespace: h.Namespace, Name: v1alpha1.ShootHealthName}, history)).To(Succeed())
		h.Expect(history.Status.Incidents).To(ContainElement(holdAllOf(h.WithT, string(incident.Raw))))
	}
	for _, repair := range saved.Repairs {
		h.Expect(h.repair(repair.Metadata.Name)).To(HaveField("Spec", holdAllOf(h.WithT, string(repair.Spec.Raw))))
		if repair.Metadata.Name != openRepair {
			h.Expect(h.repair(repair.Metadata.Name)).To(HaveField("Status", holdAllOf(h.WithT, string(repair.Status.Raw))))
		}
	}
}

func (h heir) repair(name string) (*v1alpha1.NodeRemediation, error) {
	repair := &v1alpha1.NodeRemediation{}
	return repair, h.seed.Get(h.ctx, client.ObjectKey{Namespace: h.Namespace, Name: name}, repair)
}

// resumes expects the repair to go on to its second step, which waits until the stored pause is lifted.
func (h heir) resumes() {
	steps := func(second v1alpha1.StepState) OmegaMatcher {
		return HaveField("Status.Steps", HaveExactElements(HaveField("State", v1alpha1.StepTimedOut), HaveField("State", second)))
	}
	h.Eventually(h.repair).WithArguments(openRepair).Should(steps(v1alpha1.StepPending))
	h.Eventually(h.Health).WithContext(h.ctx).Should(HaveField("Status.Remediation.Nodes", ContainElement(And(
		HaveField("Remediation", openRepair), HaveField("Reason", v1alpha1.ReasonPaused)))))
	h.Expect(h.AwaitRepairPass(h.ctx)).To(Succeed())
	h.Expect(h.DeletedMachines()).To(BeEmpty())

	health, err := h.Health(h.ctx)
	h.Expect(err).NotTo(HaveOccurred())
	h.Expect(h.seed.Patch(h.ctx, health, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"pauseRequests":null}}`)))).To(Succeed())
	h.Eventually(h.repair).WithArguments(openRepair).Should(steps(v1alpha1.StepRunning))
	h.Eventually(h.DeletedMachines).Should(ConsistOf(HaveField("Node", sickNode)))
	h.Expect(h.Nodes.Restarts(sickNode, "kubelet.service")).To(BeZero(), "the first step was taken again")
}
