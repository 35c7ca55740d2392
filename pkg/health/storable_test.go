package health_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

var (
	hostileTimes = []time.Time{
		{}, time.Time{}.Add(time.Second), time.Unix(-1, 0), time.Unix(math.MinInt64/2, 0), time.Unix(math.MaxInt64/2, 0), fixture.Now.Add(-time.Hour + time.Millisecond),
		time.Date(0, 1, 1, 0, 0, 0, 0, time.FixedZone("", 5*3600)), time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		time.Date(9999, 12, 31, 23, 59, 59, 0, time.FixedZone("", -5*3600)),
	}
	hostileTexts = []string{"", "\xff\xfe", "\x00\x1b[2J\n", "{{%s}}", strings.Repeat("<", 250), strings.Repeat("é&", 10_000)}
)

const widgetCheck = "checks: [{name: widgets, resources: {apiVersion: example.com/v1, kind: Widget}}]"

// expectStorable validates the status as the API server does, with the schema of the CRD that we ship.
func expectStorable(t *testing.T) func(status v1alpha1.ShootHealthStatus, about string) {
	g, crd, schema := NewWithT(t), &apiextensionsv1.CustomResourceDefinition{}, &spec.Schema{}
	manifest, err := os.ReadFile("../apis/care/v1alpha1/crds/care.extensions.gardener.cloud_shoothealths.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(yaml.Unmarshal(manifest, crd)).To(Succeed())
	ofStatus, err := json.Marshal(crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties["status"])
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Unmarshal(ofStatus, schema)).To(Succeed())

	return func(status v1alpha1.ShootHealthStatus, about string) {
		var (
			encoded = []byte(asJSON(t, status))
			fields  map[string]any
			stored  v1alpha1.ShootHealthStatus
		)
		g.Expect(len(encoded)).To(BeNumerically("<", 1536<<10-256<<10), "%s: etcd's limit, less that of the annotations", about)
		g.Expect(utiljson.Unmarshal(encoded, &fields)).To(Succeed())
		g.Expect(validate.AgainstSchema(schema, fields, strfmt.Default)).To(Succeed(), about)
		g.Expect(json.Unmarshal(encoded, &stored)).To(Succeed(), about)
		g.Expect(apiequality.Semantic.DeepEqual(stored, status)).To(BeTrue(), "%s: what comes back must not look like a change", about)
	}
}

// garble replaces some of the times and texts in the value with hostile ones. Names, and what selects a code path, mostly stay.
func garble(r *rand.Rand, value reflect.Value, field string) {
	if value.CanAddr() {
		switch at := value.Addr().Interface().(type) {
		case *time.Time:
			if r.IntN(3) == 0 {
				*at = fixture.Pick(r, hostileTimes...)
			}
			return
		case *map[string]string:
			for _, key := range slices.Sorted(maps.Keys(*at)) {
				if r.IntN(20) == 0 {
					(*at)[key] = fixture.Pick(r, hostileTexts...)
				}
			}
			return
		}
	}
	switch value.Kind() {
	case reflect.Pointer:
		garble(r, value.Elem(), field)
	case reflect.Slice:
		for i := range value.Len() {
			garble(r, value.Index(i), field)
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if declared := value.Type().Field(i); declared.IsExported() && !declared.Type.AssignableTo(reflect.TypeFor[metav1.TypeMeta]()) {
				garble(r, value.Field(i), declared.Name)
			}
		}
	case reflect.String:
		if slices.Contains([]string{"Message", "Reason", "Description", "KubeletVersion", "Codes"}, field) && r.IntN(4) == 0 || r.IntN(300) == 0 && field != "Name" {
			value.SetString(fixture.Pick(r, hostileTexts...))
		}
	}
}

func widget(name string, since time.Time, message string) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": name, "namespace": name},
		"status": map[string]any{"conditions": []any{
			map[string]any{"type": "Ready", "status": "Unknown", "message": message, "lastTransitionTime": since.Format(time.RFC3339)},
		}},
	}}
}

func TestNothingThatAnyoneWritesKeepsAStatusFromBeingStored(t *testing.T) {
	expect := expectStorable(t)
	for seed := range uint64(250) {
		r, shoot := rand.New(rand.NewPCG(seed, 3)), fixture.RandomShoot(seed)
		anyTime := func() time.Time { return fixture.Pick(r, hostileTimes...) }
		if r.IntN(3) == 0 {
			shoot.WithFailingSystemComponent("coredns", fixture.Crashing("Error", 1), fixture.PodEvent("BackOff", time.Minute, "Back-off"))
		}
		withEvidence(t, shoot.WithCareConfig(widgetCheck))
		for _, object := range slices.Concat(shoot.Garden, shoot.Seed, shoot.Inside) {
			if _, stored := object.(*v1alpha1.ShootHealth); !stored {
				garble(r, reflect.ValueOf(object), "")
			}
		}
		shoot.InShoot(widget("w", anyTime(), fixture.Pick(r, hostileTexts...)))
		if r.IntN(2) == 0 {
			fixture.Find[*gardencorev1beta1.Shoot](shoot, "web").Annotations = map[string]string{v1alpha1.AnnotationPauseRemediation: fmt.Sprintf(
				"%s [by %s, since %s] [until %s]", fixture.Pick(r, hostileTexts...), fixture.Pick(r, hostileTexts...), anyTime().Format(time.RFC3339), anyTime().Format(time.RFC3339))}
		}
		first := judge(t, shoot).Status
		expect(first, fmt.Sprint("shoot ", seed))
		expect(later(t, shoot, first, fixture.Now.Add(time.Hour)).Status, fmt.Sprint("shoot ", seed, ", an hour later"))
	}
}

func TestTheLargestStatusFitsInEtcd(t *testing.T) {
	shoot, escaped := fixture.HealthyShootOf(100).WithCareConfig(widgetCheck), strings.Repeat("<", 1000)
	for _, object := range shoot.Inside {
		if node, is := object.(*corev1.Node); is {
			shoot.WithNodeCondition(node.Name, corev1.NodeReady, corev1.ConditionFalse, escaped, time.Hour)
		}
	}
	for i := range 300 {
		shoot.InShoot(widget(fmt.Sprint(i, escaped), fixture.Now.Add(-2*time.Hour), escaped))
	}
	expectStorable(t)(judge(t, shoot).Status, "beside 300 nodes")
	shoot.Inside = slices.DeleteFunc(shoot.Inside, func(object client.Object) bool { _, is := object.(*unstructured.Unstructured); return !is })
	expectStorable(t)(judge(t, shoot).Status, "by themselves")
}
