package cli

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/history"
)

func TestJSONAndYAMLSayTheSameAndObeyNoControl(t *testing.T) {
	type item struct {
		Text  string   `json:"text"`
		Texts []string `json:"texts"`
	}
	type answer struct {
		From  string `json:"from"`
		Items []item `json:"items"`
		Last  *item  `json:"last"`
	}
	texts := rapid.Map(rapid.SliceOf(rapid.SampledFrom([]string{"a", " ", "\n", ": ", "- ", "é", "\x1b", "\u009b", "\u202e", "😀"})),
		func(parts []string) string { return strings.Join(parts, "") })
	items := rapid.Custom(func(t *rapid.T) item { return item{texts.Draw(t, "text"), rapid.SliceOf(texts).Draw(t, "texts")} })
	rapid.Check(t, func(t *rapid.T) {
		g, want := NewWithT(t), answer{texts.Draw(t, "from"), rapid.SliceOf(items).Draw(t, "items"), rapid.Ptr(items, true).Draw(t, "last")}
		for _, format := range []output{formatJSON, formatYAML} {
			var printed strings.Builder
			g.Expect(format.encode(&printed, want)).To(Succeed())
			g.Expect(strings.ContainsAny(printed.String(), "\x1b\u009b\u202e")).To(BeFalse())
			g.Expect(yaml.YAMLToJSON([]byte(printed.String()))).To(MatchJSON(lo.Must(json.Marshal(want))), printed.String())
		}
	})
}

func TestALongListIsPrintedAsIfItWereEncodedWhole(t *testing.T) {
	g, printed := NewWithT(t), &strings.Builder{}
	timeline := query.Timeline{Entries: []history.Entry{}, Changes: lo.Times(2*itemsAtOnce+7, func(i int) history.ShootChange {
		return history.ShootChange{Namespace: strconv.Itoa(i)}
	})}
	g.Expect(output(formatJSON).encode(printed, timeline)).To(Succeed())
	g.Expect(printed.String()).To(Equal(string(lo.Must(json.MarshalIndent(timeline, "", "  "))) + "\n"))
	printed.Reset()
	g.Expect(output(formatYAML).encode(printed, &timeline)).To(Succeed())
	g.Expect(printed.String()).To(Equal(string(lo.Must(yaml.Marshal(timeline)))))
}
