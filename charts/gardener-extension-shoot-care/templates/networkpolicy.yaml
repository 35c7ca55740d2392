{{- $access := (include "values" . | fromJson).alertmanagerAccess }}
{{- if $access.enabled }}
{{- /* A default in values.yaml would be merged into the user's labels. */}}
{{- $pods := $access.podLabels | default (dict "component" "alertmanager" "alertmanager" "seed") }}
# Gardener denies all traffic in both namespaces, and alertmanager-seed's Service has no policy for extensions to join.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: egress-from-shoot-care-to-alertmanager
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "labels" . | nindent 6 }}
  policyTypes: [Egress]
  egress:
    - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ required "alertmanagerAccess.namespace is missing" $access.namespace | quote }}}
          podSelector:
            matchLabels: {{ toJson $pods }}
      ports: [{port: {{ required "alertmanagerAccess.port is missing" $access.port | int }}, protocol: TCP}]
{{- /*
Another namespace may be missing, which would fail the installation. Or it may have no policy yet, and ours would then shut out
that Alertmanager's other clients.
*/}}
{{- if eq $access.namespace "garden" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ingress-to-alertmanager-from-shoot-care
  namespace: garden
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{ toJson $pods }}
  policyTypes: [Ingress]
  ingress:
    - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: {{ quote .Release.Namespace }}}
          podSelector:
            matchLabels:
              {{- include "labels" . | nindent 14 }}
      ports: [{port: {{ int $access.port }}, protocol: TCP}]
{{- end }}
{{- end }}
