package main

import (
	"bytes"
	_ "embed"
	"encoding/json"

	"sigs.k8s.io/yaml"
)

//go:embed values.schema.yaml
var schema []byte

// valuesSchema returns the schema in JSON, the only form that Helm reads.
func valuesSchema() ([]byte, error) {
	compact, err := yaml.YAMLToJSONStrict(schema)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = json.Indent(&out, compact, "", "  ")
	return append(out.Bytes(), '\n'), err
}
