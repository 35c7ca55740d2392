{{- $vpa := (include "values" . | fromJson).vpa }}
{{- if $vpa.enabled }}
apiVersion: autoscaling.k8s.io/v1
kind: VerticalPodAutoscaler
metadata:
  name: {{ include "name" . }}
  namespace: {{ .Release.Namespace }}
  labels:
    {{- include "labels" . | nindent 4 }}
spec:
  targetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: {{ include "name" . }}
  updatePolicy:
    updateMode: {{ quote $vpa.updateMode }}
  resourcePolicy:
    containerPolicies:
      - containerName: {{ include "name" . }}
        # GOMEMLIMIT would not follow a limit that moves.
        controlledValues: RequestsOnly
        {{- with $vpa.minAllowed }}
        minAllowed:
          {{- toYaml . | nindent 10 }}
        {{- end }}
{{- end }}
