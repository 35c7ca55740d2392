package dump

import (
	"context"
	"io"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/seed"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health"
)

func saveThrough(t *testing.T, store client.Reader, into client.Object, keep Keep) string {
	g, recorder := NewWithT(t), NewRecorder(store, time.Now())
	g.Expect(recorder.Get(Keeping(t.Context(), keep), client.ObjectKey{Name: "a"}, into)).To(Succeed())
	saved, err := recorder.Encode()
	g.Expect(err).NotTo(HaveOccurred())
	return string(saved)
}

func TestNoSecretIsSaved(t *testing.T) {
	const shoot = `metadata: {name: a, annotations: {a: hunter2}}, spec: {dns: {domain: hunter2}, provider: {infrastructureConfig: {a: hunter2},
  workers: [{name: a, caBundle: hunter2, annotations: {a: hunter2}, providerConfig: {a: hunter2}, machine: {image: {providerConfig: {a: hunter2}}}}]},
  extensions: [{type: dns, providerConfig: {a: hunter2}}, {type: shoot-care, providerConfig: {remediation: {pauseRequests: [kept]}}}]}`
	const annotated = "metadata: {name: a, annotations: {a: hunter2, url: 'https://me:hunter2@db', kubectl.kubernetes.io/last-applied-configuration: hunter2}}, "
	for _, test := range []struct {
		into                     client.Object
		apiVersion, kind, fields string
	}{
		{nil, "extensions.gardener.cloud/v1alpha1", "Cluster", annotated + "spec: {cloudProfile: {a: hunter2}, seed: {metadata: {annotations: {a: hunter2}}, spec: {provider: {providerConfig: {a: hunter2}}}}, shoot: {" + shoot + "}}"},
		{nil, "core.gardener.cloud/v1beta1", "Shoot", shoot},
		{nil, "extensions.gardener.cloud/v1alpha1", "Infrastructure", annotated + "spec: {type: kept, providerConfig: {a: hunter2}}, status: {state: {a: hunter2}}"},
		{nil, "extensions.gardener.cloud/v1alpha1", "Extension", annotated + "spec: {type: shoot-care, providerConfig: {a: kept}}"},
		{nil, "apps/v1", "Deployment", annotated + "spec: {template: {spec: {containers: [{name: a, env: [{name: a, value: hunter2}]}]}}}, status: {conditions: [{type: kept}]}"},
		{nil, "v1", "Node", annotated + "status: {conditions: [{type: kept}], images: [{names: [hunter2]}]}"},
		{&metav1.PartialObjectMetadata{}, "v1", "Secret", "metadata: {name: a, annotations: {checksum/data-script: kept, a: hunter2}}, data: {a: hunter2}"},
		{&unstructured.Unstructured{}, "fence.medik8s.io/v1", "Fence", annotated + "a: hunter2, spec: {template: {spec: {a: hunter2}}}, status: {a: hunter2, conditions: [{type: kept, a: hunter2}]}"},
	} {
		t.Run(test.kind, func(t *testing.T) {
			g, kind := NewWithT(t), schema.FromAPIVersionAndKind(test.apiVersion, test.kind)
			store, err := Parse("cluster", []byte("{apiVersion: "+test.apiVersion+", kind: "+test.kind+", "+test.fields+"}"))
			g.Expect(err).NotTo(HaveOccurred())
			if test.into == nil {
				object, err := observe.Scheme.New(kind)
				g.Expect(err).NotTo(HaveOccurred())
				test.into = object.(client.Object)
			}
			test.into.GetObjectKind().SetGroupVersionKind(kind)
			g.Expect(saveThrough(t, store, test.into, KeepTrimmed)).To(And(ContainSubstring("kept"), Not(ContainSubstring("hunter2"))))
			g.Expect(saveThrough(t, store, test.into, KeepNothing)).NotTo(ContainSubstring("kept"))
			g.Expect(saveThrough(t, store, test.into, KeepWhole)).To(ContainSubstring("hunter2"))
		})
	}
}

func TestNoKindKeepsAnAnnotationThatWeDoNotRead(t *testing.T) {
	for _, kind := range slices.Concat(seed.Kinds, seed.GardenKinds) {
		object := kind.Object.DeepCopyObject().(client.Object)
		object.SetName("a")
		object.SetAnnotations(map[string]string{"example.com/login": "hunter2"})
		NewWithT(t).Expect(saveThrough(t, fixture.Cluster{object}, object, KeepTrimmed)).NotTo(ContainSubstring("hunter2"))
	}
}

func TestTrimmingNeverChangesAVerdict(t *testing.T) {
	g := NewWithT(t)
	for random := range uint64(300) {
		shoot := fixture.RandomShoot(random)
		judge := func(between func(fixture.Cluster) fixture.Cluster) v1alpha1.ShootHealthStatus {
			s, settings := shoot.ReadThrough(t, between)
			return health.Evaluate(s, settings, testingclock.NewFakeClock(fixture.Now)).Status
		}
		g.Expect(judge(func(whole fixture.Cluster) (saved fixture.Cluster) {
			for _, object := range whole {
				saved = append(saved, trimmed(object))
			}
			return saved
		})).To(BeComparableTo(judge(func(whole fixture.Cluster) fixture.Cluster { return whole })), "shoot %d", random)
	}
}

type forbidding struct{ client.Reader }

func (forbidding) Get(context.Context, client.ObjectKey, client.Object, ...client.GetOption) error {
	return apierrors.NewForbidden(schema.GroupResource{Resource: "leases"}, "a", io.EOF)
}

func TestARefusalIsStillOneInTheDump(t *testing.T) {
	g, recorder := NewWithT(t), NewRecorder(forbidding{}, time.Now())
	live := recorder.Get(t.Context(), client.ObjectKey{Name: "a"}, &coordinationv1.Lease{})
	saved, err := recorder.Encode()
	g.Expect(err).NotTo(HaveOccurred())
	store, err := Parse("shoot", saved)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(store.Get(t.Context(), client.ObjectKey{Name: "a"}, &coordinationv1.Lease{})).To(And(MatchError(apierrors.IsForbidden, "forbidden"), MatchError(live.Error())))
}
