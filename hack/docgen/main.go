// Command docgen rewrites the generated parts of the docs from the code. Run it in the root of the checkout. A part lies
// between the lines <!-- generated: NAME --> and <!-- end -->, and nothing else is touched.
package main

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

var part = regexp.MustCompile(`(?ms)^<!-- generated: (.+?) -->\n.*?^<!-- end -->$`)

func main() {
	pages, err := filepath.Glob("docs/*.md")
	if err != nil || len(pages) == 0 {
		log.Fatal("there are no docs here: run this in the root of the checkout")
	}
	readme, _ := filepath.Glob("README.md")
	for _, page := range append(pages, readme...) {
		before, err := os.ReadFile(page)
		if err != nil {
			log.Fatal(err)
		}
		after, err := refresh(string(before))
		if err == nil && after != string(before) {
			err = os.WriteFile(page, []byte(after), 0o644)
		}
		if err != nil {
			log.Fatalf("%s: %v", page, err)
		}
	}
}

func refresh(page string) (_ string, failure error) {
	page = part.ReplaceAllStringFunc(page, func(old string) string {
		name := part.FindStringSubmatch(old)[1]
		text, err := generate(strings.Fields(name))
		if err != nil {
			failure = fmt.Errorf("%s: %w", name, err)
		}
		return fmt.Sprintf("<!-- generated: %s -->\n%s\n<!-- end -->", name, strings.TrimSpace(text))
	})
	return page, failure
}

func generate(name []string) (string, error) {
	switch name[0] {
	case "shootcare":
		return transcript(name[1:])
	case "commands":
		return commands(name[1:]...)
	case "types":
		return types(name[1:])
	case "reasons":
		return reasonsTable(name[1:])
	case "metrics":
		return metricsTable()
	case "alerts":
		return alertsTable()
	}
	return "", errors.New("no such part")
}

func tableRow(cells ...string) string {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(strings.Join(strings.Fields(cell), " "), "|", `\|`)
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

func tableHeader(cells ...string) string {
	return tableRow(cells...) + strings.Repeat("|---", len(cells)) + "|\n"
}
