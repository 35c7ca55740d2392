{{- if (include "values" . | fromJson).monitoring.scrape }}
# Prometheus scrapes the pods. From this Service, gardener-resource-manager makes the network policies that let it.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "name" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
  annotations:
    networking.resources.gardener.cloud/from-all-seed-scrape-targets-allowed-ports: '[{"port":8080,"protocol":"TCP"}]'
    networking.resources.gardener.cloud/namespace-selectors: '[{"matchLabels":{"kubernetes.io/metadata.name":"garden"}}]'
    networking.resources.gardener.cloud/pod-label-selector-namespace-alias: extensions
spec:
  clusterIP: None
  selector:
    {{- include "labels" . | nindent 4 }}
  ports:
    - {name: metrics, port: 8080, targetPort: 8080, protocol: TCP}
{{- end }}
