package limits_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/dump"
)

const (
	commandLineMemory = 3 << 29
	commandLineCPU    = 20 * time.Second
)

func TestCommandLineRefusesHostileFiles(t *testing.T) {
	const (
		object = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
		seed   = "--seed"
		config = "--config"
	)
	var (
		nested = func(open, end string, depth int) string {
			return strings.Repeat(open, depth) + strings.Repeat(end, depth)
		}
		aliases = "long: &long " + strings.Repeat("x", 100_000) + "\nagain: [" + strings.Repeat("*long,", 20_000) + "]\n"
		laughs  = "a: &a [x,x,x,x,x,x,x,x,x]\n"
	)
	for name := 'b'; name < 'm'; name++ {
		laughs += string(name) + ": &" + string(name) + " [" + strings.Repeat("*"+string(name-1)+",", 9) + "]\n"
	}
	for name, c := range map[string]struct {
		flag, content string
		// size pads the file with zeros.
		size    int64
		message string
	}{
		"an oversized dump":                 {flag: seed, size: 20 * dump.MaxBytes, message: "limit of 256 MiB"},
		"a dump of many small values":       {flag: seed, content: "[" + strings.Repeat(`{"a":0},`, 6<<20) + "0]", message: "limit of 8 million"},
		"YAML that cannot be cut in pieces": {flag: seed, content: object + "data:\n" + strings.Repeat("- a: b\n", 4<<20), message: "limit of 500000 entries"},
		"the same, which begins like JSON":  {flag: seed, content: `{"a": [` + strings.Repeat("{a},", 2<<20) + "]}", message: "invalid character"},
		"JSON of many small objects":        {flag: seed, content: "[" + strings.Repeat(`{"a":{"a":{"a":0}}},`, 3<<19) + "0]", message: "limit of 768 MiB"},
		"deeply nested JSON":                {flag: seed, content: nested(`{"a":[`, "]}", 1e6), message: "exceeded max depth"},
		"deeply nested YAML":                {flag: seed, content: "a: " + nested("[", "]", 1e5), message: "exceeded max depth"},
		"deeply nested lists of objects":    {flag: seed, content: strings.Repeat("[", 9000) + "0" + strings.Repeat("]", 9000), message: "not a Kubernetes object"},
		"aliases of aliases":                {flag: seed, content: object + laughs, message: "with its aliases written out"},
		"aliases of a long text":            {flag: seed, content: object + aliases, message: "limit of 256 MiB"},
		"an oversized configuration":        {flag: config, size: 20 * dump.MaxBytes, message: "limit of 256 KiB"},
		"a deeply nested configuration":     {flag: config, content: "checks: " + nested("[", "]", 100_000), message: "exceeded max depth"},
		"a configuration with alias chains": {flag: config, content: laughs, message: "with its aliases written out"},
		"a configuration with long aliases": {flag: config, content: aliases, message: "limit of 256 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			g, dir := NewWithT(t), t.TempDir()
			hostile, harmless := filepath.Join(dir, "hostile.yaml"), filepath.Join(dir, "harmless.yaml")
			g.Expect(os.WriteFile(harmless, []byte(object), 0o600)).To(Succeed())
			g.Expect(os.WriteFile(hostile, []byte(c.content), 0o600)).To(Succeed())
			g.Expect(os.Truncate(hostile, max(c.size, int64(len(c.content))))).To(Succeed())

			self, err := os.Executable()
			g.Expect(err).NotTo(HaveOccurred())
			command := exec.CommandContext(t.Context(), self, "check", seed, harmless, c.flag, hostile)
			command.Env = append(os.Environ(), asCommandLine+"=1", "GOGC=")
			output, _ := command.CombinedOutput()
			g.Expect(string(output[:min(len(output), 3000)])).To(And(ContainSubstring("hostile.yaml"), ContainSubstring(c.message)))
			g.Expect(command.ProcessState.ExitCode()).To(Equal(2))
		})
	}
}
