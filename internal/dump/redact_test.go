package dump

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/source"
)

func TestNoSecretIsSaved(t *testing.T) {
	const shoot = `{metadata: {name: web, annotations: {a: hunter2}}, spec: {provider: {infrastructureConfig: {a: hunter2}, workers: [{name: a, caBundle: hunter2, providerConfig: {a: hunter2}}]},
  extensions: [{type: dns, providerConfig: {a: hunter2}}, {type: shoot-care, providerConfig: {remediation: {pauseRequests: [kept]}}}]}}`
	type reading int
	const (
		typed reading = iota
		metadata
		template
		checked
	)
	for _, test := range []struct {
		as                       reading
		apiVersion, kind, fields string
	}{
		{typed, "extensions.gardener.cloud/v1alpha1", "Cluster", "spec: {cloudProfile: {a: hunter2}, seed: {spec: {provider: {providerConfig: {a: hunter2}}}}, shoot: " + shoot + "}"},
		{typed, "extensions.gardener.cloud/v1alpha1", "Infrastructure", "spec: {type: kept, providerConfig: {a: hunter2}}, status: {state: {a: hunter2}}"},
		{typed, "apps/v1", "Deployment", "spec: {template: {spec: {containers: [{name: a, env: [{name: a, value: hunter2}]}]}}}, status: {conditions: [{type: kept}]}"},
		{metadata, "v1", "Secret", "data: {a: hunter2}"},
		{template, "fence.medik8s.io/v1", "FenceTemplate", "spec: {template: {spec: {parameters: [hunter2]}}}, status: {a: kept}"},
		{checked, "v1", "ConfigMap", "data: {a: hunter2}, binaryData: {a: hunter2}, immutable: kept"},
		{checked, "batch/v1", "CronJob", "spec: {a: {b: [{env: [{name: kept, value: hunter2}], command: [hunter2], args: [hunter2]}]}}"},
		{checked, "example.com/v1", "Database", "spec: {adminPassword: hunter2, url: 'pg://me:hunter2@db', values: {a: hunter2}, secretName: kept}"},
		{checked, "example.com/v1", "Lists", "spec: {urls: [['pg://me:hunter2@db']], tokens: [hunter2], flags: [--db-password=hunter2], hosts: [kept]}"},
		{checked, "example.com/v1", "Nested", "spec: {password: {value: hunter2}, dsn: 'host=db password=hunter2', passwordSecretRef: {name: kept}}"},
		{checked, "example.com/v1", "Pairs", "spec: {extraEnv: [{name: kept, value: hunter2}], headers: [{name: Authorization, value: hunter2}]}"},
		{checked, "argoproj.io/v1alpha1", "Application", "spec: {source: {chart: kept, helm: {valuesObject: {a: hunter2}, parameters: [{name: a, value: hunter2}]}}}"},
		{checked, "extensions.gardener.cloud/v1alpha1", "Infrastructure", "spec: {type: kept, providerConfig: {a: hunter2}}, status: {state: {a: hunter2}}"},
	} {
		t.Run(test.kind, func(t *testing.T) {
			g, kind := NewWithT(t), schema.FromAPIVersionAndKind(test.apiVersion, test.kind)
			store, err := Parse("cluster", []byte("{apiVersion: "+test.apiVersion+", kind: "+test.kind+", "+test.fields+
				", metadata: {name: a, annotations: {checksum/data-script: kept, kubectl.kubernetes.io/last-applied-configuration: hunter2}}}"))
			g.Expect(err).NotTo(HaveOccurred())
			var (
				into  client.Object = &unstructured.Unstructured{}
				kinds []schema.GroupVersionKind
			)
			switch test.as {
			case typed:
				object, err := source.Scheme.New(kind)
				g.Expect(err).NotTo(HaveOccurred())
				into = object.(client.Object)
			case metadata:
				into = &metav1.PartialObjectMetadata{}
			case checked:
				kinds = append(kinds, kind)
			}
			into.GetObjectKind().SetGroupVersionKind(kind)
			recorder := NewRecorder(store, time.Now())
			g.Expect(recorder.Get(t.Context(), client.ObjectKey{Name: "a"}, into)).To(Succeed())
			saved, err := recorder.Encode(kinds)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(string(saved)).To(And(ContainSubstring("kept"), Not(ContainSubstring("hunter2"))))
		})
	}
}
