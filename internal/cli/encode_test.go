package cli

import (
	"encoding/json"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/samber/lo"
	"pgregory.net/rapid"
	"sigs.k8s.io/yaml"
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
