# Generated from operator/sluiceway/jobs by `make generate`. Do not edit.
builtIn:
  batch/job:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [batch]
      resources: [jobs/finalizers]
      verbs: [update]
    - apiGroups: [batch]
      resources: [jobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [Job]
    queued:
    - apiGroups: [batch]
      apiVersions: ['*']
      resources: [jobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [CREATE]
      scope: Namespaced
  pod:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: ['']
      resources: [pods]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: ['']
      resources: [pods/finalizers]
      verbs: [update]
    - apiGroups: ['']
      resources: [pods/status]
      verbs: [patch]
    - apiGroups: [apps]
      resources: [deployments]
      verbs: [get]
    - apiGroups: [apps]
      resources: [replicasets]
      verbs: [get]
    - apiGroups: [apps]
      resources: [statefulsets]
      verbs: [get]
    submitter: []
    kinds: []
    queued:
    - apiGroups: ['']
      apiVersions: ['*']
      resources: [pods]
      operations: [CREATE, UPDATE]
    managed-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pod-updates.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
  deployment:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: ['']
      resources: [pods]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: ['']
      resources: [pods/finalizers]
      verbs: [update]
    - apiGroups: ['']
      resources: [pods/status]
      verbs: [patch]
    - apiGroups: [apps]
      resources: [deployments]
      verbs: [get]
    - apiGroups: [apps]
      resources: [replicasets]
      verbs: [get]
    - apiGroups: [apps]
      resources: [statefulsets]
      verbs: [get]
    submitter: []
    kinds: []
    queued:
    - apiGroups: ['']
      apiVersions: ['*']
      resources: [pods]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: ['*']
      resources: [deployments]
      operations: [CREATE, UPDATE]
    pod-parents.sluiceway.dev:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    managed-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pod-updates.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments]
      operations: [CREATE]
      scope: Namespaced
  statefulset:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [apps]
      resources: [statefulsets]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [apps]
      resources: [statefulsets/finalizers]
      verbs: [update]
    - apiGroups: ['']
      resources: [pods]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: ['']
      resources: [pods/finalizers]
      verbs: [update]
    - apiGroups: ['']
      resources: [pods/status]
      verbs: [patch]
    - apiGroups: [apps]
      resources: [deployments]
      verbs: [get]
    - apiGroups: [apps]
      resources: [replicasets]
      verbs: [get]
    submitter: []
    kinds: []
    queued:
    - apiGroups: ['']
      apiVersions: ['*']
      resources: [pods]
      operations: [CREATE, UPDATE]
    - apiGroups: [apps]
      apiVersions: ['*']
      resources: [statefulsets]
      operations: [CREATE, UPDATE]
    pod-parents.sluiceway.dev:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    managed-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pod-updates.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    adopted-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    stateful-set-scale.sluiceway.dev:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [statefulsets]
      operations: [CREATE]
      scope: Namespaced
  jobset.x-k8s.io/jobset:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, patch]
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets/finalizers]
      verbs: [update]
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets/status]
      verbs: [patch]
    submitter:
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [JobSet]
    queued:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: ['*']
      resources: [jobsets]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    resumed-jobs.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets]
      operations: [CREATE]
      scope: Namespaced
  ray.io/rayjob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [ray.io]
      resources: [rayclusters]
      verbs: [get, patch]
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, patch]
    - apiGroups: [ray.io]
      resources: [rayjobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [ray.io]
      resources: [rayjobs/finalizers]
      verbs: [update]
    - apiGroups: [ray.io]
      resources: [rayjobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [ray.io]
      resources: [rayjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [RayJob]
    queued:
    - apiGroups: [ray.io]
      apiVersions: ['*']
      resources: [rayjobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    cleanup-jobs.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [CREATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayjobs]
      operations: [CREATE]
      scope: Namespaced
  ray.io/raycluster:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [ray.io]
      resources: [rayclusters]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [ray.io]
      resources: [rayclusters/finalizers]
      verbs: [update]
    submitter:
    - apiGroups: [ray.io]
      resources: [rayclusters]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [RayCluster]
    queued:
    - apiGroups: [ray.io]
      apiVersions: ['*']
      resources: [rayclusters]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayclusters]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    cleanup-jobs.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [CREATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayclusters/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayclusters]
      operations: [CREATE]
      scope: Namespaced
  kubeflow.org/mpijob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, patch]
    - apiGroups: [kubeflow.org]
      resources: [mpijobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [kubeflow.org]
      resources: [mpijobs/finalizers]
      verbs: [update]
    - apiGroups: [kubeflow.org]
      resources: [mpijobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [mpijobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [MPIJob]
    queued:
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      resources: [mpijobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v2beta1]
      resources: [mpijobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v2beta1]
      resources: [mpijobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v2beta1]
      resources: [mpijobs]
      operations: [CREATE]
      scope: Namespaced
  kubeflow.org/pytorchjob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [kubeflow.org]
      resources: [pytorchjobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [kubeflow.org]
      resources: [pytorchjobs/finalizers]
      verbs: [update]
    - apiGroups: [kubeflow.org]
      resources: [pytorchjobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [pytorchjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [PyTorchJob]
    queued:
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      resources: [pytorchjobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [pytorchjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [pytorchjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [pytorchjobs]
      operations: [CREATE]
      scope: Namespaced
  kubeflow.org/tfjob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [kubeflow.org]
      resources: [tfjobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [kubeflow.org]
      resources: [tfjobs/finalizers]
      verbs: [update]
    - apiGroups: [kubeflow.org]
      resources: [tfjobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [tfjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [TFJob]
    queued:
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      resources: [tfjobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [tfjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [tfjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [tfjobs]
      operations: [CREATE]
      scope: Namespaced
  kubeflow.org/xgboostjob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [kubeflow.org]
      resources: [xgboostjobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [kubeflow.org]
      resources: [xgboostjobs/finalizers]
      verbs: [update]
    - apiGroups: [kubeflow.org]
      resources: [xgboostjobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [xgboostjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [XGBoostJob]
    queued:
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      resources: [xgboostjobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [xgboostjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [xgboostjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [xgboostjobs]
      operations: [CREATE]
      scope: Namespaced
  kubeflow.org/paddlejob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [kubeflow.org]
      resources: [paddlejobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [kubeflow.org]
      resources: [paddlejobs/finalizers]
      verbs: [update]
    - apiGroups: [kubeflow.org]
      resources: [paddlejobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [paddlejobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [PaddleJob]
    queued:
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      resources: [paddlejobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [paddlejobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [paddlejobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [paddlejobs]
      operations: [CREATE]
      scope: Namespaced
  kubeflow.org/jaxjob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [kubeflow.org]
      resources: [jaxjobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [kubeflow.org]
      resources: [jaxjobs/finalizers]
      verbs: [update]
    - apiGroups: [kubeflow.org]
      resources: [jaxjobs/status]
      verbs: [patch]
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [jaxjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [JAXJob]
    queued:
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      resources: [jaxjobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [jaxjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [jaxjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [jaxjobs]
      operations: [CREATE]
      scope: Namespaced
  leaderworkerset.x-k8s.io/leaderworkerset:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [leaderworkerset.x-k8s.io]
      resources: [leaderworkersets]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [leaderworkerset.x-k8s.io]
      resources: [leaderworkersets/finalizers]
      verbs: [update]
    - apiGroups: ['']
      resources: [pods]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: ['']
      resources: [pods/finalizers]
      verbs: [update]
    - apiGroups: ['']
      resources: [pods/status]
      verbs: [patch]
    - apiGroups: [apps]
      resources: [deployments]
      verbs: [get]
    - apiGroups: [apps]
      resources: [replicasets]
      verbs: [get]
    - apiGroups: [apps]
      resources: [statefulsets]
      verbs: [get]
    submitter:
    - apiGroups: [leaderworkerset.x-k8s.io]
      resources: [leaderworkersets]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: []
    queued:
    - apiGroups: ['']
      apiVersions: ['*']
      resources: [pods]
      operations: [CREATE, UPDATE]
    - apiGroups: [leaderworkerset.x-k8s.io]
      apiVersions: ['*']
      resources: [leaderworkersets]
      operations: [CREATE, UPDATE]
    pod-parents.sluiceway.dev:
    - apiGroups: [leaderworkerset.x-k8s.io]
      apiVersions: [v1]
      resources: [leaderworkersets]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    managed-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    pod-updates.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [leaderworkerset.x-k8s.io]
      apiVersions: [v1]
      resources: [leaderworkersets]
      operations: [CREATE]
      scope: Namespaced
  ray.io/rayservice:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [ray.io]
      resources: [rayclusters]
      verbs: [get, patch]
    - apiGroups: [ray.io]
      resources: [rayservices]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [ray.io]
      resources: [rayservices/finalizers]
      verbs: [update]
    submitter:
    - apiGroups: [ray.io]
      resources: [rayservices]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [RayService]
    queued:
    - apiGroups: [ray.io]
      apiVersions: ['*']
      resources: [rayservices]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayservices]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    cleanup-jobs.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [CREATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayservices/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayservices]
      operations: [CREATE]
      scope: Namespaced
  sparkoperator.k8s.io/sparkapplication:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [sparkoperator.k8s.io]
      resources: [sparkapplications]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [sparkoperator.k8s.io]
      resources: [sparkapplications/finalizers]
      verbs: [update]
    submitter:
    - apiGroups: [sparkoperator.k8s.io]
      resources: [sparkapplications]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [SparkApplication]
    queued:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: ['*']
      resources: [sparkapplications]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: [v1beta2]
      resources: [sparkapplications]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: [v1beta2]
      resources: [sparkapplications/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: [v1beta2]
      resources: [sparkapplications]
      operations: [CREATE]
      scope: Namespaced
  trainer.kubeflow.org/trainjob:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, patch]
    - apiGroups: [trainer.kubeflow.org]
      resources: [clustertrainingruntimes]
      verbs: [get, list, watch]
    - apiGroups: [trainer.kubeflow.org]
      resources: [trainingruntimes]
      verbs: [get, list, watch]
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets/finalizers]
      verbs: [update]
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets/status]
      verbs: [patch]
    - apiGroups: [trainer.kubeflow.org]
      resources: [trainjobs]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [trainer.kubeflow.org]
      resources: [trainjobs/finalizers]
      verbs: [update]
    submitter:
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets]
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
    kinds: [JobSet, TrainJob]
    queued:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: ['*']
      resources: [jobsets]
      operations: [CREATE, UPDATE]
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: ['*']
      resources: [trainjobs]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: [v1alpha1]
      resources: [trainjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    resumed-jobs.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [jobs]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    runtimes.sluiceway.dev:
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: [v1alpha1]
      resources: [clustertrainingruntimes]
      operations: [DELETE]
      scope: Cluster
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: [v1alpha1]
      resources: [trainingruntimes]
      operations: [DELETE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets/scale]
      operations: [UPDATE]
      scope: Namespaced
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: [v1alpha1]
      resources: [trainjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets]
      operations: [CREATE]
      scope: Namespaced
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: [v1alpha1]
      resources: [trainjobs]
      operations: [CREATE]
      scope: Namespaced
  workload.codeflare.dev/appwrapper:
    operator:
    - apiGroups: [authorization.k8s.io]
      resources: [subjectaccessreviews]
      verbs: [create]
    - apiGroups: ['']
      resources: [pods]
      verbs: [list, watch, delete]
    - apiGroups: [workload.codeflare.dev]
      resources: [appwrappers]
      verbs: [get, list, watch, patch, delete]
    - apiGroups: [workload.codeflare.dev]
      resources: [appwrappers/finalizers]
      verbs: [update]
    submitter:
    - apiGroups: [workload.codeflare.dev]
      resources: [appwrappers]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
    kinds: [AppWrapper]
    queued:
    - apiGroups: [workload.codeflare.dev]
      apiVersions: ['*']
      resources: [appwrappers]
      operations: [CREATE, UPDATE]
    jobs.sluiceway.dev:
    - apiGroups: [workload.codeflare.dev]
      apiVersions: [v1beta2]
      resources: [appwrappers]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    started-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods, pods/resize]
      operations: [UPDATE]
      scope: Namespaced
    extended-copies.sluiceway.dev:
    - apiGroups: [kueue.x-k8s.io]
      apiVersions: [v1beta2]
      resources: [workloads]
      operations: [UPDATE]
      scope: Namespaced
    scale.sluiceway.dev:
    - apiGroups: [workload.codeflare.dev]
      apiVersions: [v1beta2]
      resources: [appwrappers/scale]
      operations: [UPDATE]
      scope: Namespaced
    submitters.sluiceway.dev:
    - apiGroups: [batch]
      apiVersions: [v1]
      resources: [cronjobs]
      operations: [CREATE, UPDATE]
      scope: Namespaced
    new-pods.sluiceway.dev:
    - apiGroups: ['']
      apiVersions: [v1]
      resources: [pods]
      operations: [CREATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [workload.codeflare.dev]
      apiVersions: [v1beta2]
      resources: [appwrappers]
      operations: [CREATE]
      scope: Namespaced
own:
  operator:
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [own-group]
    resources: [own-plural]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: [own-group]
    resources: [own-plural/finalizers]
    verbs: [update]
  submitter:
  - apiGroups: [own-group]
    resources: [own-plural]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  kinds: []
  queued:
  - apiGroups: [own-group]
    apiVersions: ['*']
    resources: [own-plural]
    operations: [CREATE, UPDATE]
  jobs.sluiceway.dev:
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  started-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  extended-copies.sluiceway.dev:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloads]
    operations: [UPDATE]
    scope: Namespaced
  scale.sluiceway.dev:
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural/scale]
    operations: [UPDATE]
    scope: Namespaced
  submitters.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  new-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
  default-queue.sluiceway.dev:
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural]
    operations: [CREATE]
    scope: Namespaced
children:
  batch/job:
    operator:
    - apiGroups: [batch]
      resources: [jobs]
      verbs: [get, patch]
  ray.io/raycluster:
    operator:
    - apiGroups: [ray.io]
      resources: [rayclusters]
      verbs: [get, patch]
unlabelledPods:
  operator:
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: ['']
    resources: [pods]
    verbs: [get, list, watch, patch, delete]
  - apiGroups: ['']
    resources: [pods/finalizers]
    verbs: [update]
  - apiGroups: ['']
    resources: [pods/status]
    verbs: [patch]
  - apiGroups: [apps]
    resources: [deployments]
    verbs: [get]
  - apiGroups: [apps]
    resources: [replicasets]
    verbs: [get]
  - apiGroups: [apps]
    resources: [statefulsets]
    verbs: [get]
  submitter: []
  kinds: []
  queued:
  - apiGroups: ['']
    apiVersions: ['*']
    resources: [pods]
    operations: [CREATE, UPDATE]
  managed-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
  pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
  pod-updates.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  started-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  extended-copies.sluiceway.dev:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloads]
    operations: [UPDATE]
    scope: Namespaced
  submitters.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  unlabelled-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
  new-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
devices:
  operator:
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceslices]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [resourceclaimtemplates]
    verbs: [get, list, watch]
  submitter: []
  kinds: []
  queued: []
  started-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  extended-copies.sluiceway.dev:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloads]
    operations: [UPDATE]
    scope: Namespaced
  claim-templates.sluiceway.dev:
  - apiGroups: [resource.k8s.io]
    apiVersions: [v1]
    resources: [resourceclaimtemplates]
    operations: [CREATE]
    scope: Namespaced
  submitters.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  new-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
usage:
  operator:
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [sluiceway.dev]
    resources: [usagerecords]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get]
  submitter: []
  kinds: []
  queued: []
  started-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  extended-copies.sluiceway.dev:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloads]
    operations: [UPDATE]
    scope: Namespaced
  submitters.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  owners.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE]
    scope: Namespaced
  other-owners.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE]
    scope: Namespaced
  new-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
history:
  operator:
  - apiGroups: [authorization.k8s.io]
    resources: [subjectaccessreviews]
    verbs: [create]
  - apiGroups: ['']
    resources: [pods]
    verbs: [list, watch, delete]
  - apiGroups: [sluiceway.dev]
    resources: [historybatches]
    verbs: [list, create, patch]
  - apiGroups: [batch]
    resources: [cronjobs]
    verbs: [get]
  submitter: []
  kinds: []
  queued: []
  started-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  extended-copies.sluiceway.dev:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloads]
    operations: [UPDATE]
    scope: Namespaced
  submitters.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  owners.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE]
    scope: Namespaced
  other-owners.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE]
    scope: Namespaced
  new-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
owner:
  operator:
  - apiGroups: [own-group]
    resources: [own-plural]
    verbs: [get]
  submitter: []
  kinds: []
  queued: []
  started-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods, pods/resize]
    operations: [UPDATE]
    scope: Namespaced
  extended-copies.sluiceway.dev:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloads]
    operations: [UPDATE]
    scope: Namespaced
  submitters.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural]
    operations: [CREATE, UPDATE]
    scope: Namespaced
  owners.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE]
    scope: Namespaced
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural]
    operations: [CREATE]
    scope: Namespaced
  other-owners.sluiceway.dev:
  - apiGroups: [batch]
    apiVersions: [v1]
    resources: [cronjobs]
    operations: [CREATE]
    scope: Namespaced
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural]
    operations: [CREATE]
    scope: Namespaced
  new-pods.sluiceway.dev:
  - apiGroups: ['']
    apiVersions: [v1]
    resources: [pods]
    operations: [CREATE]
    scope: Namespaced
known:
- kind: Job
  rule:
    apiGroups: [batch]
    apiVersions: ['*']
    resources: [jobs]
    operations: [CREATE, UPDATE]
- kind: JobSet
  rule:
    apiGroups: [jobset.x-k8s.io]
    apiVersions: ['*']
    resources: [jobsets]
    operations: [CREATE, UPDATE]
- kind: RayCluster
  rule:
    apiGroups: [ray.io]
    apiVersions: ['*']
    resources: [rayclusters]
    operations: [CREATE, UPDATE]
- kind: RayJob
  rule:
    apiGroups: [ray.io]
    apiVersions: ['*']
    resources: [rayjobs]
    operations: [CREATE, UPDATE]
- kind: RayService
  rule:
    apiGroups: [ray.io]
    apiVersions: ['*']
    resources: [rayservices]
    operations: [CREATE, UPDATE]
- kind: TrainJob
  rule:
    apiGroups: [trainer.kubeflow.org]
    apiVersions: ['*']
    resources: [trainjobs]
    operations: [CREATE, UPDATE]
- kind: AppWrapper
  rule:
    apiGroups: [workload.codeflare.dev]
    apiVersions: ['*']
    resources: [appwrappers]
    operations: [CREATE, UPDATE]
- kind: SparkApplication
  rule:
    apiGroups: [sparkoperator.k8s.io]
    apiVersions: ['*']
    resources: [sparkapplications]
    operations: [CREATE, UPDATE]
- kind: MPIJob
  rule:
    apiGroups: [kubeflow.org]
    apiVersions: ['*']
    resources: [mpijobs]
    operations: [CREATE, UPDATE]
- kind: PyTorchJob
  rule:
    apiGroups: [kubeflow.org]
    apiVersions: ['*']
    resources: [pytorchjobs]
    operations: [CREATE, UPDATE]
- kind: TFJob
  rule:
    apiGroups: [kubeflow.org]
    apiVersions: ['*']
    resources: [tfjobs]
    operations: [CREATE, UPDATE]
- kind: XGBoostJob
  rule:
    apiGroups: [kubeflow.org]
    apiVersions: ['*']
    resources: [xgboostjobs]
    operations: [CREATE, UPDATE]
- kind: PaddleJob
  rule:
    apiGroups: [kubeflow.org]
    apiVersions: ['*']
    resources: [paddlejobs]
    operations: [CREATE, UPDATE]
- kind: JAXJob
  rule:
    apiGroups: [kubeflow.org]
    apiVersions: ['*']
    resources: [jaxjobs]
    operations: [CREATE, UPDATE]
- kind: Pod
  rule:
    apiGroups: ['']
    apiVersions: ['*']
    resources: [pods]
    operations: [CREATE, UPDATE]
- kind: Deployment
  rule:
    apiGroups: [apps]
    apiVersions: ['*']
    resources: [deployments]
    operations: [CREATE, UPDATE]
- kind: StatefulSet
  rule:
    apiGroups: [apps]
    apiVersions: ['*']
    resources: [statefulsets]
    operations: [CREATE, UPDATE]
- kind: LeaderWorkerSet
  rule:
    apiGroups: [leaderworkerset.x-k8s.io]
    apiVersions: ['*']
    resources: [leaderworkersets]
    operations: [CREATE, UPDATE]
warning:
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: unqueued-kinds.sluiceway.dev}
  spec:
    failurePolicy: Ignore
    matchConstraints:
      objectSelector:
        matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    validations:
    - {expression: '!(object.metadata.?labels[?''kueue.x-k8s.io/queue-name''].orValue('''') != '''' && (request.operation
        == ''CREATE'' || object.metadata.?labels[?''kueue.x-k8s.io/queue-name''].orValue('''') != oldObject.metadata.?labels[?''kueue.x-k8s.io/queue-name''].orValue(''''))
        && !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)))', messageExpression: '''kueue.x-k8s.io/queue-name
        has no effect, and this '' + request.kind.kind + '' runs without quota: its kind is not in integrations.frameworks'''}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: unqueued-kinds.sluiceway.dev}
  spec:
    policyName: unqueued-kinds.sluiceway.dev
    validationActions: [Warn]
defaultQueue:
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: default-queue.sluiceway.dev}
  spec:
    failurePolicy: Ignore
    paramKind: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue}
    matchConstraints:
      objectSelector:
        matchExpressions:
        - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
    variables:
    - {name: jobKinds, expression: '["Job"]'}
    validations:
    - {expression: '(params.?spec.?stopPolicy.orValue(''None'') != ''None'') || (request.kind.kind == ''Pod'' && (object.spec.?nodeName.orValue('''')
        != '''' || object.metadata.?labels[?''kueue.x-k8s.io/managed''].hasValue())) || (object.metadata.?ownerReferences.orValue([]).exists(owner,
        owner.?controller.orValue(false) && (owner.kind in variables.jobKinds || !(request.kind.kind in variables.jobKinds))))',
      message: 'Sluiceway could not put this in the namespace''s default LocalQueue, and it would run without quota: try again'}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: default-queue.sluiceway.dev}
  spec:
    policyName: default-queue.sluiceway.dev
    paramRef: {name: default, parameterNotFoundAction: Allow}
    validationActions: [Deny]
