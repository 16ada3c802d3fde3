{{- $config := include "sluiceway.config" . | fromYaml }}
{{- $service := dict "namespace" .Release.Namespace "name" (include "sluiceway.service" .) "port" 9443 }}
{{- $entries := .Files.Get "files/webhooks.yaml" | fromYaml }}
{{- $webhooks := list }}
{{- range $entry := $config.manageJobsWithoutQueueName | default false | ternary $entries.everyJob $entries.labelledJobs }}
  {{- with include "sluiceway.jobRules" (list $ $entry.name) }}
    {{- $_ := set $entry "rules" (fromYamlArray .) }}
    {{- $_ := set $entry "namespaceSelector" (include "sluiceway.namespaceSelector" $ | fromYaml) }}
    {{- $_ := merge $entry.clientConfig.service $service }}
    {{- $webhooks = append $webhooks $entry }}
  {{- end }}
{{- end }}
{{- if .Values.standby }}
  {{- /* No job comes here yet. `sluiceway takeover` sends one dry run, to see that the API server reaches the Pods. */}}
  {{- $webhooks = list (merge $entries.standby (dict "clientConfig" (dict "service" $service))) }}
{{- end }}
{{- /* AKS would rewrite every namespaceSelector, and Helm 4 would then refuse to upgrade. */}}
{{- $annotations := merge dict (.Values.webhookAnnotations | default dict) (dict "admissions.enforcer/disabled" "true") }}
{{- if .Values.certManager.enabled }}
  {{- $_ := set $annotations "cert-manager.io/inject-ca-from" (printf "%s/sluiceway" .Release.Namespace) }}
{{- end }}
# No caBundle: the operator or cert-manager fills it in, and an upgrade leaves it alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sluiceway
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
  annotations: {{- toYaml $annotations | nindent 4 }}
webhooks: {{- toYaml $webhooks | nindent 2 }}
