# Once a job has waited ten minutes, GPUs are held for it. Others pass it only if they do not delay it.
apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata:
  name: gpus
spec:
  backfill:
    reserveAfterSeconds: 600
  runTime:
    defaultSeconds: 14400
    maxSeconds: 172800
