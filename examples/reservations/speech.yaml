# 48 GPUs, for a job that starts over if it is stopped.
apiVersion: batch/v1
kind: Job
metadata:
  name: steady
  labels:
    kueue.x-k8s.io/queue-name: speech
spec:
  parallelism: 6
  completions: 6
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - {name: main, image: "busybox:1.37", command: [sleep, infinity], resources: {limits: {nvidia.com/gpu: 8}}}
---
# 48 GPUs, for a job that saves its work.
apiVersion: batch/v1
kind: Job
metadata:
  name: resumes
  labels:
    kueue.x-k8s.io/queue-name: speech
  annotations:
    sluiceway.dev/checkpoint: OnSIGTERM
spec:
  parallelism: 6
  completions: 6
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - {name: main, image: "busybox:1.37", command: [sleep, infinity], resources: {limits: {nvidia.com/gpu: 8}}}
