package cli

import (
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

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
