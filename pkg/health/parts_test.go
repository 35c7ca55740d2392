package health_test

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// This file finds the parts of a Snapshot by reflection. A part is any place for an error, however deep it lies, and is
// named by the way there: "Inside.Nodes.Err", or "Reports.Value[].Heartbeat.Err".

var errorType = reflect.TypeFor[error]()

// partsIn names the parts that a value of this type can have.
func partsIn(t reflect.Type, path string) (parts []string) {
	switch {
	case t == errorType:
		return []string{path}
	case slices.Contains([]reflect.Kind{reflect.Slice, reflect.Array, reflect.Map}, t.Kind()):
		return partsIn(t.Elem(), path+"[]")
	case t.Kind() == reflect.Pointer:
		return partsIn(t.Elem(), path)
	case t.Kind() == reflect.Struct && strings.Contains(t.PkgPath(), "shoot-care"):
		for field := range t.Fields() {
			parts = append(parts, partsIn(field.Type, fieldPath(path, field))...)
		}
	}
	return parts
}

func fieldPath(path string, field reflect.StructField) string {
	return strings.TrimPrefix(path+"."+field.Name, ".")
}

// marking is one way in which a part can be unread.
type marking struct {
	err error
	// keepsData leaves what was read beside the error, as a stale cache or half a list does.
	keepsData bool
}

// each marks the parts in v one at a time, and calls visit while the part is marked. It leaves v as it was.
func (m marking) each(v reflect.Value, path string, visit func(part string)) {
	if len(partsIn(v.Type(), "")) == 0 {
		return
	}
	switch v.Kind() {
	case reflect.Interface:
		defer replace(v, reflect.ValueOf(m.err))()
		visit(path)
	case reflect.Pointer:
		if !v.IsNil() {
			m.each(v.Elem(), path, visit)
		}
	case reflect.Slice, reflect.Array:
		for _, element := range v.Seq2() {
			m.each(element, path+"[]", visit)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			// An element of a map cannot be changed in place.
			element := copyOf(v.MapIndex(key))
			m.each(element, path+"[]", func(part string) { v.SetMapIndex(key, element); visit(part) })
			v.SetMapIndex(key, element)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			restore := func() {}
			if field.Type == errorType && !m.keepsData {
				restore = replace(v, reflect.Zero(v.Type()))
			}
			m.each(value, fieldPath(path, field), visit)
			restore()
		}
	}
}

func replace(v, with reflect.Value) (restore func()) {
	old := copyOf(v)
	v.Set(with)
	return func() { v.Set(old) }
}

func copyOf(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}

func TestPartsAreFoundInAnyShape(t *testing.T) {
	type number = snapshot.Part[int]
	type shapes struct {
		Plain    int
		Nested   snapshot.Part[[]number]
		Optional *number
		ByName   map[string]number
	}
	build := func() shapes {
		return shapes{1, snapshot.Part[[]number]{Value: []number{{Value: 2}}}, &number{Value: 3}, map[string]number{"a": {Value: 4}}}
	}
	g, value, unread := NewWithT(t), build(), number{Err: errors.New("unread")}
	places := map[string]func() number{
		"Nested.Value[].Err": func() number { return value.Nested.Value[0] },
		"Nested.Err":         func() number { return number{Value: len(value.Nested.Value), Err: value.Nested.Err} },
		"Optional.Err":       func() number { return *value.Optional },
		"ByName[].Err":       func() number { return value.ByName["a"] },
	}
	var visited []string
	marking{err: unread.Err}.each(reflect.ValueOf(&value), "", func(part string) {
		visited = append(visited, part)
		g.Expect(places[part]()).To(Equal(unread), part)
	})
	g.Expect(visited).To(ConsistOf(slices.Collect(maps.Keys(places))))
	g.Expect(partsIn(reflect.TypeOf(value), "")).To(Equal(visited))
	g.Expect(value).To(Equal(build()))
}
