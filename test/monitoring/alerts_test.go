package monitoring_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/yaml"
)

func TestEveryAlertFiresAndClears(t *testing.T) {
	t.Parallel()
	g, rule, dir, cases := NewWithT(t), rules(t), t.TempDir(), read(t, "testdata/alerts_test.yaml")
	g.Expect(rule.Labels).To(HaveKeyWithValue("prometheus", "seed"))
	writeYAML(t, filepath.Join(dir, "alerts.yaml"), rule.Spec)
	g.Expect(os.WriteFile(filepath.Join(dir, "test.yaml"), cases, 0o600)).To(Succeed())
	g.Expect(string(run(t, "promtool", "test", "rules", filepath.Join(dir, "test.yaml")))).To(ContainSubstring("SUCCESS"))

	var suite struct {
		Tests []struct {
			Steps []struct {
				Alert  string     `json:"alertname"`
				Firing []struct{} `json:"exp_alerts"`
			} `json:"alert_rule_test"`
		} `json:"tests"`
	}
	g.Expect(yaml.Unmarshal(cases, &suite)).To(Succeed())
	firing := map[string][]bool{}
	for _, test := range suite.Tests {
		for _, step := range test.Steps {
			firing[step.Alert] = append(firing[step.Alert], len(step.Firing) > 0)
		}
	}
	runbook := string(read(t, "../../docs/runbook.md"))
	g.Expect(rule.Spec.Groups).To(HaveExactElements(HaveField("Rules", HaveLen(len(firing)))))
	for _, alert := range rule.Spec.Groups[0].Rules {
		g.Expect(firing).To(HaveKeyWithValue(alert.Alert, []bool{false, true, false}))
		g.Expect(alert.Annotations).To(HaveKeyWithValue("runbook", "docs/runbook.md#"+strings.ToLower(alert.Alert)))
		g.Expect(runbook).To(ContainSubstring("\n## " + alert.Alert + "\n"))
	}
}

func TestTheDashboardsQueriesAreValidPromQL(t *testing.T) {
	t.Parallel()
	group := monitoringv1.RuleGroup{Name: "dashboard"}
	for _, query := range dashboardQueries(t) {
		group.Rules = append(group.Rules, monitoringv1.Rule{Record: "panel", Expr: intstr.FromString(query), Labels: map[string]string{"query": query}})
	}
	path := writeYAML(t, filepath.Join(t.TempDir(), "queries.yaml"), monitoringv1.PrometheusRuleSpec{Groups: []monitoringv1.RuleGroup{group}})
	NewWithT(t).Expect(string(run(t, "promtool", "check", "rules", path))).To(ContainSubstring("SUCCESS"))
}
