package config

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/apis/care/v1alpha1"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

const null = "null"

// assign decodes strictly, one field at a time. The JSON libraries cannot say where a bad duration is, nor in which entry of a
// list, and every error here must carry its full path.
func assign(raw json.RawMessage, into reflect.Value, path *field.Path) field.ErrorList {
	if string(raw) == null {
		return nil
	}
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return assign(raw, into.Elem(), path)
	case kind == reflect.Slice:
		return assignList(raw, into, path)
	// A struct that decodes itself, such as a duration, is a scalar.
	case kind == reflect.Map, kind == reflect.Struct && !into.Addr().Type().Implements(reflect.TypeFor[json.Unmarshaler]()):
		return assignFields(raw, into, path)
	}
	return assignScalar(raw, into, path)
}

func assignList(raw json.RawMessage, into reflect.Value, path *field.Path) field.ErrorList {
	var items []json.RawMessage
	if json.Unmarshal(raw, &items) != nil {
		return wrongType(raw, path, "a list")
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	var errs field.ErrorList
	for i, item := range items {
		if string(item) == null {
			errs = append(errs, field.Required(path.Index(i), "give a value, or leave the entry out"))
		}
		errs = append(errs, assign(item, into.Index(i), path.Index(i))...)
	}
	return errs
}

func assignFields(raw json.RawMessage, into reflect.Value, path *field.Path) field.ErrorList {
	var values map[string]json.RawMessage
	if json.Unmarshal(raw, &values) != nil {
		return wrongType(raw, path, "a map of fields")
	}
	var errs field.ErrorList
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMap(into.Type()))
		for _, key := range slices.Sorted(maps.Keys(values)) {
			value := reflect.New(into.Type().Elem()).Elem()
			if string(values[key]) == null {
				errs = append(errs, field.Required(path.Child(key), "give a value, or leave the key out"))
			}
			errs = append(errs, assign(values[key], value, path.Child(key))...)
			into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), value)
		}
		return errs
	}
	known := map[string][]int{}
	for _, f := range reflect.VisibleFields(into.Type()) {
		if name, _, _ := strings.Cut(f.Tag.Get("json"), ","); name != "" {
			known[name] = f.Index
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if index, ok := known[key]; ok {
			errs = append(errs, assignField(key, values[key], into.FieldByIndex(index), path.Child(key))...)
		} else {
			errs = append(errs, unknownField(key, slices.Sorted(maps.Keys(known)), path))
		}
	}
	return errs
}

func unknownField(name string, known []string, path *field.Path) *field.Error {
	advice := "known here: [" + strings.Join(known, ", ") + "]"
	if nearest := text.Nearest(name, known); nearest != "" {
		advice = "did you mean " + nearest + "?"
	}
	return field.Forbidden(path.Child(text.Line(name, 64)), "unknown field; "+advice)
}

// assignField decodes one field. It refuses a value that is null, empty or only white space, as in "duration:", because whoever
// wrote the field's name did not want its default.
func assignField(name string, raw json.RawMessage, into reflect.Value, path *field.Path) field.ErrorList {
	if string(raw) == null && (name == string(v1alpha1.StepRestartServices) || name == string(v1alpha1.StepReplaceMachine)) {
		// These steps need no settings, so they may be written without a value.
		raw = json.RawMessage("{}")
	}
	var value string
	if json.Unmarshal(raw, &value) == nil && strings.TrimSpace(value) == "" {
		return field.ErrorList{field.Required(path, adviceForBlank(name))}
	}
	// An empty list of reasons would widen a rule to every reason.
	var reasons []string
	if name == "reasons" && json.Unmarshal(raw, &reasons) == nil && (len(reasons) == 0 || slices.Contains(reasons, "")) {
		return field.ErrorList{field.Required(path, adviceForBlank(name))}
	}
	return assign(raw, into, path)
}

func adviceForBlank(name string) string {
	switch name {
	case "mode":
		return "say Enabled, DryRun or Disabled, or leave the field out"
	case "inProgress", "failed", "current", "message", "aggregate":
		// A blank expression is what kubectl or Helm makes of an unquoted !has(self.x), which YAML reads as a tag.
		return "give an expression, or leave the field out; in YAML, an expression that starts with ! must be quoted"
	case "steps", "reasons", "nodeSelector", "selector", "shootSelector", "matchLabels", "matchExpressions":
		return "give at least one entry, or leave the field out for its default"
	case "duration", "restartAfter", "poweredOffAfter", "timeout", "healthyDelay", "stormCooldown":
		return `give a duration such as "5m", or leave the field out for its default`
	}
	return "give a value, or leave the field out for its default"
}

func assignScalar(raw json.RawMessage, into reflect.Value, path *field.Path) field.ErrorList {
	err := json.Unmarshal(raw, into.Addr().Interface())
	want := map[reflect.Kind]string{reflect.String: "text: put it in quotes", reflect.Bool: "true or false"}[into.Kind()]
	switch target := into.Addr().Interface().(type) {
	case *corev1.ConditionStatus:
		// YAML turns an unquoted True or False into a boolean.
		if status, isBool := map[string]corev1.ConditionStatus{"true": corev1.ConditionTrue, "false": corev1.ConditionFalse}[string(raw)]; isBool {
			*target, err = status, nil
		}
	case *intstr.IntOrString:
		want = "a whole number or a percentage"
		if number, notNumber := strconv.ParseInt(target.StrVal, 10, 32); notNumber == nil {
			*target = intstr.FromInt32(int32(number))
		}
	case *metav1.Duration:
		want = `a duration in s, m or h, such as "90s", "5m" or "1h"`
	case *int32:
		want = "a whole number"
	}
	if err != nil {
		return wrongType(raw, path, want)
	}
	return nil
}

func wrongType(raw json.RawMessage, path *field.Path, want string) field.ErrorList {
	return field.ErrorList{field.TypeInvalid(path, text.Line(strings.Trim(string(raw), `"`), 64), "must be "+want)}
}
