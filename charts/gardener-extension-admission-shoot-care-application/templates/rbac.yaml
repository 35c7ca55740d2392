{{- $account := ((.Values.gardener).virtualCluster).serviceAccount }}
{{- if not $account }}
{{- $account = dict "name" (include "name" .) "namespace" .Release.Namespace }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $account.name }}
  namespace: {{ $account.namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
automountServiceAccountToken: false
---
{{- end }}
# The webhook reads no Shoots: each request brings the one that it is about.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "name" . }}
  labels:
    {{- include "labels" . | nindent 4 }}
rules:
  # It registers itself, and keeps its CA there. Kubernetes cannot limit create to a name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    verbs: [create]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [{{ include "name" . }}]
    verbs: [get, patch]
  # This namespace owns the registration, which is therefore deleted with it.
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [{{ .Release.Namespace | quote }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ include "name" . }}
  labels:
    {{- include "labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ include "name" . }}
subjects:
  - kind: ServiceAccount
    name: {{ $account.name }}
    namespace: {{ $account.namespace }}
