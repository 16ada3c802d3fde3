{{- /* Aggregated by Kueue's labels, so that roles written to extend Kueue's extend these. */}}
{{- range list "batch-admin" "batch-user" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-{{ . }}
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
aggregationRule:
  clusterRoleSelectors:
    - matchLabels: {rbac.kueue.x-k8s.io/{{ . }}: "true"}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-submit-jobs
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
    rbac.kueue.x-k8s.io/batch-admin: "true"
    rbac.kueue.x-k8s.io/batch-user: "true"
rules:
  # Nobody here writes a status: a job that says it has finished gives its quota back.
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues, workloads], verbs: [get, list, watch]}
  # For `kubectl describe`. RBAC cannot narrow this to one's own jobs, so it covers the namespace.
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [get, list, watch]}
  {{- include "sluiceway.jobRules" (list . "submitter") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-edit-queues
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
    rbac.kueue.x-k8s.io/batch-admin: "true"
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses, workloads]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [kueue.x-k8s.io]
    resources: [multikueueconfigs, provisioningrequestconfigs]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [sluiceway.dev]
    resources: [queuepolicies, reservations]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # `sluiceway explain` works a decision out again, from all that it depends on.
  - {apiGroups: [""], resources: [limitranges, namespaces], verbs: [get, list]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [sluiceway], verbs: [get]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get, list]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get, list]}
  {{- include "sluiceway.deviceRules" . | nindent 2 }}
  {{- include "sluiceway.usageRules" . | nindent 2 }}
  {{- if include "sluiceway.keepsHistory" . }}
  - {apiGroups: [sluiceway.dev], resources: [runtimesummaries], verbs: [get, list, watch]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-metrics-reader
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  - {nonResourceURLs: [/metrics], verbs: [get]}
{{- with .Values.metrics.readers }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluiceway-metrics-reader
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway-metrics-reader}
subjects: {{- toYaml . | nindent 2 }}
{{- end }}
