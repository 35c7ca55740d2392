// Package monitoring_test tests the chart's alerts and dashboard, with promtool and against the running operator.
package monitoring_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/shoot-care/gardener-extension-shoot-care/test/internal/repo"
)

// run runs a program from bin/tools, or else from the path.
func run(t *testing.T, tool string, args ...string) []byte {
	t.Helper()
	path, err := repo.Tool(tool)
	if err != nil {
		path = tool
	}
	output, err := exec.CommandContext(t.Context(), path, args...).CombinedOutput()
	NewWithT(t).Expect(err).NotTo(HaveOccurred(), "%s (hack/tools.sh %s gets the program)", output, tool)
	return output
}

func render[T any](t *testing.T, template, value string) (object T) {
	manifest := run(t, "helm", "template", "care", "../../charts/gardener-extension-shoot-care", "--namespace=extension-shoot-care",
		"--set=standalone.seedName=seed,standalone.gardenKubeconfigSecret=garden", "--set=monitoring."+value+".enabled=true", "--show-only=templates/"+template)
	NewWithT(t).Expect(yaml.UnmarshalStrict(manifest, &object)).To(Succeed())
	return object
}

func rules(t *testing.T) monitoringv1.PrometheusRule {
	return render[monitoringv1.PrometheusRule](t, "prometheusrule.yaml", "prometheusRule")
}

func dashboardQueries(t *testing.T) (queries []string) {
	g := NewWithT(t)
	configMap := render[corev1.ConfigMap](t, "dashboard.yaml", "dashboard")
	g.Expect(configMap.Labels).To(HaveKeyWithValue("dashboard.monitoring.gardener.cloud/seed", "true"))
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	g.Expect(json.Unmarshal([]byte(configMap.Data["shoot-care.json"]), &dashboard)).To(Succeed())
	g.Expect(dashboard.Panels).NotTo(BeEmpty())
	for _, panel := range dashboard.Panels {
		g.Expect(panel.Targets).NotTo(BeEmpty())
		for _, target := range panel.Targets {
			queries = append(queries, strings.ReplaceAll(target.Expr, "$__range", "6h"))
		}
	}
	return queries
}

func writeYAML(t *testing.T, path string, value any) string {
	data, err := yaml.Marshal(value)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	NewWithT(t).Expect(os.WriteFile(path, data, 0o600)).To(Succeed())
	return path
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return data
}
