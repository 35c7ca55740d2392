package dump

import (
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
)

func TestMetricsGiveTheSameHoweverTheyWereSaved(t *testing.T) {
	const size = observe.StorageSizeSeries + `{storage_cluster_id="etcd-0"} 7.4e+09`
	g := NewWithT(t)
	for _, saveAs := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)} {
		saved, err := saveAs.NewEncoder().String(size + "\r\nup 1\r\n")
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(savedWith(t, map[string]string{"metrics.txt": saved}).ReadMetrics(t.Context())).To(BeEquivalentTo(size + "\n"))
	}
	named, err := Load(nil, filepath.Join(savedWith(t, map[string]string{"metrics.txt": size}).Directories[0], "metrics.txt"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(named.ReadMetrics(t.Context())).To(BeEquivalentTo(size + "\n"))
	g.Expect(savedWith(t, map[string]string{"logs/a": ""}).ReadMetrics(t.Context())).Error().To(MatchError(observe.ErrNoMetrics))
}
