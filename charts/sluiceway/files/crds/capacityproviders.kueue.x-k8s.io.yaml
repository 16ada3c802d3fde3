# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: capacityproviders.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: CapacityProvider
    listKind: CapacityProviderList
    plural: capacityproviders
    singular: capacityprovider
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
        description: 'It has no effect: quotas are those of spec.resourceGroups, or follow the nodes with a QueuePolicy''s
          nodeShares.'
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
