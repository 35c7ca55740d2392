package monitoring_test

import (
	"context"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/VictoriaMetrics/metricsql"
	gardencorev1beta1 "github.com/gardener/gardener/pkg/apis/core/v1beta1"
	. "github.com/onsi/gomega"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/fleet"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/httpfault"
	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/landscape"
)

// One node is held and one is under repair, one risk is open and one is not checked, so that every series which comes and goes
// is there.
const config = `
syncPeriod: 2s
notifications: [{name: events, type: event}]
remediation:
  policies:
  - name: held
    nodeSelector: {matchLabels: {worker.gardener.cloud/pool: gpu}}
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    stormCooldown: 0s
    maxPerHour: 0
  - name: repaired
    unhealthyConditions: [{type: Ready, status: Unknown, duration: 1s}]
    stormCooldown: 0s
    steps: [{restartServices: {}, timeout: 1h}]
`

func TestTheOperatorServesWhatRulesAndDashboardUse(t *testing.T) {
	t.Parallel()
	g, ctx := NewWithT(t), t.Context()
	g.SetDefaultEventuallyTimeout(3 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(300 * time.Millisecond)
	queries := dashboardQueries(t)
	for _, rule := range rules(t).Spec.Groups[0].Rules {
		queries = append(queries, rule.Expr.String())
	}
	var used []string
	for _, query := range queries {
		parsed, err := metricsql.Parse(query)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(uses(parsed)).NotTo(BeEmpty(), query)
		used = append(used, uses(parsed)...)
	}

	land, err := landscape.Start(ctx, landscape.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { g.Expect(land.Stop()).To(Succeed()) })
	shoot, err := land.AddShoot(ctx, landscape.ShootOptions{NoExtension: true})
	g.Expect(err).NotTo(HaveOccurred())
	proxy, err := httpfault.ForShoot(ctx, land, shoot)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(proxy.Close)
	proxy.Add(httpfault.Rule{Match: httpfault.Any("/poddisruptionbudgets"), Status: http.StatusForbidden})
	g.Expect(shoot.CreateExtension(ctx)).To(Succeed())
	operator, err := land.StartOperator(ctx, landscape.OperatorOptions{Config: config, LeaderElection: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(shoot.Nodes.SetFault(ctx, "general-1", fleet.Wedged)).To(Succeed())
	g.Expect(shoot.Nodes.SetFault(ctx, "gpu-1", fleet.Wedged)).To(Succeed())

	g.Expect(shoot.Update(ctx, func(s *gardencorev1beta1.Shoot) {
		s.Status.Constraints = []gardencorev1beta1.Condition{{Type: "CACertificateValiditiesAcceptable", Status: "False", Reason: "ExpiringCACertificates"}}
	})).To(Succeed())

	served := func() ([]string, error) { return series(ctx, operator) }
	g.Eventually(served).Should(ContainElements(sets.List(sets.New(used...))))
	g.Expect(served()).NotTo(ContainElement(Or(HaveSuffix("=general-1"), HaveSuffix("=gpu-1"))), "no series is about one node")

	g.Expect(served()).To(ContainElement(HaveSuffix("=" + shoot.Namespace)))
	g.Expect(shoot.DeleteExtension(ctx)).To(Succeed())
	g.Eventually(served).ShouldNot(ContainElement(HaveSuffix("=" + shoot.Namespace)))
}

// uses returns each metric in the query, and as "metric label" the labels that it is filtered or grouped by.
func uses(query metricsql.Expr) (used []string) {
	metricsql.VisitAll(query, func(e metricsql.Expr) {
		switch e := e.(type) {
		case *metricsql.MetricExpr:
			filters := slices.Concat(e.LabelFilterss...)
			used = append(used, filters[0].Value)
			for _, filter := range filters[1:] {
				used = append(used, filters[0].Value+" "+filter.Label)
			}
		case *metricsql.AggrFuncExpr:
			metric, _, _ := strings.Cut(uses(e.Args[len(e.Args)-1])[0], " ")
			for _, label := range e.Modifier.Args {
				used = append(used, metric+" "+label)
			}
		}
	})
	return used
}

// series returns what is served as "metric", "metric label" and "metric label=value".
func series(ctx context.Context, operator *landscape.Operator) ([]string, error) {
	families, err := operator.Metrics(ctx)
	if err != nil {
		return nil, err
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	served := sets.New[string]()
	for _, sample := range samples {
		name := string(sample.Metric[model.MetricNameLabel])
		for label, value := range sample.Metric {
			served.Insert(name, name+" "+string(label), name+" "+string(label)+"="+string(value))
		}
	}
	return sets.List(served), err
}
