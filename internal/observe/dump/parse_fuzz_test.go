package dump_test

import (
	"strings"
	"testing"
	"time"

	extensionsv1alpha1 "github.com/gardener/gardener/pkg/apis/extensions/v1alpha1"
	corev1 "k8s.io/api/core/v1"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

// FuzzParse holds the reader to this: an error names the file, and whatever it accepts can be read without a panic.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Node\n  metadata: {name: a, resourceVersion: '2', labels: {a: b}}\n" +
			"  status: {capacity: {cpu: 2}, conditions: [{type: Ready, status: 'True', lastTransitionTime: '2026-01-01T00:00:00Z'}]}\n",
		`{"apiVersion":"coordination.k8s.io/v1","kind":"LeaseList","items":[{"metadata":{"name":"a","namespace":"kube-node-lease"},` +
			`"spec":{"renewTime":"2026-01-01T00:00:00.000000Z"}}]}` + "\n" + `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"s"}}`,
		"---\napiVersion: extensions.gardener.cloud/v1alpha1\nkind: Cluster\nmetadata: &m {name: c}\nspec: {shoot: {metadata: *m}}\n---\n[]\n",
		"", "{", "\xff\xfe{\x00}\x00",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		store, err := dump.Parse("saved.yaml", data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "saved.yaml: ") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		store.Healthz(t.Context())
		dump.TakenAt(t.Context(), store, store, time.Unix(2e9, 0))
		// An object may be saved in a version that is not read, which is an error and no panic.
		_ = store.List(t.Context(), &corev1.NodeList{})
		_ = store.List(t.Context(), &extensionsv1alpha1.ClusterList{})
	})
}
