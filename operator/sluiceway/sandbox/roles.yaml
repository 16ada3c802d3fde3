# Generated from charts/sluiceway by `make generate`. Do not edit.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-ask
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true',
    rbac.kueue.x-k8s.io/batch-user: 'true'}
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [localqueues/pendingworkloads]
  verbs: [get]
- apiGroups: [answers.sluiceway.dev]
  resources: [explanations]
  verbs: [get, create]
- apiGroups: [answers.sluiceway.dev]
  resources: [reports]
  verbs: [get]
- apiGroups: [sluiceway.dev]
  resources: [questions]
  verbs: [create, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-view-cluster-queue-positions
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true',
    rbac.authorization.k8s.io/aggregate-to-view: 'true'}
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [clusterqueues/pendingworkloads]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-batch-admin
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {rbac.kueue.x-k8s.io/batch-admin: 'true'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-batch-user
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {rbac.kueue.x-k8s.io/batch-user: 'true'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-submit-jobs
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true',
    rbac.kueue.x-k8s.io/batch-user: 'true'}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues, workloads]
  verbs: [get, list, watch]
- apiGroups: ['', events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [jobset.x-k8s.io]
  resources: [jobsets]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [ray.io]
  resources: [rayjobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [ray.io]
  resources: [rayclusters]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kubeflow.org]
  resources: [mpijobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kubeflow.org]
  resources: [pytorchjobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kubeflow.org]
  resources: [tfjobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kubeflow.org]
  resources: [xgboostjobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kubeflow.org]
  resources: [paddlejobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kubeflow.org]
  resources: [jaxjobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [leaderworkerset.x-k8s.io]
  resources: [leaderworkersets]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [ray.io]
  resources: [rayservices]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainjobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [trainer.kubeflow.org]
  resources: [clustertrainingruntimes]
  verbs: [get, list]
- apiGroups: [trainer.kubeflow.org]
  resources: [trainingruntimes]
  verbs: [get, list]
- apiGroups: [workload.codeflare.dev]
  resources: [appwrappers]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-edit-queues
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true'}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses,
    workloads]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kueue.x-k8s.io]
  resources: [multikueueconfigs, provisioningrequestconfigs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [sluiceway.dev]
  resources: [queuepolicies, reservations]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: ['']
  resources: [limitranges, namespaces]
  verbs: [get, list]
- apiGroups: ['']
  resources: [configmaps]
  resourceNames: [sluiceway]
  verbs: [get]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list]
- apiGroups: [sluiceway.dev]
  resources: [usagerecords]
  verbs: [get, list, watch]
- apiGroups: [sluiceway.dev]
  resources: [runtimesummaries]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-viewer
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses,
    workloads]
  verbs: [get, list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [multikueueclusters, multikueueconfigs, provisioningrequestconfigs]
  verbs: [get, list, watch]
- apiGroups: [sluiceway.dev]
  resources: [queuepolicies, reservations]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [limitranges, namespaces, nodes, pods]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [persistentvolumeclaims, persistentvolumes]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [csinodes, storageclasses]
  verbs: [list, watch]
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, resourceclaims, resourceslices]
  verbs: [list, watch]
- apiGroups: ['']
  resources: [configmaps]
  resourceNames: [sluiceway]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list, watch]
- apiGroups: [sluiceway.dev]
  resources: [usagerecords]
  verbs: [get, list, watch]
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [clusterqueues/pendingworkloads, localqueues/pendingworkloads]
  verbs: [get]
- apiGroups: [answers.sluiceway.dev]
  resources: [explanations]
  verbs: [get, create]
- apiGroups: [answers.sluiceway.dev]
  resources: [reports]
  verbs: [get]
- apiGroups: [sluiceway.dev]
  resources: [runtimesummaries]
  verbs: [get, list, watch]
- apiGroups: [sluiceway.dev]
  resources: [questions]
  verbs: [create, watch, delete]
