// Package document decodes streams of JSON or YAML, for dumps and configurations alike. It reads no file, and depends on
// nothing else in the project.
package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	strictjson "sigs.k8s.io/json"
)

var startOfJSON = regexp.MustCompile(`^\s*\{\s*["}]`)

// Decode returns the stream's values, in the shape of decoded JSON. A key that stands twice is an error: it is what
// appending one list to another gives, and one of the two would be lost. Aliases may expand to maxText bytes of text.
func Decode(data []byte, maxText int) ([]any, error) {
	data, err := asUTF8(data)
	if err != nil {
		return nil, err
	}
	if !startOfJSON.Match(data) {
		return decodeYAML(data, maxText)
	}
	values, err := decodeJSON(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// YAML may start like that too.
		if values, yamlErr := decodeYAML(data, maxText); yamlErr == nil {
			return values, nil
		}
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	}
	return values, err
}

func asUTF8(data []byte) ([]byte, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

func decodeJSON(data []byte) ([]any, error) {
	var values []any
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var raw json.RawMessage
		switch err := decoder.Decode(&raw); {
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errors.New("the file is cut off: it ends in the middle of an object; save it again")
		case err != nil:
			return nil, err
		}
		var value any
		duplicates, err := strictjson.UnmarshalStrict(raw, &value, strictjson.DisallowDuplicateFields)
		if err != nil {
			return nil, err
		}
		if len(duplicates) > 0 {
			return nil, duplicates[0]
		}
		values = append(values, value)
	}
}
