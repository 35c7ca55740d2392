package dump

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/health/logs"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

var lastRun = snapshot.LogSource{Pod: "etcd-0", Container: "etcd", Previous: true}

// savedWith returns the dump in a directory that has only those files.
func savedWith(t *testing.T, files map[string]string) *Store {
	g, directory := NewWithT(t), t.TempDir()
	for name, content := range files {
		g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(directory, name)), 0o700)).To(Succeed())
		g.Expect(os.WriteFile(filepath.Join(directory, name), []byte(content), 0o600)).To(Succeed())
	}
	store, err := Load(nil, directory)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(store.Notes).To(BeEmpty())
	return store
}

func TestALogGivesTheSameHoweverItWasSaved(t *testing.T) {
	const end = "starting in Zürich 🌍\nError: unknown flag: --colour\n"
	want := logs.Read(lastRun, []byte(end), time.Time{}).Clues
	NewWithT(t).Expect(want).To(HaveLen(1))
	for name, saveAs := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, start := range []string{"", "no space left on device\n" + strings.Repeat("a line 🌍 of no interest\n", 60_000)} {
			for _, newline := range []string{"\n", "\r\n", "\r"} {
				g := NewWithT(t)
				saved, err := saveAs.NewEncoder().String(strings.ReplaceAll(start+end, "\n", newline))
				g.Expect(err).NotTo(HaveOccurred())
				store := savedWith(t, map[string]string{"logs/ns/etcd-0/etcd-previous.log": saved, "metrics.txt": "up: {"})
				log, err := store.ReadLog(t.Context(), "ns", lastRun)
				g.Expect(err).NotTo(HaveOccurred())
				g.Expect(len(log)).To(BeNumerically("<=", savedLogBytes))
				g.Expect(strings.HasSuffix(start+end, strings.ReplaceAll(string(log), "\r", ""))).To(BeTrue(), name)
				g.Expect(logs.Read(lastRun, log, time.Time{}).Clues).To(Equal(want), name)
			}
		}
	}
}

func TestOnlyASavedLogIsRead(t *testing.T) {
	g := NewWithT(t)
	store := savedWith(t, map[string]string{"logs/ns/etcd-0/etcd.log": "", "logs/ns/etcd-0/a.log/b": "", "private.log": "hunter2"})
	g.Expect(store.ReadLog(t.Context(), "ns", snapshot.LogSource{Pod: "etcd-0", Container: "etcd"})).To(BeEmpty())
	g.Expect(store.ReadLog(t.Context(), "ns", lastRun)).Error().To(MatchError(observe.ErrNoLog))
	g.Expect(store.ReadLog(t.Context(), "ns", snapshot.LogSource{Pod: "../..", Container: "private"})).Error().To(MatchError(observe.ErrNoLog))
	g.Expect(store.ReadLog(t.Context(), "ns", snapshot.LogSource{Pod: "etcd-0", Container: "a"})).Error().To(MatchError(ContainSubstring("not a regular file")))
}
