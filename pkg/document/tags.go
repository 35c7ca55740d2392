package document

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u0085", "\n", "\u2028", "\n", "\u2029", "\n")
	// tagged matches the start of a value that has a tag, maybe behind an anchor, and standardTag one that YAML defines.
	tagged      = regexp.MustCompile(`^(&\S+\s+)?!`)
	standardTag = regexp.MustCompile(`^(&\S+\s+)?!!(str|int|float|bool|null|binary|timestamp|merge)\s`)
)

var errTag = errors.New(`YAML reads "!" as a tag and drops it; an expression that starts with ! must be quoted`)

// tagRefuser returns what checks the syntax tree of one of the text's documents.
func tagRefuser(data []byte) func(*yaml.Node) error {
	// The syntax tree does not show a lone "!", so look at the source text where each value starts.
	var lines [][]rune
	for line := range strings.SplitSeq(lineBreaks.Replace(string(data)), "\n") {
		var runes []rune
		if strings.Contains(line, "!") {
			runes = []rune(line)
		}
		lines = append(lines, runes)
	}
	var visit func(*yaml.Node) error
	visit = func(node *yaml.Node) (err error) {
		for i := 0; err == nil && i < len(node.Content); i++ {
			err = visit(node.Content[i])
		}
		if node.Kind != yaml.ScalarNode || node.Line > len(lines) || lines[node.Line-1] == nil {
			return err
		}
		line := lines[node.Line-1]
		rest := line[min(node.Column-1, len(line)):]
		if start := string(rest[:min(len(rest), 80)]); tagged.MatchString(start) && !standardTag.MatchString(start) {
			return fmt.Errorf("line %d: %w", node.Line, errTag)
		}
		return nil
	}
	return visit
}
