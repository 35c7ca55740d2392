{{- if (include "values" . | fromJson).monitoring.dashboard.enabled }}
# The seed's Plutono looks for this label in its own namespace only.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "name" . }}-dashboard
  namespace: garden
  labels:
    {{- include "labels" . | nindent 4 }}
    dashboard.monitoring.gardener.cloud/seed: "true"
data:
  shoot-care.json: |
    {{- .Files.Get "files/dashboard.json" | nindent 4 }}
{{- end }}
