package dump

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

func TestManifestsInJSONHoldTheSameObjectsAsADump(t *testing.T) {
	const count = 3000
	var items []string
	for i := range count {
		items = append(items, fmt.Sprintf(`{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"a%d"},"data":{"items":"]}, %s"}}`, i, strings.Repeat("x", 200)))
	}
	parse := func(text string) (*Store, error) { return ParseManifests("a", []byte(text), nil) }
	list := "{\"apiVersion\": \"v1\", \"items\": [\n" + strings.Join(items, " ,\n") + "\n], \"kind\": \"List\", \"metadata\": {}}\n"
	for name, text := range map[string]string{
		"as kubectl prints it": list,
		"with CRLF":            strings.ReplaceAll(list, "\n", "\r\n"),
		"on one line":          `{"kind":"List","items":[` + strings.Join(items, ",") + `]}`,
		"a stream":             strings.Join(items, "\n"),
		"with empty lists":     `{"kind":"List","items":[]}` + list + `{"kind":"List","items":null}` + list,
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			atOnce, err := Parse("a", []byte(text))
			g.Expect(err).NotTo(HaveOccurred())
			store, err := parse(text)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(len(store.objects[schema.GroupKind{Kind: "ConfigMap"}])).To(Equal(count))
			g.Expect(reflect.DeepEqual(store.objects, atOnce.objects)).To(BeTrue())
		})
	}
	for _, c := range [][2]string{
		{list[:len(list)/2], "cut off"},
		{list[:strings.LastIndex(list, "\n]")], "cut off"},
		{list[:len(list)-2], "cut off"},
		{list + "]", "line 3003"},
		{list + "1", "not a Kubernetes object"},
		{strings.Replace(list, `"a2000"`, `"a2000"]`, 1), "line 2002"},
		{strings.Replace(list, `"metadata": {}`, `"metadata": {"continue": "a"}`, 1), "one page"},
		{strings.Replace(list, `"metadata": {}`, `"items": []`, 1), "duplicate field"},
		{`{"kind":"List","items":{}}`, "no array"},
	} {
		_, err := parse(c[0])
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(c[1])))
	}
}

func TestATagIsRefusedInAnyPieceOfAManifest(t *testing.T) {
	store := newStore()
	store.decode = document.DecodeWithoutTags
	const item = "- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: %s}}\n"
	list := "apiVersion: v1\nitems:\n" + strings.Repeat(fmt.Sprintf(item, "'! b'"), 5000) + fmt.Sprintf(item, "! b") + "kind: List\n"
	NewWithT(t).Expect(store.addInPieces(file{path: "a"}, []byte(list))).Error().To(MatchError(ContainSubstring("must be quoted")))
}
