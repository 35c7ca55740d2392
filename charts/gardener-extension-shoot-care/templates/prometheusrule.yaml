{{- if (include "values" . | fromJson).monitoring.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: seed-shoot-care
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
    # The seed Prometheus, which scrapes extensions, takes rules with this label from every namespace.
    prometheus: seed
spec:
  {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
