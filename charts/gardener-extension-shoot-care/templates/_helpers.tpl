{{- define "name" -}}
gardener-extension-shoot-care
{{- end }}

{{- define "labels" -}}
app.kubernetes.io/name: {{ include "name" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{/* This seed's values, as JSON: the chart's, with each matching override laid over them. */}}
{{- define "values" -}}
{{- $values := omit .Values "gardener" "overrides" | deepCopy }}
{{- $labels := ((.Values.gardener).seed).labels | default dict }}
{{- range .Values.overrides }}
  {{- $matches := true }}
  {{- range $key, $value := .seedLabels }}
    {{- $matches = and $matches (hasKey $labels $key) (eq (get $labels $key) $value) }}
  {{- end }}
  {{- if $matches }}
    {{- $values = mustMergeOverwrite $values (deepCopy .values) }}
  {{- end }}
{{- end }}
{{- toJson $values }}
{{- end }}

{{- define "configuration" -}}
apiVersion: care.extensions.gardener.cloud/v1alpha1
kind: ControllerConfiguration
{{- with (include "values" . | fromJson).config }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* The resource of a kind, by the rules that nearly all kinds follow. */}}
{{- define "plural" -}}
{{- $kind := lower . }}
{{- if eq $kind "endpoints" }}{{ $kind }}
{{- else if regexMatch "(s|x|ch|sh)$" $kind }}{{ $kind }}es
{{- else if regexMatch "[^aeiou]y$" $kind }}{{ trimSuffix "y" $kind }}ies
{{- else }}{{ $kind }}s
{{- end }}
{{- end }}
