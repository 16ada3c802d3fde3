# One node of the first rack, with no run-time limit.
apiVersion: batch/v1
kind: Job
metadata:
  name: pinned
  labels:
    kueue.x-k8s.io/queue-name: vision
spec:
  parallelism: 1
  completions: 1
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      nodeSelector: {example.com/rack: rack-1}
      containers:
        - {name: main, image: "busybox:1.37", command: [sleep, infinity], resources: {limits: {nvidia.com/gpu: 8}}}
