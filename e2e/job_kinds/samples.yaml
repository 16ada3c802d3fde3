# One small job of each kind, and the statuses that its controller would write. Each asks for 3 CPUs in all.
# `surprise` stands for a field that a newer release of the kind may add.
- plural: jobsets
  job:
    apiVersion: jobset.x-k8s.io/v1alpha2
    kind: JobSet
    spec:
      surprise: {kept: [1, {big: 9007199254740993}]}
      replicatedJobs:
        - name: driver
          surprise: true
          template:
            spec:
              template: &pod
                metadata: {labels: {team: a}}
                spec:
                  surprise: true
                  containers: [{name: main, image: busybox, surprise: true, resources: {requests: {cpu: "1"}}}]
        - {name: workers, replicas: 2, template: {spec: {parallelism: 4, completions: 1, template: *pod}}}
  podSets: {driver: 1, workers: 2}
  running:
    replicatedJobsStatus: [{name: driver, active: 1, ready: 1}, {name: workers, active: 2, ready: 2}]
  stopped:
    replicatedJobsStatus: [{name: driver, active: 0, ready: 0}, {name: workers, active: 0, ready: 0}]
  finished:
    conditions: [{type: Completed, status: "True", message: done}]

- plural: rayclusters
  job:
    apiVersion: ray.io/v1
    kind: RayCluster
    spec:
      headGroupSpec: {template: *pod}
      workerGroupSpecs: [{groupName: gpu, replicas: 1, numOfHosts: 2, surprise: true, template: *pod}]
  podSets: {head: 1, gpu: 2}
  running: {state: ready}
  stopped: {state: suspended}

- plural: rayjobs
  job:
    apiVersion: ray.io/v1
    kind: RayJob
    spec:
      shutdownAfterJobFinishes: true
      submitterPodTemplate: *pod
      rayClusterSpec:
        headGroupSpec: {template: *pod}
        workerGroupSpecs: [{groupName: gpu, replicas: 1, template: *pod}]
  podSets: {head: 1, gpu: 1, submitter: 1}
  running: {jobDeploymentStatus: Running, rayClusterStatus: {state: ready}}
  stopped: {jobDeploymentStatus: Suspended, rayClusterStatus: null}
  finished: {jobDeploymentStatus: Complete, jobStatus: SUCCEEDED, message: done}

- plural: mpijobs
  job:
    apiVersion: kubeflow.org/v2beta1
    kind: MPIJob
    spec:
      mpiReplicaSpecs: {Launcher: {template: *pod}, Worker: {replicas: 2, template: *pod}}
  podSets: {launcher: 1, worker: 2}
  <<: &kubeflow
    running:
      replicaStatuses: {Worker: {active: 2}}
      conditions: [{type: Running, status: "True"}]
    stopped:
      replicaStatuses: {Worker: {active: 0}}
      conditions: [{type: Running, status: "False"}]
    finished:
      conditions: [{type: Succeeded, status: "True", message: done}]

- plural: pytorchjobs
  job:
    apiVersion: kubeflow.org/v1
    kind: PyTorchJob
    spec:
      runPolicy: {surprise: true}
      pytorchReplicaSpecs: &replicas {Master: {template: *pod}, Worker: {replicas: 2, template: *pod}}
  podSets: {master: 1, worker: 2}
  <<: *kubeflow

- plural: tfjobs
  job:
    apiVersion: kubeflow.org/v1
    kind: TFJob
    spec:
      tfReplicaSpecs: {Evaluator: {template: *pod}, PS: {template: *pod}, Chief: {template: *pod}}
  podSets: {chief: 1, ps: 1, evaluator: 1}
  <<: *kubeflow

- plural: xgboostjobs
  job: {apiVersion: kubeflow.org/v1, kind: XGBoostJob, spec: {xgbReplicaSpecs: *replicas}}
  podSets: {master: 1, worker: 2}
  <<: *kubeflow

- plural: paddlejobs
  job: {apiVersion: kubeflow.org/v1, kind: PaddleJob, spec: {paddleReplicaSpecs: *replicas}}
  podSets: {master: 1, worker: 2}
  <<: *kubeflow

- plural: jaxjobs
  job: {apiVersion: kubeflow.org/v1, kind: JAXJob, spec: {jaxReplicaSpecs: {Worker: {replicas: 3, template: *pod}}}}
  podSets: {worker: 3}
  <<: *kubeflow

# An admin's own kind: the example in docs/reference/job-kinds.md.
- plural: simulations
  job:
    apiVersion: example.com/v1
    kind: Simulation
    spec:
      coordinator: {template: *pod}
      shards: [{name: east, size: 2, template: *pod}]
  podSets: {coordinator: 1, east: 2}
  running: {phase: Running, runningPods: 3}
  stopped: {phase: Paused, runningPods: 0}
  finished: {phase: Done, message: done}
