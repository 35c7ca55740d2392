package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
)

//go:embed values.schema.yaml
var baseSchema []byte

// schema is the part of JSON Schema that the configuration needs.
type schema struct {
	Type       []string           `json:"type,omitempty"`
	Enum       []any              `json:"enum,omitempty"`
	Pattern    string             `json:"pattern,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	// Additional is false or a schema.
	Additional any `json:"additionalProperties,omitempty"`
}

// leaves are the types whose values their Go kind does not describe.
var leaves = map[reflect.Type]*schema{
	reflect.TypeFor[metav1.Duration]():    {Type: []string{"string"}, Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h))+)$`},
	reflect.TypeFor[intstr.IntOrString](): {Type: []string{"string", "integer"}},
	// YAML reads True and False without quotes as booleans, which the operator accepts.
	reflect.TypeFor[corev1.ConditionStatus](): {Enum: []any{corev1.ConditionTrue, corev1.ConditionFalse, corev1.ConditionUnknown, true, false}},
	reflect.TypeFor[v1alpha1.Target]():        {Enum: []any{v1alpha1.TargetExtension, v1alpha1.TargetShoot, v1alpha1.TargetNone}},
	reflect.TypeFor[v1alpha1.Mode]():          {Enum: []any{v1alpha1.ModeEnabled, v1alpha1.ModeDryRun, v1alpha1.ModeDisabled}},
	reflect.TypeFor[v1alpha1.CheckCluster]():  {Enum: []any{v1alpha1.CheckClusterShoot, v1alpha1.CheckClusterSeed}},
}

// valuesSchema catches wrong names and types before anything is deployed. The operator's own validation goes further.
func valuesSchema() ([]byte, error) {
	var document, definitions map[string]json.RawMessage
	if err := yaml.UnmarshalStrict(baseSchema, &document); err != nil {
		return nil, err
	}
	err := json.Unmarshal(document["definitions"], &definitions)
	if err != nil {
		return nil, err
	}
	if definitions["config"], err = json.Marshal(schemaOf(reflect.TypeFor[v1alpha1.ControllerConfiguration]())); err != nil {
		return nil, err
	}
	if document["definitions"], err = json.Marshal(definitions); err != nil {
		return nil, err
	}
	out, err := json.MarshalIndent(document, "", "  ")
	return append(out, '\n'), err
}

func schemaOf(t reflect.Type) *schema {
	if leaf, ok := leaves[t]; ok {
		return leaf
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.String:
		return &schema{Type: []string{"string"}}
	case reflect.Bool:
		return &schema{Type: []string{"boolean"}}
	case reflect.Int32, reflect.Int64:
		return &schema{Type: []string{"integer"}}
	case reflect.Slice:
		return &schema{Type: []string{"array"}, Items: schemaOf(t.Elem())}
	case reflect.Map:
		return &schema{Type: []string{"object"}, Additional: schemaOf(t.Elem())}
	case reflect.Struct:
		object := &schema{Type: []string{"object"}, Properties: map[string]*schema{}, Additional: false}
		for field := range t.Fields() {
			// The chart writes apiVersion and kind itself.
			if field.Type == reflect.TypeFor[metav1.TypeMeta]() {
				continue
			}
			key, _, optional := strings.Cut(field.Tag.Get("json"), ",omit")
			object.Properties[key] = schemaOf(field.Type)
			if !optional {
				object.Required = append(object.Required, key)
			}
		}
		return object
	}
	panic(fmt.Sprintf("the configuration has a %s, for which there is no schema", t))
}
