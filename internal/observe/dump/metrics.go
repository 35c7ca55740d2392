package dump

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/document"
)

// metricsFile is what kubectl get --raw /metrics prints, in the directory of a shoot's objects.
const metricsFile = "metrics.txt"

// Metrics are our series of the API server's /metrics, or why there are none.
type Metrics struct {
	Series string `json:"series,omitempty"`
	Error  string `json:"error,omitempty"`
}

// ReadMetrics implements observe.MetricsReader. Of several Directories, the first that has the file counts.
func (s *Store) ReadMetrics(context.Context) ([]byte, error) {
	for _, directory := range s.Directories {
		file, _, err := openRegular(filepath.Join(directory, metricsFile))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		series, err := observe.OurSeries(document.NewUTF8Reader(file))
		return series, errors.Join(err, file.Close())
	}
	switch {
	case s.Receipt == nil || s.Receipt.Metrics == nil:
		return nil, observe.ErrNoMetrics
	case s.Receipt.Metrics.Error != "":
		return nil, errors.New(s.Receipt.Metrics.Error)
	}
	return []byte(s.Receipt.Metrics.Series), nil
}

// ReadMetrics implements observe.MetricsReader.
func (r *Recorder) ReadMetrics(ctx context.Context) ([]byte, error) {
	series, err := observe.ReadMetrics(ctx, r.cluster)
	r.Receipt.Metrics = &Metrics{Series: string(series)}
	if err != nil {
		r.Receipt.Metrics.Error = observe.Explain(err).Error()
	}
	return series, err
}
