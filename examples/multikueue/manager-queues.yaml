# On the manager. Its quota is a little above the sum of the workers', so that a job is ready when a worker has room.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  name: default
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: all-clusters
spec:
  namespaceSelector: {}
  resourceGroups:
    - coveredResources: [cpu]
      flavors:
        - name: default
          resources: [{name: cpu, nominalQuota: 12}]
  admissionChecksStrategy:
    admissionChecks: [{name: multikueue}]
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  name: anywhere
  namespace: default
spec:
  clusterQueue: all-clusters
