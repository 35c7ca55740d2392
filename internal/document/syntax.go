package document

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

const mergeTag = "!!merge"

var (
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	// tagged matches the start of a value that has a tag, maybe behind an anchor, and standardTag one that YAML defines.
	tagged      = regexp.MustCompile(`^(&\S+\s+)?!`)
	standardTag = regexp.MustCompile(`^(&\S+\s+)?!!(str|int|float|bool|null|binary|timestamp|merge)\s`)
)

// RefuseTags reports text that starts with an unquoted "!", of which YAML silently drops the first word.
func RefuseTags(data []byte) error {
	data, err := asUTF8(data)
	if err != nil || !bytes.Contains(data, []byte("!")) || json.Valid(data) {
		return err
	}
	// The syntax tree has no trace of a lone "!", other than that the value starts there.
	var lines [][]rune
	for _, line := range lineBreak.Split(string(data), -1) {
		lines = append(lines, []rune(line))
	}
	return walk(data, func(node *yaml.Node) error {
		if node.Kind != yaml.ScalarNode || node.Line > len(lines) {
			return nil
		}
		line := lines[node.Line-1]
		rest := line[min(node.Column-1, len(line)):]
		if start := string(rest[:min(len(rest), 80)]); tagged.MatchString(start) && !standardTag.MatchString(start) {
			return fmt.Errorf(`line %d: YAML reads "!" as a tag and drops it; an expression that starts with ! must be quoted`, node.Line)
		}
		return nil
	})
}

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
