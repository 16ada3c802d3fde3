{{- /* Warns of a queue label on a kind that is not enabled. On standby, Kueue may still queue it. */}}
{{- $config := include "sluiceway.config" . | fromYaml }}
{{- $known := .Files.Get "files/job-kinds.yaml" | fromYaml }}
{{- $queued := include "sluiceway.jobRules" (list . "queued") | fromYamlArray }}
{{- $external := list }}
{{- range dig "integrations" "externalFrameworks" nil $config }}
  {{- $external = append $external (regexReplaceAll "^([^.]+)[.][^.]+" . "${1}") }}
{{- end }}
{{- $rules := list }}
{{- range $known.known }}
  {{- if not (or (has .rule $queued) (has (printf "%s.%s" .kind (first .rule.apiGroups)) $external)) }}
    {{- $rules = append $rules .rule }}
  {{- end }}
{{- end }}
{{- if and $rules (not .Values.standby) }}
  {{- $constraints := (first $known.warning).spec.matchConstraints }}
  {{- $_ := set $constraints "resourceRules" $rules }}
  {{- $_ := set $constraints "namespaceSelector" (include "sluiceway.namespaceSelector" . | fromYaml) }}
  {{- range $known.warning }}
    {{- $_ := set .metadata "labels" (include "sluiceway.labels" $ | fromYaml) }}
---
{{ toYaml . }}
  {{- end }}
{{- end }}
