package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/yamlsize"
)

// maxValues bounds the memory that decoding takes, which follows the number of values and not their size.
const maxValues = 8_000_000

// documents returns the values in a stream of JSON or YAML. A key that stands twice is an error: it is what appending
// one list to another gives, and one of the two would be lost.
func documents(data []byte) ([]any, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	count := func(token string) int { return bytes.Count(data, []byte(token)) }
	if max(count("\n"), count(",")+count("{")+count("[")) > maxValues {
		return nil, fmt.Errorf("the file has more than the limit of %d million lines or values; save one shoot's namespace only", maxValues/1_000_000)
	}
	if !utilyaml.IsJSONBuffer(data) {
		return yamlDocuments(data)
	}
	values, err := jsonDocuments(data)
	var syntax *json.SyntaxError
	if errors.As(err, &syntax) {
		// YAML may start with a brace too.
		if values, yamlErr := yamlDocuments(data); yamlErr == nil {
			return values, nil
		}
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:min(int(syntax.Offset), len(data))], []byte("\n")), err)
	}
	return values, err
}

func jsonDocuments(data []byte) ([]any, error) {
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

func yamlDocuments(data []byte) ([]any, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.SetStrict(true)
	var values []any
	for size := 0; ; {
		var (
			value      any
			duplicates *yaml.TypeError
		)
		switch err := decoder.Decode(&value); {
		case errors.Is(err, io.EOF):
			return values, nil
		case errors.As(err, &duplicates):
			return nil, fmt.Errorf(`%s; if these are two documents, put a line "---" between them`, duplicates.Errors[0])
		case err != nil:
			return nil, err
		}
		if size += yamlsize.Text(value); size > MaxBytes {
			return nil, fmt.Errorf("with its aliases written out, %w", errTooLarge)
		}
		values = append(values, withTextKeys(value))
	}
}

// withTextKeys gives a YAML value the shape of a JSON one.
func withTextKeys(value any) any {
	switch v := value.(type) {
	case map[any]any:
		object := make(map[string]any, len(v))
		for key, field := range v {
			object[fmt.Sprint(key)] = withTextKeys(field)
		}
		return object
	case []any:
		for i := range v {
			v[i] = withTextKeys(v[i])
		}
	}
	return value
}
