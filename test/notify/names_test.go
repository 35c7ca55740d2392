package notify_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

// With a channel, the operator runs all its controllers. Logs and metrics get a controller's name from the same place.
func TestEachControllerHasOneName(t *testing.T) {
	g := begin(t)
	manual, err := os.ReadFile("../../docs/architecture.md")
	g.Expect(err).NotTo(HaveOccurred())
	_, table, _ := strings.Cut(string(manual), "\n| Controller |")
	table, _, _ = strings.Cut(table, "\n\n")
	var documented []string
	for _, row := range strings.Split(table, "\n")[2:] {
		documented = append(documented, matches("`(.+?)`", strings.Split(row, "|")[1])...)
	}
	g.Expect(documented).NotTo(BeEmpty())

	g.newHook("names")
	g.startOperator(notifications(webhook("names", "shootSelector: {matchLabels: {tier: none}}")))
	g.Eventually(func() ([]string, error) {
		metrics, err := g.metrics()
		return matches(`controller_runtime_max_concurrent_reconciles\{controller="(.+?)"`, metrics), err
	}).Should(ConsistOf(documented))

	// The code of publish-shoot is publish/shoot.go. That of any other controller is a package, or a file of lifecycle.
	for _, name := range documented {
		dir := filepath.Join("../../internal/controller", strings.Replace(name, "-", "/", 1))
		g.Expect([]string{dir, dir + ".go", filepath.Join(dir, "../lifecycle", name+".go")}).To(ContainElement(BeAnExistingFile()))
	}
}

// matches returns the pattern's first group in each match.
func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}
