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
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	strictjson "sigs.k8s.io/json"
)

var startOfJSON = regexp.MustCompile(`^\s*\{\s*["}]`)

var errCutOff = errors.New("the file is cut off: it ends in the middle of an object; save it again")

// Decode returns the stream's values, in the shape of decoded JSON. A duplicate key is an error, because one of its values would
// be lost. Appending one saved list to another gives such keys. Aliases may expand to maxText bytes of text.
func Decode(data []byte, maxText int) ([]any, error) {
	return decode(data, maxText, false)
}

// DecodeWithoutTags is Decode, but refuses text that starts with an unquoted "!", of which YAML silently drops the first word.
func DecodeWithoutTags(data []byte, maxText int) ([]any, error) {
	return decode(data, maxText, true)
}

func decode(data []byte, maxText int, refuseTags bool) ([]any, error) {
	data, err := AsUTF8(data)
	if err != nil {
		return nil, err
	}
	if !startOfJSON.Match(data) {
		return decodeYAML(data, maxText, refuseTags)
	}
	values, err := decodeJSON(data)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// The data starts like JSON but is not JSON. It may be YAML in flow style.
		if values, yamlErr := decodeYAML(data, maxText, refuseTags); yamlErr == nil || errors.Is(yamlErr, errTag) {
			return values, yamlErr
		}
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	}
	return values, err
}

// AsUTF8 removes a byte-order mark, and converts the text if the mark says UTF-16.
func AsUTF8(data []byte) ([]byte, error) {
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data, nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return data, err
}

// NewUTF8Reader is AsUTF8 for a stream.
func NewUTF8Reader(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

func decodeJSON(data []byte) ([]any, error) {
	if json.Valid(data) {
		// A decoder would make two copies of what may be one huge list.
		value, err := decodeStrictly(data)
		return []any{value}, err
	}
	var values []any
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var raw json.RawMessage
		switch err := decoder.Decode(&raw); {
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.Is(err, io.ErrUnexpectedEOF):
			return nil, errCutOff
		case err != nil:
			return nil, err
		}
		value, err := decodeStrictly(raw)
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

func decodeStrictly(data []byte) (value any, err error) {
	duplicates, err := strictjson.UnmarshalStrict(data, &value, strictjson.DisallowDuplicateFields)
	if err == nil && len(duplicates) > 0 {
		err = duplicates[0]
	}
	return value, err
}
