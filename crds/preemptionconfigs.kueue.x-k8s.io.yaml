# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: preemptionconfigs.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: PreemptionConfig
    listKind: PreemptionConfigList
    plural: preemptionconfigs
    singular: preemptionconfig
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        type: object
        description: 'It has no effect: Sluiceway preempts by a ClusterQueue''s spec.preemption. To clear nodes for large
          jobs, set resumable.makeRoom in a QueuePolicy.'
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: Stored as it is written.
            x-kubernetes-preserve-unknown-fields: true
          status:
            type: object
            description: Stored as it is written.
            x-kubernetes-preserve-unknown-fields: true
