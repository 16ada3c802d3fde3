apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: vision}
spec:
  limits:
    perUser: {resources: {nvidia.com/gpu: 32}}
