# Two pods of 8 GPUs. An annotation under provreq.kueue.x-k8s.io/ becomes a parameter of the request.
apiVersion: batch/v1
kind: Job
metadata:
  name: train
  labels:
    kueue.x-k8s.io/queue-name: cloud
  annotations:
    provreq.kueue.x-k8s.io/sandboxDelaySeconds: "5"
spec:
  parallelism: 2
  completions: 2
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "3600"]
          resources:
            limits: {nvidia.com/gpu: 8}
