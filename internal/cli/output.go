package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/cli/view"
)

const (
	formatJSON = "json"
	formatYAML = "yaml"
	formatCSV  = "csv"
	formatWide = "wide"
)

// output is the flag -o.
type output struct {
	format string
	// structured are the formats for programs that the command has.
	structured []string
}

// addFlag adds -o, with json, yaml, wide and any further formats.
func (o *output) addFlag(cmd *cobra.Command, more ...string) {
	o.structured = append([]string{formatJSON, formatYAML}, more...)
	cmd.Flags().VarP(o, "output", "o", "print as `FORMAT` "+o.choices())
	complete(cmd, "output", cobra.FixedCompletions(append(slices.Clone(o.structured), formatWide), cobra.ShellCompDirectiveNoFileComp))
}

func (o *output) choices() string {
	last := len(o.structured) - 1
	return strings.Join(o.structured[:last], ", ") + " or " + o.structured[last] + ", or " + formatWide
}

func (o *output) String() string { return o.format }

// Type is not shown to users. It differs between commands only because test/compat has recorded it so.
func (o *output) Type() string {
	if slices.Contains(o.structured, formatCSV) {
		return "string"
	}
	return "FORMAT"
}

func (o *output) Set(value string) error {
	if o.format = value; !o.forPeople() && !slices.Contains(o.structured, value) {
		return errors.New("must be " + o.choices())
	}
	return nil
}

func (o *output) forPeople() bool { return o.format == "" || o.format == formatWide }

func (o *output) printer(out io.Writer) *view.Printer {
	printer := view.New(out)
	printer.Wide = o.format == formatWide
	return printer
}

// encode prints the value as JSON or YAML.
func (o *output) encode(out io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	data := escapeControls(encoded.String())
	if o.format == formatYAML {
		block, err := yaml.JSONToYAML(data)
		if err != nil {
			return err
		}
		// The YAML library does not escape Unicode's bidirectional controls. If there are any, print the JSON, which is valid
		// YAML too.
		if !bytes.ContainsFunc(block, func(r rune) bool { return unicode.Is(unicode.Bidi_Control, r) }) {
			data = block
		}
	}
	_, err := out.Write(data)
	return err
}

// escapeControls escapes what JSON may leave as it is, but a terminal obeys: DEL and the C1 controls, and the marks
// that reorder text.
func escapeControls(encoded string) []byte {
	escaped := make([]byte, 0, len(encoded))
	for _, r := range encoded {
		if r == '\n' || unicode.IsGraphic(r) || utf16.RuneLen(r) == 2 {
			escaped = append(escaped, string(r)...)
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		}
	}
	return escaped
}
