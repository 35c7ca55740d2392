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

// format is the value of -o. It is empty for output that people read.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
	formatCSV  format = "csv"
	// formatWide is output for people too, so it leaves the format empty. Only newPrinter tells the two apart.
	formatWide = "wide"
)

// addFlag adds -o, with json, yaml, wide and any further formats.
func (f *format) addFlag(cmd *cobra.Command, more ...format) {
	flag, usage := &outputFlag{chosen: f, valueType: "FORMAT"}, "print "
	if len(more) > 0 {
		flag.valueType, usage = "string", "print as `FORMAT` "
	}
	for _, known := range append([]format{formatJSON, formatYAML}, more...) {
		flag.forPrograms = append(flag.forPrograms, string(known))
	}
	cmd.Flags().VarP(flag, "output", "o", usage+flag.choices())
	complete(cmd, "output", cobra.FixedCompletions(append(slices.Clone(flag.forPrograms), formatWide), cobra.ShellCompDirectiveNoFileComp))
}

type outputFlag struct {
	chosen           *format
	forPrograms      []string
	valueType, typed string
}

func (o *outputFlag) choices() string {
	last := len(o.forPrograms) - 1
	return strings.Join(o.forPrograms[:last], ", ") + " or " + o.forPrograms[last] + ", or " + formatWide
}

func (o *outputFlag) String() string { return o.typed }
func (o *outputFlag) Type() string   { return o.valueType }

func (o *outputFlag) Set(value string) error {
	switch o.typed = value; {
	case value == formatWide, value == "":
		*o.chosen = ""
	case slices.Contains(o.forPrograms, value):
		*o.chosen = format(value)
	default:
		return errors.New("must be " + o.choices())
	}
	return nil
}

// newPrinter returns the printer for a command that has -o and prints a table.
func newPrinter(cmd *cobra.Command) *view.Printer {
	printer := view.New(cmd.OutOrStdout())
	printer.Wide = cmd.Flag("output").Value.String() == formatWide
	return printer
}

func (f *format) print(out io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	data := escapeControls(encoded.String())
	if *f == formatYAML {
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
