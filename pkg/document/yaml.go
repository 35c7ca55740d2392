package document

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
)

// maxAliasedValues stops a small file whose aliases name each other from filling the memory.
const maxAliasedValues = 1_000_000

// ErrAliases says that YAML is too large once its aliases are expanded. Its text is half a sentence, to which the caller adds
// its own limit.
var ErrAliases = errors.New("with its aliases written out")

// The parser takes up to 700 bytes for an entry of a map or a list, and several copies of the text.
const (
	maxYAMLEntries = 500_000
	maxYAMLBytes   = 32 << 20
)

// ErrTooLarge says that YAML was refused before it was parsed.
var ErrTooLarge = fmt.Errorf("the YAML has more than the limit of %d entries or %d MiB in one piece", maxYAMLEntries, maxYAMLBytes>>20)

// kubectlBooleans are text to this parser, which follows YAML 1.2, but booleans to kubectl, which follows YAML 1.1.
var kubectlBooleans = map[string]bool{
	"y": true, "Y": true, "yes": true, "Yes": true, "YES": true, "on": true, "On": true, "ON": true,
	"n": false, "N": false, "no": false, "No": false, "NO": false, "off": false, "Off": false, "OFF": false,
}

// decodeYAML gives each value the meaning that it has to kubectl, and so in a cluster.
func decodeYAML(data []byte, maxText int, refuseTags bool) ([]any, error) {
	if len(data) > maxYAMLBytes || mostEntries(data) > maxYAMLEntries {
		return nil, ErrTooLarge
	}
	var values []any
	c := &converter{textLeft: maxText, expanding: map[*yaml.Node]bool{}}
	check := func(*yaml.Node) error { return nil }
	if refuseTags {
		check = tagRefuser(data)
	}
	for decoder := yaml.NewDecoder(bytes.NewReader(data)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, withPasteHint(err, data)
		}
		value, err := c.value(document.Content[0])
		if err := cmp.Or(err, check(document.Content[0])); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
}

// mostEntries counts every character that could begin an entry of a map or a list, or a document.
func mostEntries(data []byte) (count int) {
	for i, c := range data {
		switch c {
		case ',', '[', '{', '?':
			count++
		case ':', '-':
			// These need a space or a line break after them, and some of YAML's line breaks are not ASCII.
			if i+1 == len(data) || data[i+1] <= ' ' || data[i+1] > '~' {
				count++
			}
		}
	}
	return count
}

// pasteFaults are what copying from a chat or a wiki leaves in a file. The parser's errors do not name them.
var pasteFaults = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile("(?m)^```"), "is a Markdown fence; remove it"},
	{regexp.MustCompile(`(?m)^( *|[ \w./-]*[:-])\x{A0}`), "has a no-break space; type a plain one"},
	{regexp.MustCompile(`(?m)^\t`), "is indented with a tab; use spaces"},
}

func withPasteHint(err error, data []byte) error {
	for _, fault := range pasteFaults {
		if at := fault.pattern.FindIndex(data); at != nil {
			return fmt.Errorf("%w (line %d %s)", err, 1+bytes.Count(data[:at[0]], []byte("\n")), fault.hint)
		}
	}
	return err
}

// converter turns syntax trees into values in the shape of decoded JSON. The parser's own Decode takes quadratic time for
// a map, and reads "no" as text. sigs.k8s.io/yaml, if strict, refuses a key that overrides a merged one. Neither limits
// the text that aliases repeat. BenchmarkLargeMap compares the three.
type converter struct {
	textLeft, aliasedValues int
	// expanding has the aliases that are being expanded.
	expanding map[*yaml.Node]bool
}

func (c *converter) value(node *yaml.Node) (value any, err error) {
	if len(c.expanding) > 0 {
		c.aliasedValues++
	}
	if c.textLeft -= len(node.Value); c.textLeft < 0 || c.aliasedValues > maxAliasedValues {
		return nil, ErrAliases
	}
	switch node.Kind {
	case yaml.AliasNode:
		if c.expanding[node] {
			return nil, fmt.Errorf("line %d: anchor %q contains itself", node.Line, node.Value)
		}
		c.expanding[node] = true
		defer delete(c.expanding, node)
		return c.value(node.Alias)
	case yaml.MappingNode:
		return c.mapping(node)
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i := 0; err == nil && i < len(items); i++ {
			items[i], err = c.value(node.Content[i])
		}
		return items, err
	}
	if boolean, is := kubectlBooleans[node.Value]; is && node.Style == 0 {
		return boolean, nil
	}
	if tag := node.ShortTag(); tag == "!!str" || tag == "!!timestamp" {
		return node.Value, nil
	}
	err = node.Decode(&value)
	return value, err
}

// mapping converts a map. It refuses one in which an explicit value would be overwritten.
func (c *converter) mapping(node *yaml.Node) (map[string]any, error) {
	fields, lines := make(map[string]any, len(node.Content)/2), map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, err := c.value(pair[0])
		if err != nil {
			return nil, err
		}
		value, err := c.value(pair[1])
		if err != nil {
			return nil, err
		}
		name, line := fmt.Sprint(key), pair[0].Line
		switch _, set := lines[name]; {
		case set:
			return nil, fmt.Errorf(`line %d: key %q already set in map; if these are two documents, put a line "---" between them`, line, name)
		case pair[0].Tag != "!!merge":
			fields[name] = value
		default:
			if err := merge(fields, lines, value, line); err != nil {
				return nil, err
			}
		}
		lines[name] = line
	}
	return fields, nil
}

// merge adds what "<<" names: a map, or a list of maps of which the first wins. lines has the keys that came before it.
func merge(fields map[string]any, lines map[string]int, value any, line int) error {
	sources, isList := value.([]any)
	if !isList {
		sources = []any{value}
	}
	for _, source := range slices.Backward(sources) {
		merged, isMap := source.(map[string]any)
		if !isMap {
			return fmt.Errorf(`line %d: "<<" needs a map or a list of maps`, line)
		}
		for name, field := range merged {
			// Refuse the ambiguity: by the YAML standard the map's own key wins, but in kubectl the later one does.
			if earlier, set := lines[name]; set {
				return fmt.Errorf(`line %d: key %q would be replaced by the "<<" in line %d; put that first`, earlier, name, line)
			}
			fields[name] = field
		}
	}
	return nil
}
