apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata: {name: vision}
spec:
  fairShare: {users: true}
