package settings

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

	"github.com/shoot-care/gardener-extension-shoot-care/internal/text"
)

const null = "null"

// assign decodes strictly, one field at a time. The JSON libraries cannot say where a bad duration stands, nor in
// which entry of a list, and every error here must carry its full path.
func assign(raw json.RawMessage, into reflect.Value, path *field.Path) field.ErrorList {
	if string(raw) == null {
		// "replaceMachine:" with nothing behind it names the step as much as "replaceMachine: {}" does.
		if into.Kind() == reflect.Pointer && into.Type().Elem().Kind() == reflect.Struct && !isScalar(into.Type().Elem()) {
			into.Set(reflect.New(into.Type().Elem()))
		}
		return nil
	}
	switch kind := into.Kind(); {
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return assign(raw, into.Elem(), path)
	case kind == reflect.Slice:
		return assignList(raw, into, path)
	case kind == reflect.Map, kind == reflect.Struct && !isScalar(into.Type()):
		return assignFields(raw, into, path)
	}
	return assignScalar(raw, into, path)
}

func isScalar(t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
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
			if advice := adviceIfBlank(key, values[key]); advice != "" {
				errs = append(errs, field.Required(path.Child(key), advice))
			}
			errs = append(errs, assign(values[key], into.FieldByIndex(index), path.Child(key))...)
		} else {
			errs = append(errs, field.Forbidden(path.Child(text.Line(key, 64)), "unknown field; known here: ["+strings.Join(slices.Sorted(maps.Keys(known)), ", ")+"]"))
		}
	}
	return errs
}

// adviceIfBlank refuses a field that is named but blank, where its default is unlikely to be what was meant.
func adviceIfBlank(name string, raw json.RawMessage) string {
	if string(raw) != null && string(raw) != `""` {
		return ""
	}
	switch name {
	case "mode":
		// The default deletes machines, and whoever began to write a mode may have meant another.
		return "say Enabled, DryRun or Disabled, or leave the field out"
	case "inProgress", "failed", "current", "message", "aggregate":
		// This is all that is left of an unquoted !has(self.x) once kubectl or Helm has read it.
		return "give an expression, or leave the field out; in YAML, an expression that starts with ! must be quoted"
	case "steps", "reasons", "nodeSelector", "selector", "shootSelector", "matchLabels", "matchExpressions":
		// Commenting out the entries must not bring back the steps that delete machines, or select everything.
		return "give at least one entry, or leave the field out for its default"
	}
	return ""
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
		want = `a duration with a unit, such as "90s", "5m" or "1h"`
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
