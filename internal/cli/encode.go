package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/samber/lo"
	"github.com/samber/lo/parallel"
	"sigs.k8s.io/yaml"
)

// encodeNext is encode for one of a stream of values.
func (o output) encodeNext(out io.Writer, value any) error {
	if o == formatYAML {
		// If this fails, so does the next write.
		fmt.Fprintln(out, "---")
	}
	return o.encode(out, value)
}

// encode prints a struct as JSON or YAML. It encodes the items of its lists one at a time, since a landscape's would take gigabytes.
func (o output) encode(out io.Writer, value any) error {
	fields, err := fieldsOf(value)
	if err != nil {
		return err
	}
	// The writer keeps its first error.
	w := bufio.NewWriterSize(out, 64<<10)
	if o == formatYAML {
		err = writeYAML(w, fields)
	} else {
		err = writeJSON(w, fields)
	}
	return cmp.Or(err, w.Flush())
}

// member is one of an object's fields. It has either its JSON, or the items of a list that is not empty.
type member struct {
	name    string
	encoded json.RawMessage
	list    reflect.Value
}

// fieldsOf lets encoding/json name and order the fields, of a copy in which each list has only its first item.
func fieldsOf(value any) (fields []member, _ error) {
	whole, lists := reflect.Indirect(reflect.ValueOf(value)), map[string]reflect.Value{}
	short := reflect.New(whole.Type())
	short.Elem().Set(whole)
	for declared, list := range short.Elem().Fields() {
		if name, _, _ := strings.Cut(declared.Tag.Get("json"), ","); declared.IsExported() && list.Kind() == reflect.Slice && list.Len() > 0 {
			lists[name] = reflect.ValueOf(list.Interface())
			list.SetLen(1)
		}
	}
	encoded, err := compactJSON(short)
	if err != nil {
		return nil, err
	}
	// What has just been encoded can be decoded.
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	for lo.Must(decoder.Token()); decoder.More(); {
		f := member{name: lo.Must(decoder.Token()).(string)}
		lo.Must0(decoder.Decode(&f.encoded))
		f.list = lists[f.name]
		fields = append(fields, f)
	}
	return fields, nil
}

func compactJSON(value reflect.Value) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value.Interface())
	return escapeControls(bytes.TrimSpace(encoded.Bytes())), err
}

// eachItem writes what format makes of each item's JSON, in their order. It uses every processor.
func (f member) eachItem(w io.Writer, format func(i int, item []byte) ([]byte, error)) error {
	for batch := range slices.Chunk(lo.Range(f.list.Len()), itemsAtOnce) {
		var failed atomic.Pointer[error]
		for _, formatted := range parallel.Map(lo.Chunk(batch, itemsAtOnce/16), func(indexes []int, _ int) (all []byte) {
			for _, i := range indexes {
				item, err := compactJSON(f.list.Index(i).Addr())
				if err == nil {
					item, err = format(i, item)
				}
				if all = append(all, item...); err != nil {
					failed.Store(&err)
				}
			}
			return all
		}) {
			_, _ = w.Write(formatted)
		}
		if err := failed.Load(); err != nil {
			return *err
		}
	}
	return nil
}

const itemsAtOnce = 2048

func writeJSON(w *bufio.Writer, fields []member) error {
	indented := func(lead string, encoded []byte, indent string) ([]byte, error) {
		out := bytes.NewBufferString(lead)
		err := json.Indent(out, encoded, indent, "  ")
		return out.Bytes(), err
	}
	fmt.Fprint(w, "{")
	for i, f := range fields {
		fmt.Fprintf(w, "%s\n  %q: ", lo.Ternary(i > 0, ",", ""), f.name)
		if !f.list.IsValid() {
			_, _ = w.Write(lo.Must(indented("", f.encoded, "  ")))
			continue
		}
		if err := f.eachItem(w, func(i int, item []byte) ([]byte, error) {
			return indented(lo.Ternary(i > 0, ",", "[")+"\n    ", item, "    ")
		}); err != nil {
			return err
		}
		fmt.Fprint(w, "\n  ]")
	}
	fmt.Fprint(w, "\n}\n")
	return nil
}

func writeYAML(w *bufio.Writer, fields []member) error {
	// The YAML library does not escape Unicode's bidirectional controls. A value with any stays JSON, which is valid YAML too.
	convert := func(asJSON, asYAML string, value []byte) ([]byte, error) {
		block, err := yaml.JSONToYAML(fmt.Appendf(nil, asJSON, value))
		if bytes.ContainsFunc(block, func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }) {
			block = fmt.Appendf(nil, asYAML, value)
		}
		return block, err
	}
	for _, f := range slices.SortedFunc(slices.Values(fields), func(a, b member) int { return strings.Compare(a.name, b.name) }) {
		var err error
		if f.list.IsValid() {
			fmt.Fprintf(w, "%s:\n", f.name)
			err = f.eachItem(w, func(_ int, item []byte) ([]byte, error) { return convert("[%s]", "- %s\n", item) })
		} else {
			var block []byte
			block, err = convert(`{"`+f.name+`":%s}`, f.name+": %s\n", f.encoded)
			_, _ = w.Write(block)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// escapeControls escapes what JSON may leave as it is, but a terminal obeys: DEL and the C1 controls, and the marks
// that reorder text.
func escapeControls(encoded []byte) (escaped []byte) {
	for {
		i := bytes.IndexFunc(encoded, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) && utf16.RuneLen(r) != 2 })
		if i < 0 && escaped == nil {
			return encoded
		} else if i < 0 {
			return append(escaped, encoded...)
		}
		r, size := utf8.DecodeRune(encoded[i:])
		escaped, encoded = fmt.Appendf(append(escaped, encoded[:i]...), `\u%04x`, r), encoded[i+size:]
	}
}
