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
	"github.com/shoot-care/gardener-extension-shoot-care/internal/query"
)

const (
	formatJSON     = "json"
	formatYAML     = "yaml"
	formatCSV      = "csv"
	formatWide     = "wide"
	formatMarkdown = "markdown"
	formatHTML     = "html"
)

// output is the value of -o.
type output string

// addFlag adds -o, with json, yaml, any further formats, and wide.
func (o *output) addFlag(cmd *cobra.Command, more ...string) {
	formats := slices.Concat([]string{formatJSON, formatYAML}, more, []string{formatWide})
	last := len(formats) - 2
	choices := strings.Join(formats[:last], ", ") + " or " + formats[last] + ", or " + formatWide
	flag := parsedFlag{kind: "FORMAT", set: func(typed string) error {
		if *o = output(typed); typed != "" && !slices.Contains(formats, typed) {
			return errors.New("must be " + choices)
		}
		return nil
	}}
	if slices.Contains(more, formatCSV) {
		// No user sees the kind, but test/compat has recorded this one.
		flag.kind = "string"
	}
	cmd.Flags().VarP(flag, "output", "o", "`FORMAT`: "+choices)
	complete(cmd, "output", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
}

// reportCommand is a command whose answer can be handed on: as a page, and to a shoot's owner.
type reportCommand struct {
	queryCommand
	forOwner bool
}

func (c *reportCommand) addReportFlags(cmd *cobra.Command, moreFormats ...string) {
	c.addQueryFlags(cmd, append(moreFormats, formatHTML)...)
	cmd.Flags().BoolVar(&c.forOwner, "for-owner", false, "leave out what the shoot's owner may not see")
}

// notesForFile returns the notes that a Markdown or HTML file repeats.
func (c *reportCommand) notesForFile(notes query.Notes) query.Notes {
	if c.forOwner {
		return notes.ForOwner()
	}
	return notes
}

func (o output) forPeople() bool { return o == "" || o == formatWide }

func (o output) printer(out io.Writer) *view.Printer {
	printer := view.New(out)
	printer.Wide = o == formatWide
	return printer
}

// encodeNext is encode for one of a stream of values.
func (o output) encodeNext(out io.Writer, value any) error {
	if o == formatYAML {
		// If this fails, so does the next write.
		fmt.Fprintln(out, "---")
	}
	return o.encode(out, value)
}

// encode prints the value as JSON or YAML.
func (o output) encode(out io.Writer, value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	data := escapeControls(encoded.String())
	if o == formatYAML {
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
