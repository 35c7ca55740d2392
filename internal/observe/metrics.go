package observe

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

// The series of a shoot's API server that we read.
const (
	StorageSizeSeries   = "apiserver_storage_size_bytes"
	DeprecatedAPISeries = "apiserver_requested_deprecated_apis"
)

const (
	maxMetricsBytes = 256 << 20
	// maxSeriesBytes has room for a thousand deprecated APIs.
	maxSeriesBytes = 256 << 10
)

// ErrNoMetrics says that a shoot's saved objects come without its metrics.
var ErrNoMetrics = errors.New("no metrics.txt was saved")

// MetricsReader is a shoot, live or saved, that has its API server's /metrics.
type MetricsReader interface {
	// ReadMetrics returns what OurSeries keeps of them.
	ReadMetrics(ctx context.Context) ([]byte, error)
}

// ReadMetrics returns our series of the cluster's metrics, if it has any.
func ReadMetrics(ctx context.Context, cluster client.Reader) ([]byte, error) {
	if reader, ok := cluster.(MetricsReader); ok {
		return reader.ReadMetrics(ctx)
	}
	return nil, ErrNoMetrics
}

// OurSeries reads Prometheus's text format, and returns the lines of our series. It holds one line of the rest at a time.
func OurSeries(metrics io.Reader) (kept []byte, _ error) {
	limited := &io.LimitedReader{R: metrics, N: maxMetricsBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(make([]byte, 32<<10), maxSeriesBytes)
	for lines.Scan() && len(kept) <= maxSeriesBytes {
		line := bytes.TrimSpace(lines.Bytes())
		if bytes.HasPrefix(line, []byte(StorageSizeSeries)) || bytes.HasPrefix(line, []byte(DeprecatedAPISeries)) {
			kept = append(append(kept, line...), '\n')
		}
	}
	switch {
	case limited.N == 0:
		return nil, snapshot.Limitf("the metrics are larger than the limit of %d MiB", maxMetricsBytes>>20)
	case len(kept) > maxSeriesBytes, errors.Is(lines.Err(), bufio.ErrTooLong):
		return nil, snapshot.Limitf("a line of the metrics, or the series that we read, exceed the limit of %d KiB", maxSeriesBytes>>10)
	}
	if err := lines.Err(); err != nil {
		return nil, err
	}
	return kept, nil
}
