package web

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/present"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/summary"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/text"
)

// maxTextBytes is the terminal's limit too, so that both show the same command.
const maxTextBytes = 2048

//go:embed templates assets
var files embed.FS

// templates are parsed when first needed, since most commands show no page.
var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"line":    func(s string) string { return text.Line(s, maxTextBytes) },
		"lower":   strings.ToLower,
		"count":   text.Count,
		"short":   summary.ShortName,
		"stamp":   func(t time.Time) string { return t.UTC().Format(present.DateAndTime) },
		"dated":   func(t time.Time) string { return t.UTC().Format("2 January 2006, 15:04") },
		"share":   func(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" },
		"percent": present.Percent, "observed": present.Observed, "mttr": present.MTTR, "length": present.Length,
		"budgetLeft": present.BudgetLeft, "condition": present.ShortCondition,
	}).ParseFS(files, "templates/*.html"))
})

// page writes a whole document.
type page func(io.Writer) error

// newPage gives the named template the frame's fields, and the view as View.
func newPage[V any](name string, f *frame, view V) page {
	return func(w io.Writer) error {
		html := &bytes.Buffer{}
		if err := templates().ExecuteTemplate(html, name+".html", struct {
			*frame
			View V
		}{f, view}); err != nil {
			return err
		}
		_, err := w.Write(bytes.Map(visible, html.Bytes()))
		return err
	}
}

// visible blanks what could reorder or hide text. It is applied to the whole document, so that no template can forget it.
func visible(r rune) rune {
	if r == '\n' || unicode.IsGraphic(r) {
		return r
	}
	return ' '
}

// sentence turns an error's text into one.
func sentence(clause string) string {
	first, size := utf8.DecodeRuneInString(clause)
	return string(unicode.ToUpper(first)) + strings.TrimSuffix(clause[size:], ".") + "."
}
