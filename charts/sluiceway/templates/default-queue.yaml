{{- /* Refuses what a default LocalQueue should have taken, if the webhook that fails open gave no answer. */}}
{{- $config := include "sluiceway.config" . | fromYaml }}
{{- $known := .Files.Get "files/job-kinds.yaml" | fromYaml }}
{{- $rules := list }}
{{- range list "unlabelled-pods.sluiceway.dev" "default-queue.sluiceway.dev" }}
  {{- $rules = concat $rules (include "sluiceway.jobRules" (list $ .) | fromYamlArray) }}
{{- end }}
{{- $kinds := include "sluiceway.jobRules" (list . "kinds") | fromYamlArray }}
{{- range dig "sluiceway" "jobKinds" nil $config }}{{ $kinds = append $kinds .kind }}{{ end }}
{{- range dig "integrations" "externalFrameworks" nil $config }}{{ $kinds = append $kinds (splitList "." . | first) }}{{ end }}
{{- if and $rules (not .Values.standby) (not $config.manageJobsWithoutQueueName) }}
  {{- $policy := (first $known.defaultQueue).spec }}
  {{- $_ := set $policy.matchConstraints "resourceRules" $rules }}
  {{- $_ := set $policy.matchConstraints "namespaceSelector" (include "sluiceway.namespaceSelector" . | fromYaml) }}
  {{- $_ := set (first $policy.variables) "expression" ($kinds | uniq | sortAlpha | toJson) }}
  {{- range $known.defaultQueue }}
    {{- $_ := set .metadata "labels" (include "sluiceway.labels" $ | fromYaml) }}
---
{{ toYaml . }}
  {{- end }}
{{- end }}
