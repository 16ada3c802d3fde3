apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: vision}
spec:
  aging: {toPriority: 100, seconds: 21600}
---
apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: speech}
spec:
  aging: {toPriority: 100, seconds: 21600}
