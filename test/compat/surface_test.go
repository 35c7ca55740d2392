// Package compat_test fails when a change would break what users have stored, scripted or alerted on.
package compat_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/operator"
)

const baselineFile = "testdata/surface.txt"

var extend = flag.Bool("extend", false, "add what is new to "+baselineFile+"; nothing is ever taken out")

// A surface is facts that users may rely on, one to a line. A change is compatible if every earlier fact still holds.
type surface = sets.Set[string]

func TestNothingIncompatibleHasChanged(t *testing.T) {
	g := NewWithT(t)
	stored, err := os.ReadFile(baselineFile)
	g.Expect(err).NotTo(HaveOccurred())
	baseline := sets.New(strings.Split(string(stored), "\n")...).Delete("")

	current := ofCommand(operator.NewCommand()).Union(ofCommand(cli.NewCommand())).
		Union(ofMetrics(crmetrics.Registry.(prometheus.Collector))).Union(ofMetrics(&metrics.Shoots{}))
	for _, crd := range crds(g) {
		current = current.Union(ofCRD(crd))
	}
	if *extend {
		baseline = baseline.Union(current)
		g.Expect(os.WriteFile(baselineFile, []byte(strings.Join(sets.List(baseline), "\n")+"\n"), 0o644)).To(Succeed())
	}
	g.Expect(baseline).NotTo(BeEmpty())
	for _, fact := range sets.List(baseline.Difference(current)) {
		t.Errorf("This no longer holds: %s", fact)
	}
}

func TestTheCheckTellsBreakingChangesFromAdditions(t *testing.T) {
	type schema = apiextensionsv1.JSONSchemaProps
	ofStatus := func(change func(status *schema)) func(*WithT) surface {
		return func(g *WithT) surface {
			crd := crds(g)[0]
			fields := crd.Spec.Versions[0].Schema.OpenAPIV3Schema.Properties
			status := fields["status"]
			change(&status)
			fields["status"] = status
			return ofCRD(crd)
		}
	}
	ofFlag := func(name string) func(*WithT) surface {
		return func(*WithT) surface {
			command := &cobra.Command{Use: "tool"}
			command.Flags().String(name, "", "")
			return ofCommand(command)
		}
	}
	ofMetric := func(name string, labels ...string) func(*WithT) surface {
		return func(*WithT) surface {
			return ofMetrics(prometheus.NewCounterVec(prometheus.CounterOpts{Name: "shootcare_" + name}, labels))
		}
	}
	same := ofStatus(func(*schema) {})
	for name, c := range map[string]struct {
		before, after func(*WithT) surface
		compatible    bool
	}{
		"a new field":          {same, ofStatus(func(s *schema) { s.Properties["new"] = schema{Type: "string"} }), true},
		"a new enum value":     {same, ofStatus(func(s *schema) { s.Properties["phase"] = withValue(s.Properties["phase"], `"New"`) }), true},
		"a field is removed":   {same, ofStatus(func(s *schema) { delete(s.Properties, "message") }), false},
		"a field's type":       {same, ofStatus(func(s *schema) { s.Properties["message"] = schema{Type: "integer"} }), false},
		"a new limit":          {same, ofStatus(func(s *schema) { s.Properties["message"] = schema{Type: "string", MaxLength: new(int64(9))} }), false},
		"a new required field": {same, ofStatus(func(s *schema) { s.Required = append(s.Required, "new") }), false},
		"a new enum":           {same, ofStatus(func(s *schema) { s.Properties["message"] = withValue(s.Properties["message"], `"a"`) }), false},
		"an enum value goes":   {same, ofStatus(func(s *schema) { s.Properties["phase"].Enum[0].Raw = []byte(`"New"`) }), false},
		"a flag is renamed":    {ofFlag("a"), ofFlag("b"), false},
		"a metric is renamed":  {ofMetric("a", "x"), ofMetric("b", "x"), false},
		"a label is renamed":   {ofMetric("a", "x"), ofMetric("a", "y"), false},
	} {
		g := NewWithT(t)
		g.Expect(c.after(g).IsSuperset(c.before(g))).To(Equal(c.compatible), name)
	}
}

