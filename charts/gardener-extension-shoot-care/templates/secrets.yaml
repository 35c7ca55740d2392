{{- range $name, $data := (include "values" . | fromJson).notificationSecrets }}
---
apiVersion: v1
kind: Secret
metadata:
  name: {{ quote $name }}
  namespace: {{ $.Release.Namespace }}
  labels:
    {{- include "labels" $ | nindent 4 }}
data:
  {{- range $key, $value := $data }}
  {{ quote $key }}: {{ b64enc $value | quote }}
  {{- end }}
{{- end }}
