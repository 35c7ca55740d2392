package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	monitoringv1 "github.com/prometheus-operator/prometheus-operator/pkg/apis/monitoring/v1"
	"github.com/prometheus/client_golang/prometheus"
	crmetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
	"sigs.k8s.io/yaml"

	_ "github.com/shoot-care/gardener-extension-shoot-care/internal/controller/notify" // It registers its metrics.
	"github.com/shoot-care/gardener-extension-shoot-care/internal/metrics"
)

// A description shows what it holds only as text.
var description = regexp.MustCompile(`fqName: "(shootcare_\w+)", help: "(.*?)", .*variableLabels: \{(.*)\}\}`)

func metricsTable() (string, error) {
	registry, ok := crmetrics.Registry.(prometheus.Collector)
	if !ok {
		return "", errors.New("the registry cannot describe its metrics")
	}
	descriptions := make(chan *prometheus.Desc)
	go func() {
		defer close(descriptions)
		registry.Describe(descriptions)
		(&metrics.Shoots{}).Describe(descriptions)
	}()
	var rows []string
	for desc := range descriptions {
		if match := description.FindStringSubmatch(desc.String()); match != nil {
			series := strings.TrimSuffix(match[1]+"{"+match[3]+"}", "{}")
			rows = append(rows, tableRow("`"+series+"`", match[2]))
		} else if strings.Contains(desc.String(), "shootcare_") {
			return "", fmt.Errorf("cannot read %s", desc)
		}
	}
	slices.Sort(rows)
	return tableHeader("Metric and labels", "Meaning") + strings.Join(rows, ""), nil
}

func alertsTable() (string, error) {
	data, err := os.ReadFile("charts/gardener-extension-shoot-care/files/alerts.yaml")
	if err != nil {
		return "", err
	}
	var rules monitoringv1.PrometheusRuleSpec
	if err := yaml.UnmarshalStrict(data, &rules); err != nil {
		return "", err
	}
	placeholders := strings.NewReplacer("{{ $labels.", "*", "{{ $value", "*n", " }}", "*")
	table := tableHeader("Alert", "Severity", "Says")
	for _, group := range rules.Groups {
		for _, rule := range group.Rules {
			link := fmt.Sprintf("[%s](%s)", rule.Alert, strings.TrimPrefix(rule.Annotations["runbook"], "docs/"))
			table += tableRow(link, rule.Labels["severity"], placeholders.Replace(rule.Annotations["summary"]))
		}
	}
	return table, nil
}
