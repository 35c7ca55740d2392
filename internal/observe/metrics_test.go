package observe

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"

	. "github.com/onsi/gomega"
)

const (
	ourLine   = StorageSizeSeries + `{storage_cluster_id="etcd-0"} 7.4e+09`
	otherLine = `apiserver_request_duration_seconds_bucket{component="apiserver",dry_run="",group="apps",resource="deployments",` +
		`scope="cluster",subresource="",verb="LIST",version="v1",le="0.005"} 17` + "\n"
)

// endless repeats a text.
type endless struct{ text, rest string }

func (e *endless) Read(into []byte) (int, error) {
	if e.rest == "" {
		e.rest = e.text
	}
	n := copy(into, e.rest)
	e.rest = e.rest[n:]
	return n, nil
}

func TestOnlyOurSeriesAreKept(t *testing.T) {
	g := NewWithT(t)
	g.Expect(OurSeries(strings.NewReader("# TYPE " + StorageSizeSeries + " gauge\r\n" + otherLine + "  " + ourLine + " \r\n\n" + ourLine))).
		To(BeEquivalentTo(ourLine + "\n" + ourLine + "\n"))
	for limit, metrics := range map[string]io.Reader{
		"256 MiB":        &endless{text: strings.Repeat(otherLine, 1000)},
		"256 KiB":        &endless{text: ourLine + "\n"},
		"a line of":      &endless{text: "a"},
		"unexpected EOF": io.MultiReader(strings.NewReader(ourLine), iotest.ErrReader(io.ErrUnexpectedEOF)),
	} {
		g.Expect(OurSeries(metrics)).Error().To(MatchError(ContainSubstring(limit)))
	}
}

func BenchmarkOurSeries(b *testing.B) {
	metrics := strings.Repeat(otherLine, 30_000) + ourLine
	b.SetBytes(int64(len(metrics)))
	b.ReportAllocs()
	for b.Loop() {
		if kept, err := OurSeries(strings.NewReader(metrics)); err != nil || len(kept) == 0 {
			b.Fatal(err)
		}
	}
}
