{{- $config := include "sluiceway.config" . | fromYaml }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  # What a decision depends on.
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses, workloads]
    verbs: [get, list, watch]
  - {apiGroups: [sluiceway.dev], resources: [queuepolicies, reservations], verbs: [get, list, watch]}
  {{- if include "sluiceway.keepsHistory" . }}
  - {apiGroups: [sluiceway.dev], resources: [runtimesummaries], verbs: [get, list, watch]}
  {{- end }}
  - {apiGroups: [""], resources: [limitranges, namespaces], verbs: [get, list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get, list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get, list, watch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [get, list, watch]}
  # Placement in a topology: the room, volumes and devices of each node, sending Pods there, and failing those that cannot start.
  - {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [csinodes, storageclasses], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceclaims, resourceslices], verbs: [list, watch]}
  - {apiGroups: [kueue.x-k8s.io], resources: [topologies/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods, pods/status], verbs: [patch]}
  # Decisions, status and finalizers.
  - {apiGroups: [kueue.x-k8s.io], resources: [workloads], verbs: [create, patch, delete]}
  - {apiGroups: [kueue.x-k8s.io], resources: [admissionchecks, clusterqueues, resourceflavors, topologies], verbs: [patch]}
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks/status, clusterqueues/status, cohorts/status, localqueues/status, workloads/status]
    verbs: [patch]
  - {apiGroups: [sluiceway.dev], resources: [queuepolicies/status, reservations/status], verbs: [patch]}
  - {apiGroups: [""], resources: [events], verbs: [create]}
  # What the commands ask, for people who may not read the whole cluster.
  - {apiGroups: [sluiceway.dev], resources: [questions], verbs: [get, list, watch, delete]}
  - {apiGroups: [sluiceway.dev], resources: [questions/status], verbs: [patch]}
  # Whether Kueue still runs.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [list]
  {{- if not .Values.certManager.enabled }}
  # The CA bundle.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: [sluiceway]
    verbs: [get, list, watch, patch]
  {{- end }}
  {{- if .Values.metrics.secure }}
  # Who is scraping.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-job-kinds
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules: {{- include "sluiceway.jobRules" (list . "operator") | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $config.leaderElection.resourceName | quote }}]
    verbs: [get, list, watch, patch]
  {{- if not .Values.certManager.enabled }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "sluiceway.certificateSecret" . }}]
    verbs: [get, list, watch, create, patch]
  {{- end }}
{{- range list (list "ClusterRole" "sluiceway") (list "ClusterRole" "sluiceway-job-kinds") (list "Role" "sluiceway") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ first . }}Binding
metadata:
  name: {{ last . }}
  {{- if eq (first .) "Role" }}
  namespace: {{ $.Release.Namespace | quote }}
  {{- end }}
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ first . }}, name: {{ last . }}}
subjects:
  - {kind: ServiceAccount, name: sluiceway, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
