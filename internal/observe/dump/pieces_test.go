package dump

import (
	"bytes"
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
)

func TestYAMLInPiecesHoldsTheSameObjects(t *testing.T) {
	const count = 3000
	items := func(format string) string {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, format, i, strings.Repeat("x", 200))
		}
		return text.String()
	}
	const item = "- apiVersion: v1\n  kind: ConfigMap\n  metadata: {name: a%d}\n  data:\n    a: |\n      - %s\n\n      ---\n"
	list := "apiVersion: v1\nitems:\n" + items(item) + "kind: List\nmetadata: {resourceVersion: ''}\n"
	for name, text := range map[string]string{
		"as kubectl prints it": list,
		"with CRLF":            strings.ReplaceAll(list, "\n", "\r\n"),
		"indented and typed":   "---\nkind: ConfigMapList\napiVersion: v1\nitems:\n" + items("  - metadata: {name: a%d}\n# a comment\n    finalizers:\n    - %s\n"),
		"a stream":             items("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a%d}\ndata: {a: %s}\n"),
		"two lists":            list + "---\n" + list,
	} {
		t.Run(name, func(t *testing.T) {
			g, inPieces := NewWithT(t), newStore()
			atOnce, err := Parse("a", []byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(inPieces.addInPieces(file{path: "a"}, []byte(text))).To(BeFalse())
			g.Expect(len(inPieces.objects[schema.GroupKind{Kind: "ConfigMap"}])).To(Equal(count))
			g.Expect(reflect.DeepEqual(inPieces.objects, atOnce.objects)).To(BeTrue())
			for _, piece := range pieces([]byte(text)) {
				g.Expect(len(piece)).To(BeNumerically("<", pieceBytes+1000))
			}
		})
	}
	for message, text := range map[string]string{
		"cut off":     list[:strings.LastIndex(list, "kind: List")],
		"already set": list + list,
		"one page":    strings.Replace(list, "resourceVersion: ''", "continue: a", 1),
	} {
		NewWithT(t).Expect(newStore().addInPieces(file{path: "a"}, []byte(text))).Error().To(MatchError(ContainSubstring(message)))
	}
}

// BenchmarkYAMLList compares pieces with apimachinery's reader. The peak is the process's, so run each way by itself.
func BenchmarkYAMLList(b *testing.B) {
	var list bytes.Buffer
	list.WriteString("apiVersion: v1\nitems:\n")
	for i := range 2500 {
		fmt.Fprintf(&list, "- apiVersion: example.com/v1\n  kind: Thing\n  metadata:\n    name: a%d\n  spec:\n", i)
		list.WriteString(strings.Repeat("  - name: a name of the usual length\n    value: another text of that length\n", 170))
	}
	list.WriteString("kind: List\n")
	for way, parse := range map[string]func() error{
		"pieces": func() error {
			_, err := newStore().addInPieces(file{path: "a"}, list.Bytes())
			return err
		},
		"library": func() error {
			var value any
			err := utilyaml.NewYAMLToJSONDecoder(bytes.NewReader(list.Bytes())).Decode(&value)
			return cmp.Or(err, newStore().add(value, metav1.TypeMeta{}, "a"))
		},
	} {
		b.Run(way, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				NewWithT(b).Expect(parse()).To(Succeed())
			}
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			b.ReportMetric(float64(memory.Sys>>20), "peak-MiB")
		})
	}
}