func withValue(schema apiextensionsv1.JSONSchemaProps, value string) apiextensionsv1.JSONSchemaProps {
	schema.Enum = append(schema.Enum, apiextensionsv1.JSON{Raw: []byte(value)})
	return schema
}

func crds(g *WithT) []*apiextensionsv1.CustomResourceDefinition {
	paths, err := filepath.Glob("../../pkg/apis/care/*/crds/*.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	all := make([]*apiextensionsv1.CustomResourceDefinition, len(paths))
	for i, path := range paths {
		data, err := os.ReadFile(path)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(yaml.Unmarshal(data, &all[i])).To(Succeed())
	}
	return all
}

func ofCRD(crd *apiextensionsv1.CustomResourceDefinition) surface {
	kind := crd.Spec.Names.Kind
	facts := sets.New(fmt.Sprintf("crd %s is %s, %s", kind, crd.Name, crd.Spec.Scope))
	for _, name := range crd.Spec.Names.ShortNames {
		facts.Insert(fmt.Sprintf("crd %s is short %s", kind, name))
	}
	for _, version := range crd.Spec.Versions {
		prefix := fmt.Sprintf("crd %s %s ", kind, version.Name)
		facts.Insert(fmt.Sprintf("%sserved=%t statusSubresource=%t", prefix, version.Served, version.Subresources != nil && version.Subresources.Status != nil))
		addField(facts, prefix+"$", *version.Schema.OpenAPIV3Schema)
	}
	return facts
}

// addField puts all of a field's constraints in one fact, so that a further one breaks it.
func addField(facts surface, path string, schema apiextensionsv1.JSONSchemaProps) {
	for name, field := range schema.Properties {
		addField(facts, path+"."+name, field)
	}
	if schema.Items != nil {
		addField(facts, path+"[]", *schema.Items.Schema)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		addField(facts, path+".*", *values.Schema)
	}
	for _, value := range schema.Enum {
		facts.Insert(fmt.Sprintf("%s may be %s", path, value.Raw))
	}
	if len(schema.Enum) > 0 {
		path += " enum"
	}
	schema.Description, schema.Properties, schema.Items, schema.AdditionalProperties, schema.Enum = "", nil, nil, nil, nil
	constraints, _ := json.Marshal(schema)
	facts.Insert(fmt.Sprintf("%s %s", path, constraints))
}

func ofCommand(command *cobra.Command) surface {
	path := command.CommandPath()
	facts := sets.New("command " + path)
	for _, flags := range []*pflag.FlagSet{command.LocalFlags(), command.InheritedFlags()} {
		flags.VisitAll(func(f *pflag.Flag) {
			facts.Insert(fmt.Sprintf("flag %s --%s %s", path, f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				facts.Insert(fmt.Sprintf("flag %s -%s is --%s", path, f.Shorthand, f.Name))
			}
		})
	}
	for _, child := range command.Commands() {
		facts = facts.Union(ofCommand(child))
	}
	return facts
}

// A Desc tells its name and labels only as text.
var described = regexp.MustCompile(`fqName: "(shootcare_\w+)".*variableLabels: \{(.*)\}\}`)

func ofMetrics(collector prometheus.Collector) surface {
	descs, facts := make(chan *prometheus.Desc), surface{}
	go func() {
		defer close(descs)
		collector.Describe(descs)
	}()
	for desc := range descs {
		if match := described.FindStringSubmatch(desc.String()); match != nil {
			facts.Insert("metric " + match[1])
			for label := range strings.FieldsFuncSeq(match[2], func(r rune) bool { return r == ',' }) {
				facts.Insert("metric " + match[1] + " has label " + label)
			}
		}
	}
	return facts
}
