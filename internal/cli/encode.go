package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/samber/lo"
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

// encode prints an object as JSON or YAML.
func (o output) encode(out io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	compact := escapeControls(encoded.Bytes())
	if o == formatYAML {
		block, err := toYAML(compact)
		if err != nil {
			return err
		}
		// The YAML library does not escape Unicode's bidirectional controls. If there are any, print the JSON, which is valid
		// YAML too.
		if !bytes.ContainsFunc(block, func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }) {
			_, err = out.Write(block)
			return err
		}
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, compact, "", "  "); err != nil {
		return err
	}
	_, err := indented.WriteTo(out)
	return err
}

// toYAML converts an object's lists one item at a time, since the library takes fifty times its input's size in memory.
func toYAML(object []byte) (block []byte, err error) {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(object, &fields); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		pieces, items := [][]byte{fmt.Appendf(nil, "{%q:%s}", name, fields[name])}, []json.RawMessage{}
		if json.Unmarshal(fields[name], &items) == nil && len(items) > 0 {
			block = append(block, name+":\n"...)
			pieces = lo.Map(items, func(item json.RawMessage, _ int) []byte { return fmt.Appendf(nil, "[%s]", item) })
		}
		for _, piece := range pieces {
			converted, err := yaml.JSONToYAML(piece)
			if err != nil {
				return nil, err
			}
			block = append(block, converted...)
		}
	}
	return block, nil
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
