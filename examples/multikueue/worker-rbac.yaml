# Apply on each worker: the identity with which a manager sends it jobs. See docs/guides/multikueue.md.
# Whoever may create Pods or Jobs in every namespace can do much of what an administrator can. Leave out unused kinds.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: multikueue-manager
  namespace: kube-system
---
apiVersion: v1
kind: Secret
metadata:
  name: multikueue-manager
  namespace: kube-system
  annotations:
    kubernetes.io/service-account.name: multikueue-manager
type: kubernetes.io/service-account-token
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: multikueue-manager
rules:
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads]
    verbs: [get, list, watch, create, patch, delete]
  # To tell one worker at a time that it may preempt.
  - apiGroups: [kueue.x-k8s.io]
    resources: [workloads/status]
    verbs: [patch]
  # Only for the dispatcher that chooses the worker where a job starts soonest.
  - apiGroups: [kueue.x-k8s.io]
    resources: [clusterqueues, localqueues]
    verbs: [list, watch]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: &edited [get, list, watch, create, patch, delete]
  - {apiGroups: [""], resources: [pods], verbs: &jobs [get, list, watch, create, delete]}
  - {apiGroups: [apps], resources: [statefulsets], verbs: *jobs}
  - {apiGroups: [leaderworkerset.x-k8s.io], resources: [leaderworkersets], verbs: *jobs}
  - {apiGroups: [jobset.x-k8s.io], resources: [jobsets], verbs: *jobs}
  - {apiGroups: [ray.io], resources: [rayclusters, rayjobs, rayservices], verbs: *edited}
  - {apiGroups: [kubeflow.org], resources: [jaxjobs, mpijobs, paddlejobs, pytorchjobs, tfjobs, xgboostjobs], verbs: *jobs}
  - {apiGroups: [trainer.kubeflow.org], resources: [trainjobs], verbs: *jobs}
  - {apiGroups: [workload.codeflare.dev], resources: [appwrappers], verbs: *jobs}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: multikueue-manager
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: multikueue-manager}
subjects:
  - {kind: ServiceAccount, name: multikueue-manager, namespace: kube-system}
