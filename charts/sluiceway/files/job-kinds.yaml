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
    submitter:
    - apiGroups: [jobset.x-k8s.io]
      resources: [jobsets]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: [v1alpha2]
      resources: [jobsets/scale]
      operations: [UPDATE]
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
    scale.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayjobs/scale]
      operations: [UPDATE]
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
    scale.sluiceway.dev:
    - apiGroups: [ray.io]
      apiVersions: [v1]
      resources: [rayclusters/scale]
      operations: [UPDATE]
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
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [mpijobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v2beta1]
      resources: [mpijobs/scale]
      operations: [UPDATE]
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
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [pytorchjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [pytorchjobs/scale]
      operations: [UPDATE]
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
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [tfjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [tfjobs/scale]
      operations: [UPDATE]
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
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [xgboostjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [xgboostjobs/scale]
      operations: [UPDATE]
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
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [paddlejobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [paddlejobs/scale]
      operations: [UPDATE]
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
    submitter:
    - apiGroups: [kubeflow.org]
      resources: [jaxjobs]
      verbs: [get, list, watch, create, update, patch, delete, deletecollection]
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
    scale.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [jaxjobs/scale]
      operations: [UPDATE]
      scope: Namespaced
    default-queue.sluiceway.dev:
    - apiGroups: [kubeflow.org]
      apiVersions: [v1]
      resources: [jaxjobs]
      operations: [CREATE]
      scope: Namespaced
kueueOnly: [leaderworkerset.x-k8s.io/leaderworkerset, ray.io/rayservice, sparkoperator.k8s.io/sparkapplication, trainer.kubeflow.org/trainjob,
  workload.codeflare.dev/appwrapper]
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
  scale.sluiceway.dev:
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural/scale]
    operations: [UPDATE]
    scope: Namespaced
  default-queue.sluiceway.dev:
  - apiGroups: [own-group]
    apiVersions: [own-version]
    resources: [own-plural]
    operations: [CREATE]
    scope: Namespaced
