package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"go.yaml.in/yaml/v2"
)

// ErrAliases says that YAML has too much text once its aliases are written out.
var ErrAliases = errors.New("with its aliases written out")

// decodeYAML uses the parser that kubectl does, so that a value means the same here as in a cluster.
func decodeYAML(data []byte, maxText int) ([]any, error) {
	values, err := yamlValues(data, maxText, true)
	if _, repeats := errors.AsType[*yaml.TypeError](err); !repeats {
		return values, err
	}
	// To strict decoding, a key that overrides a merged one stands twice. Only the syntax tree tells the two apart, and
	// that would double the time for every dump.
	if values, err = yamlValues(data, maxText, false); err != nil {
		return nil, err
	}
	if err := walk(data, checkKeys); err != nil {
		return nil, err
	}
	return values, nil
}

func yamlValues(data []byte, maxText int, strict bool) ([]any, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.SetStrict(strict)
	var values []any
	for size := 0; ; {
		var value any
		if err := decoder.Decode(&value); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, err
		}
		if size += textSize(value); size > maxText {
			return nil, ErrAliases
		}
		values = append(values, withTextKeys(value))
	}
}

// textSize counts each key and string as often as it appears. An alias of a long text costs the parser nothing, and so
// passes its guard, but is written out in full when the value becomes JSON.
func textSize(value any) (size int) {
	switch v := value.(type) {
	case string:
		return len(v)
	case map[any]any:
		for key, field := range v {
			size += textSize(key) + textSize(field)
		}
	case []any:
		for _, item := range v {
			size += textSize(item)
		}
	}
	return size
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
