# It fills one worker for two minutes. Submit it with `kubectl create`, as often as you like.
apiVersion: batch/v1
kind: Job
metadata:
  generateName: train-
  labels:
    kueue.x-k8s.io/queue-name: anywhere
spec:
  parallelism: 2
  completions: 2
  template:
    metadata:
      annotations:
        sandbox.sluiceway.dev/run-seconds: "120"  # for the sandbox's simulated nodes
    spec:
      restartPolicy: Never
      containers:
        - name: main
          image: busybox:1.37
          command: [sleep, "120"]
          resources:
            requests: {cpu: 2}
