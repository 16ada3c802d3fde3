# The built-in kinds that can be suspended, in the form that an admin uses for their own (docs/reference/job-kinds.md).
# `name` is what `integrations.frameworks` calls the kind. Webhook and RBAC rules follow from group, version and plural.

- name: batch/job
  group: batch
  version: v1
  kind: Job
  plural: jobs
  suspend: spec.suspend
  managedBy: spec.managedBy
  controllerName: kubernetes.io/job-controller
  podSets:
    - name: main
      at: spec
      count: [{path: parallelism, atMost: completions}]
  ranks: {indexLabel: batch.kubernetes.io/job-completion-index}
  finished: [{condition: Complete}, {condition: Failed}]
  failed: [{condition: Failed}]
  active: [{path: status.active}]
  elastic: true

- name: jobset.x-k8s.io/jobset
  group: jobset.x-k8s.io
  version: v1alpha2
  kind: JobSet
  plural: jobsets
  suspend: spec.suspend
  managedBy: spec.managedBy
  controllerName: jobset.sigs.k8s.io/jobset-controller
  podSets:
    - at: spec.replicatedJobs.*
      nameFrom: name
      template: template.spec.template
      count: [replicas, {path: template.spec.parallelism, atMost: template.spec.completions}]
  ranks:
    indexLabel: batch.kubernetes.io/job-completion-index
    subGroupLabel: jobset.sigs.k8s.io/job-index
    subGroupCount: replicas
  children: [batch/job]
  finished: [{condition: Completed}, {condition: Failed}]
  failed: [{condition: Failed}]
  active: [{path: status.replicatedJobsStatus.*.active}]

- name: ray.io/raycluster
  group: ray.io
  version: v1
  kind: RayCluster
  plural: rayclusters
  suspend: spec.suspend
  managedBy: spec.managedBy
  controllerName: ray.io/kuberay-operator
  podSets:
    - {name: head, at: spec.headGroupSpec}
    - at: spec.workerGroupSpecs.*
      nameFrom: groupName
      count: [{path: replicas, atLeast: minReplicas, atMost: maxReplicas}, {path: numOfHosts, atLeast: 1}]
      noneWhen: [{path: suspend}]
  active: [{path: status.state, in: [ready]}, {path: status.availableWorkerReplicas}, {condition: RayClusterSuspending}]
  ready: [{path: status.state, in: [ready]}]
  elastic: true
  refuse:
    - when: {path: spec.enableInTreeAutoscaling}
      because: &only-elastic >-
        enableInTreeAutoscaling would grow the cluster beyond the quota it was given, unless the job has the annotation
        kueue.x-k8s.io/elastic-job: "true"
      unlessElastic: true

- name: ray.io/rayjob
  group: ray.io
  version: v1
  kind: RayJob
  plural: rayjobs
  suspend: spec.suspend
  managedBy: spec.managedBy
  controllerName: ray.io/kuberay-operator
  podSets:
    - {name: head, at: spec.rayClusterSpec.headGroupSpec}
    - at: spec.rayClusterSpec.workerGroupSpecs.*
      nameFrom: groupName
      count: [{path: replicas, atLeast: minReplicas, atMost: maxReplicas}, {path: numOfHosts, atLeast: 1}]
      noneWhen: [{path: suspend}]
  children: [ray.io/raycluster, batch/job]
  finished: [{path: status.jobDeploymentStatus, in: [Complete, Failed, ValidationFailed]}]
  failed: [{path: status.jobStatus, notIn: [SUCCEEDED]}]
  message: status.message
  active: [{path: status.jobDeploymentStatus, notIn: ["", Suspended]}]
  ready: [{path: status.rayClusterStatus.state, in: [ready]}]
  ignore: [{path: spec.clusterSelector}]
  elastic: true
  refuse:
    - when: {path: spec.shutdownAfterJobFinishes, notIn: [true]}
      because: spec.shutdownAfterJobFinishes must be true, or the cluster would outlive its quota
    - when: {path: spec.rayClusterSpec.enableInTreeAutoscaling}
      because: *only-elastic
      unlessElastic: true

- name: ray.io/rayservice
  group: ray.io
  version: v1
  kind: RayService
  plural: rayservices
  suspend: spec.rayClusterConfig.suspend
  managedBy: spec.managedBy
  controllerName: ray.io/kuberay-operator
  podSets:
    - {name: head, at: spec.rayClusterConfig.headGroupSpec}
    - at: spec.rayClusterConfig.workerGroupSpecs.*
      nameFrom: groupName
      count: [{path: replicas, atLeast: minReplicas, atMost: maxReplicas}, {path: numOfHosts, atLeast: 1}]
      noneWhen: [{path: suspend}]
  children: [ray.io/raycluster]
  active: [{condition: Ready}, {condition: Suspending}]
  ready: [{condition: Ready}]
  refuse:
    - when: {path: spec.rayClusterConfig.enableInTreeAutoscaling}
      because: *only-elastic
      unlessElastic: true
  elastic: true
  sentToWorker: [spec.serveConfigV2]
  # KubeRay would start a second cluster beside the first, unless the service is suspended in the same request.
  restartOn:
    fields: [spec.rayClusterConfig, spec.upgradeStrategy.type]
    except:
      - spec.rayClusterConfig.suspend
      - spec.rayClusterConfig.workerGroupSpecs.*.replicas
      - spec.rayClusterConfig.workerGroupSpecs.*.minReplicas
      - spec.rayClusterConfig.workerGroupSpecs.*.maxReplicas
      - spec.rayClusterConfig.workerGroupSpecs.*.scaleStrategy
    unless: [{path: spec.upgradeStrategy.type, in: [None]}]

