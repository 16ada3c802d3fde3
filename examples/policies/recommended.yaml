# One policy for every ClusterQueue. docs/concepts/resuming.md explains it.
apiVersion: sluiceway.dev/v1alpha1
kind: QueuePolicy
metadata:
  name: recommended
spec:
  clusterQueueSelector: {}
  backfill:
    reserveAfterSeconds: 345600  # four days
    smallestFirst: true
    atOwnRisk: true
  resumable:
    turnSeconds: 7200
    makeRoom: true
