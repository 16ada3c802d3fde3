# Two nodes, with no run-time limit.
apiVersion: batch/v1
kind: Job
metadata:
  name: long
  labels:
    kueue.x-k8s.io/queue-name: speech
spec:
  parallelism: 2
  completions: 2
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - {name: main, image: "busybox:1.37", command: [sleep, infinity], resources: {limits: {nvidia.com/gpu: 8}}}
