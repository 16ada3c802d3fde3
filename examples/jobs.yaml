# Two Jobs of 6 CPUs, which do not fit together in queues.yaml's quota, and two of 1 CPU.
# The label is all that a Job needs. The annotation tells the sandbox's simulated nodes how long a pod runs.
apiVersion: batch/v1
kind: Job
metadata:
  name: train-a
  labels:
    kueue.x-k8s.io/queue-name: experiments
spec:
  parallelism: 3
  completions: 3
  template:
    metadata:
      annotations:
        sandbox.sluiceway.dev/run-seconds: "20"
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "20"]
          resources:
            requests: {cpu: 2, memory: 4Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train-b
  labels:
    kueue.x-k8s.io/queue-name: experiments
spec:
  parallelism: 3
  completions: 3
  template:
    metadata:
      annotations:
        sandbox.sluiceway.dev/run-seconds: "5"
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "5"]
          resources:
            requests: {cpu: 2, memory: 4Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: report-a
  labels:
    kueue.x-k8s.io/queue-name: experiments
spec:
  parallelism: 1
  completions: 1
  template:
    metadata:
      annotations:
        sandbox.sluiceway.dev/run-seconds: "7"
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "7"]
          resources:
            requests: {cpu: 1, memory: 2Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: report-b
  labels:
    kueue.x-k8s.io/queue-name: experiments
spec:
  parallelism: 1
  completions: 1
  template:
    metadata:
      annotations:
        sandbox.sluiceway.dev/run-seconds: "7"
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "7"]
          resources:
            requests: {cpu: 1, memory: 2Gi}
