package document

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"

	"go.yaml.in/yaml/v3"
)

var (
	lineBreak = regexp.MustCompile(`\r\n|[\r\n\x{85}\x{2028}\x{2029}]`)
	// tagged matches the start of a value that has a tag, maybe behind an anchor, and standardTag one that YAML defines.
	tagged      = regexp.MustCompile(`^(&\S+\s+)?!`)
	standardTag = regexp.MustCompile(`^(&\S+\s+)?!!(str|int|float|bool|null|binary|timestamp|merge)\s`)
)

// RefuseTags reports text that starts with an unquoted "!", of which YAML silently drops the first word.
func RefuseTags(data []byte) error {
	data, err := AsUTF8(data)
	if err != nil || !bytes.Contains(data, []byte("!")) || json.Valid(data) {
		return err
	}
	// The syntax tree does not show a lone "!", so look at the source text where each value starts.
	var lines [][]rune
	for _, line := range lineBreak.Split(string(data), -1) {
		lines = append(lines, []rune(line))
	}
	var visit func(*yaml.Node) error
	visit = func(node *yaml.Node) (err error) {
		for i := 0; err == nil && i < len(node.Content); i++ {
			err = visit(node.Content[i])
		}
		if node.Kind != yaml.ScalarNode || node.Line > len(lines) {
			return err
		}
		line := lines[node.Line-1]
		rest := line[min(node.Column-1, len(line)):]
		if start := string(rest[:min(len(rest), 80)]); tagged.MatchString(start) && !standardTag.MatchString(start) {
			return fmt.Errorf(`line %d: YAML reads "!" as a tag and drops it; an expression that starts with ! must be quoted`, node.Line)
		}
		return nil
	}
	return eachDocument(data, visit)
}
