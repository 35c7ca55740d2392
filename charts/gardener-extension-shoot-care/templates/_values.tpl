{{/*
These templates take whatever `config` holds, and never fail for it. A chart that cannot be rendered keeps every Shoot of a
new seed waiting, so mistakes are passed on to the operator, which reports them.
*/}}

{{/* This seed's values, as JSON: the chart's, with each matching override laid over them. */}}
{{- define "values" -}}
{{- include "overridden" (dict "root" . "assumed" -1) }}
{{- end }}

{{/* The same, as if the Seed had the labels of the override with the index .assumed. */}}
{{- define "overridden" -}}
{{- $values := omit .root.Values "gardener" "overrides" | deepCopy }}
{{- $seed := (.root.Values.gardener).seed | default dict }}
{{- $name := $seed.name | default (.root.Values.standalone).seedName }}
{{- $labels := $seed.labels | default dict }}
{{- range $i, $override := .root.Values.overrides }}
  {{- $labelled := true }}
  {{- range $key, $value := .seedLabels }}
    {{- $labelled = and $labelled (hasKey $labels $key) (eq (get $labels $key) $value) }}
  {{- end }}
  {{- if and (or (not (hasKey . "seedNames")) (has $name .seedNames)) (or $labelled (eq $i $.assumed)) }}
    {{- include "merge" (dict "into" $values "from" (deepCopy .values)) }}
  {{- end }}
{{- end }}
{{- toJson $values }}
{{- end }}

{{/* Lays .from over .into. Unlike Helm's own merge it hides no mistake: a blank is copied, and a map replaces no other value. */}}
{{- define "merge" -}}
{{- range $key, $value := .from }}
  {{- if not (and (kindIs "map" $value) (hasKey $.into $key)) }}
    {{- $_ := set $.into $key $value }}
  {{- else if kindIs "map" (get $.into $key) }}
    {{- include "merge" (dict "into" (get $.into $key) "from" $value) }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "configuration" -}}
{{- $config := include "values" . | fromJson | dig "config" dict }}
{{- if kindIs "map" $config }}
  {{- $typed := dict "apiVersion" "care.extensions.gardener.cloud/v1alpha1" "kind" "ControllerConfiguration" }}
  {{- include "merge" (dict "into" $typed "from" $config) }}
  {{- toYaml $typed }}
{{- else }}
  {{- /* In a list even a blank is refused, which by itself would mean the defaults. */}}
  {{- toYaml (list $config) }}
{{- end }}
{{- end }}

{{/* Given values as JSON: their settings for repairs if they let nodes be repaired, or else nothing. */}}
{{- define "repairSettings" -}}
{{- $config := fromJson . | dig "config" dict }}
{{- if kindIs "map" $config }}
  {{- $conditions := dig "conditions" dict $config }}
  {{- $remediation := dig "remediation" dict $config }}
  {{- if and (kindIs "map" $conditions) (has (dig "target" "extension" $conditions) (list "extension" "shoot"))
             (kindIs "map" $remediation) (eq (dig "mode" "Enabled" $remediation | toString) "Enabled") }}
    {{- omit $remediation "mode" | toJson }}
  {{- end }}
{{- end }}
{{- end }}

{{/*
Says why this seed may not repair although its values let it, or nothing. gardenlet removes labels from its Seed, so the seed
may have lost one that restrained its repairs.
*/}}
{{- define "valuesError" -}}
{{- $settings := include "repairSettings" (include "values" .) }}
{{- $restraining := list }}
{{- range $i, $_ := .Values.overrides }}
  {{- if and $settings (ne $settings (include "repairSettings" (include "overridden" (dict "root" $ "assumed" $i)))) }}
    {{- $restraining = append $restraining (printf "overrides[%d]" $i) }}
  {{- end }}
{{- end }}
{{- with $restraining -}}
{{ join ", " . }}: repairs depend on seedLabels, which gardenlet may have removed from this Seed; use seedNames
{{- end }}
{{- end }}
