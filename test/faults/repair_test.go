package faults_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/cluster"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/medik8s"
)

const (
	rebootStep = "{template: {apiVersion: example.com/v1, kind: RebootTemplate, namespace: default, name: reboot}, timeout: 1h}"
	widgets    = "{apiVersion: example.com/v1, kind: Widget}"
)

// repairFaults need a shoot with an API server of its own.
func repairFaults() []fault {
	return []fault{
		{"Leases are decades behind", leasesBehind},
		{"Leases are centuries ahead", leasesAhead},
		{"shoot loses a CRD", crdDeleted},
		{"NodeRemediation is deleted", inRepair(true, func(t *trial, repair *v1alpha1.NodeRemediation) error {
			return t.land.Seed.Client.Delete(t.ctx, repair)
		})},
		{"NodeRemediation is edited", inRepair(true, func(t *trial, repair *v1alpha1.NodeRemediation) error {
			return t.land.Seed.Client.Patch(t.ctx, repair, mergePatch(`{"status":{"steps":[{"kind":"replaceMachine","state":"Pending"}]}}`))
		})},
		{"remediator's object is deleted", inRepair(false, func(t *trial, _ *v1alpha1.NodeRemediation) error {
			return t.victim.API.Client.Delete(t.ctx, custom("Reboot", node))
		})},
		{"remediator's object is edited", inRepair(true, func(t *trial, _ *v1alpha1.NodeRemediation) error {
			return t.victim.API.Client.Patch(t.ctx, custom("Reboot", node), mergePatch(`{"spec":7,"status":{"conditions":"Succeeded=False"}}`))
		})},
	}
}

// inRepair meddles while a remediator works on the node. The repair must go on at that step, and not at the next, which
// deletes the Machine.
func inRepair(requested bool, meddle func(*trial, *v1alpha1.NodeRemediation) error) func(*trial) {
	return func(t *trial) {
		t.setBroken(true)
		var repair *v1alpha1.NodeRemediation
		t.Eventually(func() (err error) {
			repair, err = t.rebooting(true)
			return err
		}).Should(Succeed())
		t.Eventually(t.victim.lastRecorded).WithArguments(repairs).Should(BeEquivalentTo("Progressing"))
		t.expectSteady(t.victim, repairs)

		t.Expect(meddle(t, repair)).To(Succeed())
		goesOn := func(context.Context) error {
			_, err := t.rebooting(requested)
			return err
		}
		t.recovers(goesOn)
		t.awaitRepairPass()
		t.awaitVerdicts(t.victim)
		t.Eventually(goesOn).WithContext(t.ctx).Should(Succeed())
		t.expectSteady(t.victim, repairs)

		t.setBroken(false)
		t.Eventually(t.openRepairs).Should(BeEmpty())
		t.Eventually(func() error { return t.victim.API.Client.Get(t.ctx, requestKey, custom("Reboot", node)) }).Should(MatchError(ContainSubstring("not found")))
		// After a repair that is on record, the next would skip this step.
		t.Expect(t.land.Seed.Client.DeleteAllOf(t.ctx, &v1alpha1.NodeRemediation{}, client.InNamespace(t.victim.Namespace))).To(Succeed())
	}
}

var requestKey = client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: node}

func (t *trial) openRepairs() ([]v1alpha1.NodeRemediation, error) {
	list := &v1alpha1.NodeRemediationList{}
	err := t.land.Seed.Client.List(t.ctx, list, client.InNamespace(t.victim.Namespace))
	return slices.DeleteFunc(list.Items, func(r v1alpha1.NodeRemediation) bool { return r.Finished() }), err
}

// rebooting returns the one open repair, if it is at its first step, and the remediator's object is that repair's.
func (t *trial) rebooting(requested bool) (*v1alpha1.NodeRemediation, error) {
	open, err := t.openRepairs()
	if err != nil {
		return nil, err
	}
	if len(open) != 1 || len(open[0].Status.Steps) != 1 || open[0].Status.Steps[0].State != v1alpha1.StepRunning {
		return nil, fmt.Errorf("the open repairs are %+v", open)
	}
	if request := custom("Reboot", node); requested {
		if err := t.victim.API.Client.Get(t.ctx, requestKey, request); err != nil {
			return nil, err
		}
		if owner := request.GetAnnotations()[v1alpha1.AnnotationRemediation]; owner != open[0].Name {
			return nil, fmt.Errorf("the remediator's object belongs to %q, not to %q", owner, open[0].Name)
		}
	}
	return &open[0], nil
}

func mergePatch(patch string) client.Patch {
	return client.RawPatch(types.MergePatchType, []byte(patch))
}

func installKinds(ctx context.Context, shoot *cluster.Cluster) error {
	for _, kind := range []string{"Widget", "Reboot", "RebootTemplate"} {
		if err := shoot.Client.Create(ctx, cluster.Definition(kind, strings.ToLower(kind)+"s")); err != nil {
			return err
		}
	}
	template := custom("RebootTemplate", "reboot")
	template.Object["spec"] = map[string]any{"template": map[string]any{"spec": map[string]any{}}}
	return errors.Join(create(ctx, shoot, template), create(ctx, shoot, custom("Widget", "one")), medik8s.Remediator{Shoot: shoot}.GrantLeases(ctx))
}

// create waits until the kind is served.
func create(ctx context.Context, shoot *cluster.Cluster, object client.Object) error {
	return retry.OnError(wait.Backoff{Duration: time.Second / 5, Steps: 900}, func(error) bool { return ctx.Err() == nil },
		func() error { return shoot.Client.Create(ctx, object) })
}

func custom(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetAPIVersion("example.com/v1")
	object.SetKind(kind)
	object.SetNamespace(metav1.NamespaceDefault)
	object.SetName(name)
	return object
}
