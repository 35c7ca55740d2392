package document_test

import (
	"encoding/json"
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"go.yaml.in/yaml/v3"
	kubectlyaml "sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

func TestAKeyMayOverrideAMergedOne(t *testing.T) {
	for input, want := range map[string]string{
		"[&a {name: a, size: 1}, {<<: *a, name: b}]": `[[{"name": "a", "size": 1}, {"name": "b", "size": 1}]]`,
		"{own: 0, <<: [{a: 1}, {a: 2, b: 2}], b: 3}": `[{"own": 0, "a": 1, "b": 3}]`,
		"a: 1\n---\n{<<: {a: 1}, a: 2}":              `[{"a": 1}, {"a": 2}]`,
	} {
		t.Run(input, func(t *testing.T) {
			g := NewWithT(t)
			values, err := document.Decode([]byte(input), 100)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(json.Marshal(values)).To(MatchJSON(want))
		})
	}
}

func TestAnErrorNamesItsLineInTheFile(t *testing.T) {
	for input, want := range map[string]string{
		"# a\n# b\n---\na: 1\na: 2":                `line 5: key "a" already set`,
		"# a\n# b\n---\na: 1\nb: c: d":             "line 5: mapping values",
		"```yaml\na: 1\n```":                       "line 1 is a Markdown fence",
		"a: 1\nb:\u00a02\nc: 3":                    "line 2 has a no-break space",
		"a:\n\tb: 1":                               "line 2 is indented with a tab",
		"{a: 1,\n a: 2}":                           `line 2: key "a" already set`,
		"a: {<<: {x: 1}, x: 2}\nb: {x: 1, x: 2}":   `line 2: key "x" already set`,
		"a: &a {<<: {x: 1}}\nb:\n  x: 2\n  <<: *a": `line 3: key "x" would be replaced by the "<<" in line 4`,
	} {
		t.Run(input, func(t *testing.T) {
			NewWithT(t).Expect(document.Decode([]byte(input), 100)).Error().To(MatchError(ContainSubstring(want)))
		})
	}
}

func TestOnlyATagThatSwallowsTextIsRefused(t *testing.T) {
	for input, refused := range map[string]bool{
		"a: !has(self.x)":            true,
		"a: ! has(self.x)":           true,
		"a: !!has(self.x)":           true,
		"a: &e ! has(self.x)":        true,
		"\uFEFFa: 1\r\nü: [ü, ! b]":  true,
		"a: 1\n---\nb:\n  !self.x\n": true,
		"a: '!has(self.x)'":          false,
		"a: >\n  !has(self.x)\nb:":   false,
		"a: b &&\n  !c # !d":         false,
		"a: !!str 1":                 false,
		`{"a": ! b}`:                 true,
		`{"a": "!b \/"}`:             false,
	} {
		t.Run(input, func(t *testing.T) {
			_, err := document.DecodeWithoutTags([]byte(input), 100)
			NewWithT(t).Expect(err != nil).To(Equal(refused), "%v", err)
		})
	}
}

func TestAValueMeansWhatItDoesToKubectl(t *testing.T) {
	for _, value := range []string{
		"yes", "No", "on", "OFF", "y", "'yes'", "!!str no", "yEs", "True", "~", "", "Null", "010", "0o10", "0x10", "08", "1_000", "+1", "1e3", "1.10",
		"1:30", "2026-03-02", "2026-03-02T12:00:00Z", "!!binary aGk=", "|\n  no\n", "{on: 1, 2: b}", "'<<'", "[]", "{}",
	} {
		t.Run(value, func(t *testing.T) {
			g, input := NewWithT(t), []byte("a: "+value)
			want, err := kubectlyaml.YAMLToJSON(input)
			g.Expect(err).NotTo(HaveOccurred())
			values, err := document.Decode(input, 100)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(json.Marshal(values[0])).To(MatchJSON(want))
		})
	}
}

func TestAliasesCannotFillTheMemory(t *testing.T) {
	g, doubling := NewWithT(t), "a0: &a0 []\n"
	for i := range 60 {
		doubling += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	g.Expect(document.Decode([]byte(doubling), 1<<30)).Error().To(MatchError(document.ErrAliases))
	g.Expect(document.Decode([]byte("[&a ten-bytes, *a, *a, *a]"), 30)).Error().To(MatchError(document.ErrAliases))
	g.Expect(document.Decode([]byte("&a [*a]"), 100)).Error().To(MatchError(ContainSubstring("contains itself")))
}

func BenchmarkLargeMap(b *testing.B) {
	var data []byte
	for i := range 20_000 {
		data = fmt.Appendf(data, "key%d: value\n", i)
	}
	for way, decode := range map[string]func() error{
		"ours": func() error {
			_, err := document.Decode(data, len(data))
			return err
		},
		"parser":  func() error { return yaml.Unmarshal(data, new(any)) },
		"kubectl": func() error { return kubectlyaml.UnmarshalStrict(data, new(any)) },
	} {
		b.Run(way, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				NewWithT(b).Expect(decode()).To(Succeed())
			}
		})
	}
}
