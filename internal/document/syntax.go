package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"
)

const mergeTag = "!!merge"

// walk checks each node of the stream's syntax trees, up to the first error. It follows no alias.
func walk(data []byte, check func(*yaml.Node) error) error {
	var visit func(*yaml.Node) error
	visit = func(node *yaml.Node) error {
		err := check(node)
		for i := 0; err == nil && i < len(node.Content); i++ {
			err = visit(node.Content[i])
		}
		return err
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var root yaml.Node
		if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(&root); err != nil {
			return err
		}
	}
}

// checkKeys refuses a map in which a value that is written out would be lost.
func checkKeys(node *yaml.Node) error {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	lines := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if key.Tag == mergeTag {
			// By the standard the map's own key wins, and for kubectl the later one.
			for _, merged := range keysOf(pair[1]) {
				if line, set := lines[merged]; set {
					return fmt.Errorf(`line %d: key %q would be replaced by the "<<" in line %d; put that first`, line, merged, key.Line)
				}
			}
		} else if _, set := lines[key.Value]; set {
			return fmt.Errorf(`line %d: key %q already set in map; if these are two documents, put a line "---" between them`, key.Line, key.Value)
		}
		lines[key.Value] = key.Line
	}
	return nil
}

// keysOf returns the keys that merging the node brings.
func keysOf(node *yaml.Node) (keys []string) {
	switch node.Kind {
	case yaml.AliasNode:
		return keysOf(node.Alias)
	case yaml.SequenceNode:
		for _, item := range node.Content {
			keys = append(keys, keysOf(item)...)
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			if pair[0].Tag == mergeTag {
				keys = append(keys, keysOf(pair[1])...)
			} else {
				keys = append(keys, pair[0].Value)
			}
		}
	}
	return keys
}
