apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: vision}
spec:
  fairShare: {pastBorrowing: true}
---
apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: speech}
spec:
  fairShare: {pastBorrowing: true}
