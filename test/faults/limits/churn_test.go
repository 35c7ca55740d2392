package limits_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	resourcesv1alpha1 "github.com/gardener/gardener/pkg/apis/resources/v1alpha1"
	gardenerutils "github.com/gardener/gardener/pkg/utils/gardener"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const guests = 200

// footprint is what the operator holds.
type footprint struct {
	Goroutines, Files, Series int
	HeapMiB                   float64
}

func (s *stage) footprint() footprint {
	families := s.metrics()
	gauge := func(name string) float64 { return families[name].Metric[0].GetGauge().GetValue() }
	f := footprint{Goroutines: int(gauge("go_goroutines")), Files: int(gauge("process_open_fds")), HeapMiB: gauge("go_memstats_heap_alloc_bytes") / (1 << 20)}
	for name, family := range families {
		// client-go counts requests by status code, and so has a few more series once it has seen more codes.
		if name != "rest_client_requests_total" {
			f.Series += len(family.Metric)
		}
	}
	return f
}

func (s *stage) churn() {
	var (
		in     = &mockShoot{nodes: 100}
		server = s.serve(in)
		seed   = s.land.Seed.Client
		model  = &extensionsv1alpha1.Cluster{}
	)
	s.Expect(seed.Get(s.ctx, client.ObjectKey{Name: s.bystander.Namespace}, model)).To(Succeed())
	forAll := func(do func(namespace string) error) {
		var group errgroup.Group
		group.SetLimit(20)
		for i := range guests {
			group.Go(func() error { return do(fmt.Sprint("shoot--demo--guest", i)) })
		}
		s.Expect(group.Wait()).To(Succeed())
	}

	before := s.footprint()
	forAll(func(namespace string) error { return s.admit(namespace, model, server) })
	s.Eventually(func() int { return len(s.metrics()["shootcare_remediation_phase"].GetMetric()) }, 5*time.Minute, time.Second).Should(Equal(guests + 1))
	s.Eventually(in.connections.Load).Should(BeNumerically(">=", guests))
	during := s.footprint()

	forAll(func(namespace string) error {
		return errors.Join(seed.Delete(s.ctx, extensionIn(namespace)), s.poll(func(ctx context.Context) (bool, error) {
			err := seed.Get(ctx, client.ObjectKeyFromObject(extensionIn(namespace)), &extensionsv1alpha1.Extension{})
			return err != nil, client.IgnoreNotFound(err)
		}), seed.Delete(s.ctx, &extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: namespace}}))
	})
	s.Eventually(in.connections.Load).Should(BeZero())
	// Each margin is well under one for each guest. The heap's is for maps and queues, which do not shrink.
	s.Eventually(s.footprint, 5*time.Minute, time.Second).Should(And(
		HaveField("Goroutines", BeNumerically("<=", before.Goroutines+20)),
		HaveField("Files", BeNumerically("<=", before.Files+20)),
		HaveField("Series", BeNumerically("<=", before.Series+20)),
		HaveField("HeapMiB", BeNumerically("<=", before.HeapMiB+(during.HeapMiB-before.HeapMiB)/5)),
	), "before, it was %+v", before)
	s.t.Logf("Before %+v, with %d more shoots %+v, after %+v", before, guests, during, s.footprint())
}

// admit makes as little of a shoot as the operator needs to follow it, and stands in for gardener-resource-manager.
func (s *stage) admit(namespace string, model *extensionsv1alpha1.Cluster, server endpoint) error {
	seed := s.land.Seed.Client
	cluster := &extensionsv1alpha1.Cluster{ObjectMeta: metav1.ObjectMeta{Name: namespace, Annotations: model.Annotations}, Spec: *model.Spec.DeepCopy()}
	cluster.Spec.Shoot.Raw = bytes.ReplaceAll(cluster.Spec.Shoot.Raw, []byte(s.bystander.Name), []byte(strings.TrimPrefix(namespace, "shoot--demo--")))
	token := gardenerutils.NewShootAccessSecret(v1alpha1.ExtensionType, namespace).Secret
	token.Data = map[string][]byte{resourcesv1alpha1.DataKeyToken: []byte("made up")}
	if err := errors.Join(
		s.land.Seed.EnsureNamespace(s.ctx, namespace), seed.Create(s.ctx, cluster), seed.Create(s.ctx, token),
		s.land.ServeShootAt(s.ctx, namespace, server.address, server.ca), seed.Create(s.ctx, extensionIn(namespace)),
	); err != nil {
		return err
	}
	rights := &resourcesv1alpha1.ManagedResource{}
	if err := s.poll(func(ctx context.Context) (bool, error) {
		err := seed.Get(ctx, client.ObjectKey{Namespace: namespace, Name: snapshot.AccessResourceName}, rights)
		return err == nil, client.IgnoreNotFound(err)
	}); err != nil {
		return err
	}
	patch := client.MergeFrom(rights.DeepCopy())
	rights.Status = resourcesv1alpha1.ManagedResourceStatus{ObservedGeneration: rights.Generation, Conditions: []gardencorev1beta1.Condition{
		{Type: resourcesv1alpha1.ResourcesApplied, Status: gardencorev1beta1.ConditionTrue, LastTransitionTime: started, LastUpdateTime: started},
	}}
	return seed.Status().Patch(s.ctx, rights, patch)
}

func (s *stage) poll(done wait.ConditionWithContextFunc) error {
	return wait.PollUntilContextTimeout(s.ctx, 300*time.Millisecond, 5*time.Minute, false, done)
}

func extensionIn(namespace string) *extensionsv1alpha1.Extension {
	extension := &extensionsv1alpha1.Extension{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: v1alpha1.ExtensionType}}
	extension.Spec.Type = v1alpha1.ExtensionType
	return extension
}
