{{- define "name" -}}
gardener-extension-shoot-care
{{- end }}

{{- define "labels" -}}
app.kubernetes.io/name: {{ include "name" . }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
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

{{/* A quantity, in any form that Kubernetes takes, as a number. */}}
{{- define "amount" -}}
{{- $unit := toString . | regexFind "[A-Za-z]*$" }}
{{- $factors := dict "" 1 "n" 1e-9 "u" 1e-6 "m" 1e-3 "k" 1e3 "M" 1e6 "G" 1e9 "T" 1e12 "P" 1e15 "E" 1e18
                     "Ki" 0x1p10 "Mi" 0x1p20 "Gi" 0x1p30 "Ti" 0x1p40 "Pi" 0x1p50 "Ei" 0x1p60 }}
{{- mulf (toString . | trimSuffix $unit) (get $factors $unit) }}
{{- end }}
