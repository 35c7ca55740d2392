package shoot_test

import (
	"fmt"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	testingclock "k8s.io/utils/clock/testing"

	"github.com/shoot-care/gardener-extension-shoot-care/internal/observe/shoot"
	"github.com/shoot-care/gardener-extension-shoot-care/internal/testing/fixture"
	"github.com/shoot-care/gardener-extension-shoot-care/pkg/snapshot"
)

func TestMetricsAreRememberedFromReadToRead(t *testing.T) {
	const used = `apiserver_requested_deprecated_apis{resource="flows",removed_release="1.34"} 1`
	g, clock := NewWithT(t), testingclock.NewFakeClock(fixture.Now)
	reader := shoot.Reader{Clock: clock, Polling: true}
	read := func(after time.Duration, metrics string) snapshot.APIServerMetrics {
		clock.Step(after)
		reader.Cluster = (&fixture.Shoot{Metrics: metrics}).ShootCluster()
		reader.Previous = new(reader.ReadAll(t.Context(), shoot.Wants{}, snapshot.Part[snapshot.Healthz]{}))
		return reader.Previous.Metrics.Value
	}
	size := func(mebibytes int) string {
		return fmt.Sprint(`apiserver_storage_size_bytes{storage_cluster_id="etcd-0"} `, mebibytes<<20, "\n")
	}
	main := func(mebibytes float64, growing bool) OmegaMatcher {
		return HaveField("Databases", HaveKeyWithValue("etcd-main", And(HaveField("Bytes", mebibytes*(1<<20)), HaveField("Growing", growing))))
	}

	g.Expect(read(0, size(100)+used)).To(main(100, false))
	g.Expect(read(10*time.Minute, size(6000))).To(main(6000, true))
	g.Expect(read(time.Minute, size(6020))).To(main(6020, true))
	g.Expect(read(10*time.Minute, size(6120))).To(main(6120, false))
	g.Expect(read(time.Hour, "up 1")).To(main(6120, false))
	g.Expect(read(23*time.Hour, "up 1")).To(And(HaveField("Databases", BeEmpty()), HaveField("DeprecatedAPIs", HaveLen(1))))
	g.Expect(read(time.Hour, "up 1")).To(And(HaveField("Since", fixture.Now), HaveField("DeprecatedAPIs", BeEmpty())))
}

func TestTooManyWebhooksAreRefused(t *testing.T) {
	many, services := make([]string, 501), fixture.WebhookConfiguration("a", make([]string, 101)...)
	for i, hook := range services.Webhooks {
		hook.ClientConfig.Service.Name = fmt.Sprint("s", i)
	}
	for limit, cluster := range map[string]fixture.Cluster{"500 webhooks": {fixture.WebhookConfiguration("a", many...)}, "100 Services": {services}} {
		in := shoot.Reader{Cluster: cluster}.ReadAll(t.Context(), shoot.Wants{}, snapshot.Part[snapshot.Healthz]{})
		NewWithT(t).Expect(in.Webhooks.Err).To(MatchError(ContainSubstring(limit)))
	}
}
