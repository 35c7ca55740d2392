package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"
)

// format is the value of -o. It is empty for output that people read.
type format string

const (
	formatJSON format = "json"
	formatYAML format = "yaml"
)

func (f *format) addFlag(cmd *cobra.Command) {
	cmd.Flags().VarP(f, "output", "o", "print json or yaml")
	complete(cmd, "output", cobra.FixedCompletions([]string{string(formatJSON), string(formatYAML)}, cobra.ShellCompDirectiveNoFileComp))
}

func (f *format) String() string { return string(*f) }

// Type implements pflag.Value.
func (f *format) Type() string { return "FORMAT" }

// Set implements pflag.Value.
func (f *format) Set(value string) error {
	if *f = format(value); *f != formatJSON && *f != formatYAML {
		return errors.New("must be json or yaml")
	}
	return nil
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
