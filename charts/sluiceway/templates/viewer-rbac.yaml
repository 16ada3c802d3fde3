# All that `queues`, `workloads`, `explain`, `check` and `ui` read, and no right to change anything.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-viewer
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses, workloads]
    verbs: [get, list, watch]
  - apiGroups: [kueue.x-k8s.io]
    resources: [multikueueclusters, multikueueconfigs, provisioningrequestconfigs]
    verbs: [get, list, watch]
  - {apiGroups: [sluiceway.dev], resources: [queuepolicies, reservations], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [limitranges, namespaces, nodes, pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes], verbs: [list, watch]}
  - {apiGroups: [storage.k8s.io], resources: [csinodes, storageclasses], verbs: [list, watch]}
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceclaims, resourceslices], verbs: [list, watch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [sluiceway], verbs: [get]}
  - {apiGroups: [batch], resources: [jobs], verbs: [get, list, watch]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [get, list, watch]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [get, list, watch]}
  {{- include "sluiceway.deviceRules" . | nindent 2 }}
  {{- include "sluiceway.usageRules" . | nindent 2 }}
  - apiGroups: [visibility.kueue.x-k8s.io]
    resources: [clusterqueues/pendingworkloads, localqueues/pendingworkloads]
    verbs: [get]
  # `create` stores nothing: it is how `explain -f` sends its file.
  - {apiGroups: [answers.sluiceway.dev], resources: [explanations], verbs: [get, create]}
  - {apiGroups: [answers.sluiceway.dev], resources: [reports], verbs: [get]}
  {{- if include "sluiceway.keepsHistory" . }}
  - {apiGroups: [sluiceway.dev], resources: [runtimesummaries], verbs: [get, list, watch]}
  # How the history is asked. A Question is deleted with its reply.
  - {apiGroups: [sluiceway.dev], resources: [questions], verbs: [create, watch, delete]}
  {{- end }}
