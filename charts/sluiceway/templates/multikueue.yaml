{{- if .Values.multiKueue.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-multikueue
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [kueue.x-k8s.io], resources: [multikueueclusters, multikueueconfigs], verbs: [list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [multikueueclusters/status], verbs: [patch]}
  # The status of each queued kind comes back from the workers.
  {{- range include "sluiceway.jobRules" (list . "operator") | fromYamlArray }}
  {{- if hasSuffix "/finalizers" (first .resources) }}
  - {apiGroups: {{ toJson .apiGroups }}, resources: [{{ first .resources | replace "/finalizers" "/status" }}], verbs: [patch]}
  {{- end }}
  {{- end }}
  {{- range (.Values.config.multiKueue).externalFrameworks }}
  {{- $parts := splitn "." 3 .name }}
  - {apiGroups: [{{ $parts._2 }}], resources: [{{ lower $parts._0 }}s], verbs: [list, watch]}
  - {apiGroups: [{{ $parts._2 }}], resources: [{{ lower $parts._0 }}s/status], verbs: [patch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluiceway-multikueue
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [secrets], verbs: [list, watch]}
  {{- if (.Values.config.multiKueue).clusterProfile }}
  - {apiGroups: [multicluster.x-k8s.io], resources: [clusterprofiles], verbs: [list, watch]}
  {{- end }}
{{- range list "ClusterRole" "Role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ . }}Binding
metadata:
  name: sluiceway-multikueue
  {{- if eq . "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ . }}, name: sluiceway-multikueue}
subjects:
  - {kind: ServiceAccount, name: sluiceway, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
