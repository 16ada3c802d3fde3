{{- $metrics := .Values.metrics }}
{{- $labels := include "sluiceway.labels" . | fromYaml }}
{{- if $metrics.serviceMonitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge dict $labels $metrics.serviceMonitor.labels | toYaml | nindent 4 }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "sluiceway.selector" . | nindent 6 }}
  endpoints:
    - port: metrics
      interval: {{ $metrics.serviceMonitor.interval }}
      honorLabels: true  # a series' `namespace` is its LocalQueue's, not the operator's
      {{- if $metrics.secure }}
      scheme: https
      authorization:
        credentials: {name: sluiceway-scraper, key: token}
      tlsConfig:
        serverName: {{ include "sluiceway.service" . }}.{{ .Release.Namespace }}.svc
        ca:
          secret: {name: {{ include "sluiceway.certificateSecret" . }}, key: ca.crt}
---
# OpenShift and Alloy drop a ServiceMonitor that names a token file. This account can read /metrics and nothing else.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluiceway-scraper
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
type: kubernetes.io/service-account-token
metadata:
  name: sluiceway-scraper
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- toYaml $labels | nindent 4 }}
  annotations:
    kubernetes.io/service-account.name: sluiceway-scraper
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluiceway-scraper
  labels: {{- toYaml $labels | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway-metrics-reader}
subjects:
  - {kind: ServiceAccount, name: sluiceway-scraper, namespace: {{ .Release.Namespace | quote }}}
      {{- end }}
{{- end }}
{{- if $metrics.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge dict $labels $metrics.prometheusRule.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | fromYaml | toYaml | nindent 2 }}
{{- end }}
{{- if $metrics.dashboards.enabled }}
{{- range $path, $_ := .Files.Glob "files/dashboards/*.json" }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluiceway-dashboard-{{ base $path | trimSuffix ".json" | replace "_" "-" }}
  namespace: {{ $metrics.dashboards.namespace | default $.Release.Namespace | quote }}
  labels: {{- merge dict $labels $metrics.dashboards.labels | toYaml | nindent 4 }}
data:
  sluiceway-{{ base $path }}: {{ $.Files.Get $path | toJson }}
{{- end }}
{{- end }}
