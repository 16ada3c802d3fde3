{{- $config := include "sluiceway.config" . | fromYaml }}
{{- $system := list "kube-system" .Release.Namespace | uniq }}
{{- $allButSystem := dict "matchExpressions" (list (dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" $system)) }}
{{- $service := dict "namespace" .Release.Namespace "name" (include "sluiceway.service" .) "port" 9443 }}
{{- $entries := .Files.Get "files/webhooks.yaml" | fromYaml }}
{{- $webhooks := list }}
{{- range $entry := $config.manageJobsWithoutQueueName | default false | ternary $entries.everyJob $entries.labelledJobs }}
  {{- with include "sluiceway.jobRules" (list $ $entry.name) }}
    {{- $_ := set $entry "rules" (fromYamlArray .) }}
    {{- $_ := set $entry "namespaceSelector" ($config.managedJobsNamespaceSelector | default $allButSystem) }}
    {{- $_ := merge $entry.clientConfig.service $service }}
    {{- $webhooks = append $webhooks $entry }}
  {{- end }}
{{- end }}
# No caBundle: the operator or cert-manager fills it in, and an upgrade leaves it alone.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sluiceway
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
  {{- if .Values.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ .Release.Namespace }}/sluiceway
  {{- end }}
webhooks: {{- toYaml $webhooks | nindent 2 }}
