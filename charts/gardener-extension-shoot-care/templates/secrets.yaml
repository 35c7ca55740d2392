{{- /* What the seed would refuse is left out, since Gardener would hold every Shoot for it. The channel reports what it lacks. */}}
{{- range $name, $data := (include "values" . | fromJson).notificationSecrets }}
{{- if and (kindIs "map" $data) (le (len $name) 253) (regexMatch `^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$` $name) }}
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
  {{- if and $value (regexMatch `^\.?[-\w][-.\w]{0,251}$` $key) }}
  {{ quote $key }}: {{ kindIs "string" $value | ternary $value (toJson $value) | b64enc | quote }}
  {{- end }}
  {{- end }}
{{- end }}
{{- end }}
