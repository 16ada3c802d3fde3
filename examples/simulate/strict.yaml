# The same queue, in which no job passes an older one.
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  name: gpus
spec:
  namespaceSelector: {}
  queueingStrategy: StrictFIFO
  resourceGroups:
    - coveredResources: [nvidia.com/gpu]
      flavors:
        - name: gpu-nodes
          resources:
            - name: nvidia.com/gpu
              nominalQuota: 128
