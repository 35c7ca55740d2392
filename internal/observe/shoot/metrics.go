package shoot

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"time"

	v1beta1constants "github.com/gardener/gardener/pkg/apis/core/v1beta1/constants"
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"github.com/samber/lo"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

const (
	// sizeKeptFor bridges reads without a size. The API server leaves it out if etcd takes a second to answer.
	sizeKeptFor = time.Hour
	// Each replica of the API server lists the deprecated APIs that it has served since it started. So one that is missing may
	// still be in use, by another replica's clients or by a daily job.
	useKeptFor = 25 * time.Hour
	// fastGrowth is in bytes a minute. A slower database takes over an hour and a half for the last fifth of Gardener's quota.
	fastGrowth = 16 << 20
	// maxDeprecatedAPIs bounds what the reads of that time add up to.
	maxDeprecatedAPIs = 200
)

func (r Reader) metrics(ctx context.Context, _ Wants) snapshot.Part[snapshot.APIServerMetrics] {
	series, err := observe.ReadMetrics(ctx, r.Cluster)
	if err != nil {
		return observe.Part(snapshot.APIServerMetrics{}, err)
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(bytes.NewReader(series))
	if parsing, malformed := lo.ErrorsAs[expfmt.ParseError](err); malformed {
		// Its line's number is not that in the whole text.
		err = fmt.Errorf("a series is malformed: %s", parsing.Msg)
	}
	if err != nil {
		return observe.Part(snapshot.APIServerMetrics{}, err)
	}

	now := r.Clock.Now()
	m := r.recentMetrics(now)
	for etcd, size := range databaseSizes(families[observe.StorageSizeSeries]) {
		before, known := m.Databases[etcd]
		m.Databases[etcd] = snapshot.Database{Bytes: size, ReadAt: now, Growing: known && size-before.Bytes > fastGrowth*now.Sub(before.ReadAt).Minutes()}
	}
	for _, sample := range families[observe.DeprecatedAPISeries].GetMetric() {
		api := snapshot.DeprecatedAPI{
			Group: label(sample, "group"), Version: label(sample, "version"), Resource: label(sample, "resource"),
			RemovedIn: label(sample, "removed_release"),
		}
		_, known := m.DeprecatedAPIs[api]
		// The versions of custom resources have no release that removes them.
		if api.RemovedIn != "" && sample.GetUntyped().GetValue() > 0 && (known || len(m.DeprecatedAPIs) < maxDeprecatedAPIs) {
			m.DeprecatedAPIs[api] = now
		}
	}
	return observe.Part(m, nil)
}

// recentMetrics returns a copy of what earlier reads have shown, and still counts.
func (r Reader) recentMetrics(now time.Time) snapshot.APIServerMetrics {
	m := snapshot.APIServerMetrics{Databases: map[string]snapshot.Database{}, DeprecatedAPIs: map[snapshot.DeprecatedAPI]time.Time{}}
	if r.Polling {
		m.Since = now
	}
	if r.Previous != nil {
		before := r.Previous.Metrics.Value
		m.Since = before.Since
		maps.Copy(m.Databases, before.Databases)
		maps.Copy(m.DeprecatedAPIs, before.DeprecatedAPIs)
	}
	maps.DeleteFunc(m.Databases, func(_ string, d snapshot.Database) bool { return now.Sub(d.ReadAt) > sizeKeptFor })
	maps.DeleteFunc(m.DeprecatedAPIs, func(_ snapshot.DeprecatedAPI, seen time.Time) bool { return now.Sub(seen) > useKeptFor })
	return m
}

// databaseSizes returns the sizes by the name of the Etcd. The API server calls its own etcd "etcd-0", and gives the next numbers
// to the overrides, which in Gardener all lead to etcd-events.
func databaseSizes(family *dto.MetricFamily) map[string]float64 {
	sizes := map[string]float64{}
	for _, sample := range family.GetMetric() {
		etcd := lo.Ternary(label(sample, "storage_cluster_id") == "etcd-0", v1beta1constants.ETCDMain, v1beta1constants.ETCDEvents)
		// This leaves out NaN and infinity too.
		if size := sample.GetUntyped().GetValue(); size > sizes[etcd] && size < 1<<60 {
			sizes[etcd] = size
		}
	}
	return sizes
}

func label(sample *dto.Metric, name string) string {
	pair, _ := lo.Find(sample.GetLabel(), func(pair *dto.LabelPair) bool { return pair.GetName() == name })
	return pair.GetValue()
}
