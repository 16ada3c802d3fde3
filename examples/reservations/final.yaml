# 64 GPUs: twice the quota of its queue.
apiVersion: batch/v1
kind: Job
metadata:
  name: final
  labels:
    kueue.x-k8s.io/queue-name: vision
spec:
  parallelism: 8
  completions: 8
  template:
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 2
      containers:
        - {name: main, image: "busybox:1.37", command: [sleep, infinity], resources: {limits: {nvidia.com/gpu: 8}}}