# The next three keep no whole pod templates, so their modules work out the pod sets.
- name: trainer.kubeflow.org/trainjob
  group: trainer.kubeflow.org
  version: v1alpha1
  kind: TrainJob
  plural: trainjobs
  suspend: spec.suspend
  managedBy: spec.managedBy
  controllerName: trainer.kubeflow.org/trainjob-controller
  podSets: [{at: spec.runtimeRef}]
  children: [batch/job]
  finished: [{condition: Complete}, {condition: Failed}]
  failed: [{condition: Failed}]
  active: [{path: status.jobsStatus.*.active}]
  restartOn: {fields: [spec.runtimeRef, spec.trainer, spec.runtimePatches]}

- name: workload.codeflare.dev/appwrapper
  group: workload.codeflare.dev
  version: v1beta2
  kind: AppWrapper
  plural: appwrappers
  suspend: spec.suspend
  managedBy: spec.managedBy
  controllerName: workload.codeflare.dev/appwrapper-controller
  podSets: [{at: spec.components.*.podSets}]
  finished: [{path: status.phase, in: [Succeeded, Failed]}]
  failed: [{path: status.phase, in: [Failed]}]
  active: [{condition: QuotaReserved}]
  ready: [{condition: PodsReady}]
  restartOn: {fields: [spec.components]}

- name: sparkoperator.k8s.io/sparkapplication
  group: sparkoperator.k8s.io
  version: v1beta2
  kind: SparkApplication
  plural: sparkapplications
  suspend: spec.suspend
  podSets: [{at: spec.driver}, {at: spec.executor}]
  # SUBMISSION_FAILED is not the end: the operator tries again, or moves on to FAILED.
  finished: [{path: status.applicationState.state, in: [COMPLETED, FAILED]}]
  failed: [{path: status.applicationState.state, in: [FAILED]}]
  message: status.applicationState.errorMessage
  active: [{path: status.applicationState.state, notIn: ["", SUSPENDED]}]
  ready: [{path: status.applicationState.state, in: [RUNNING]}]
  refuse:
    - when: {path: spec.mode, notIn: ["", cluster]}
      because: spec.mode must be cluster, or the driver would not be a Pod that can be charged
    - when: {path: spec.dynamicAllocation.enabled}
      because: spec.dynamicAllocation would add executors beyond the quota that the application was given
  restartOn: {fields: [spec], except: [spec.suspend, spec.timeToLiveSeconds]}

- name: kubeflow.org/mpijob
  group: kubeflow.org
  version: v2beta1
  kind: MPIJob
  plural: mpijobs
  controllerName: kubeflow.org/mpi-operator
  podSets: [{at: spec.mpiReplicaSpecs.*, count: [replicas]}]
  order: [launcher, worker]
  ranks:
    indexLabel: training.kubeflow.org/replica-index
    fromOne: {podSet: worker, when: [{path: spec.runLauncherAsWorker}]}
  children: [batch/job]
  <<: &kubeflow
    suspend: spec.runPolicy.suspend
    managedBy: spec.runPolicy.managedBy
    controllerName: kubeflow.org/training-operator
    ranks: {indexLabel: training.kubeflow.org/replica-index}
    priorityClass: spec.runPolicy.schedulingPolicy.priorityClass
    finished: [{condition: Succeeded}, {condition: Failed}]
    failed: [{condition: Failed}]
    active: [{path: status.replicaStatuses.*.active}]
    ready: [{condition: Running}]

- name: kubeflow.org/pytorchjob
  group: kubeflow.org
  version: v1
  kind: PyTorchJob
  plural: pytorchjobs
  podSets: [{at: spec.pytorchReplicaSpecs.*, count: [replicas]}]
  order: [master, worker]
  <<: *kubeflow
  refuse:
    - when: {path: spec.elasticPolicy.metrics}
      because: spec.elasticPolicy.metrics would have an autoscaler add workers beyond the quota the job was given

- name: kubeflow.org/tfjob
  group: kubeflow.org
  version: v1
  kind: TFJob
  plural: tfjobs
  podSets: [{at: spec.tfReplicaSpecs.*, count: [replicas]}]
  order: [chief, master, ps, worker, evaluator]
  <<: *kubeflow

- name: kubeflow.org/xgboostjob
  group: kubeflow.org
  version: v1
  kind: XGBoostJob
  plural: xgboostjobs
  podSets: [{at: spec.xgbReplicaSpecs.*, count: [replicas]}]
  order: [master, worker]
  <<: *kubeflow

- name: kubeflow.org/paddlejob
  group: kubeflow.org
  version: v1
  kind: PaddleJob
  plural: paddlejobs
  podSets: [{at: spec.paddleReplicaSpecs.*, count: [replicas]}]
  order: [master, worker]
  <<: *kubeflow

- name: kubeflow.org/jaxjob
  group: kubeflow.org
  version: v1
  kind: JAXJob
  plural: jaxjobs
  podSets: [{at: spec.jaxReplicaSpecs.*, count: [replicas]}]
  order: [worker]
  <<: *kubeflow
