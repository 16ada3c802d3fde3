{{- /* The rights on the aggregated API are given even where it is off: kueuectl goes on after a 404, and not after a 403. */}}
{{- range list "sluiceway-ask" "sluiceway-view-answers" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ . }}
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
    {{- if eq . "sluiceway-ask" }}
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
    {{- else }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- end }}
rules:
  - {apiGroups: [visibility.kueue.x-k8s.io], resources: [localqueues/pendingworkloads], verbs: [get]}
  # These are answered only for those who may also list the namespace's Workloads. An explanation is not stored.
  - {apiGroups: [answers.sluiceway.dev], resources: [explanations], verbs: [get, create]}
  - {apiGroups: [answers.sluiceway.dev], resources: [reports], verbs: [get]}
  {{- if eq . "sluiceway-ask" }}
  - {apiGroups: [sluiceway.dev], resources: [questions], verbs: [create, watch, delete]}
  {{- end }}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-view-cluster-queue-positions
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  # It names the waiting Workloads of every namespace, and takes effect only in a ClusterRoleBinding.
  - {apiGroups: [visibility.kueue.x-k8s.io], resources: [clusterqueues/pendingworkloads], verbs: [get]}
