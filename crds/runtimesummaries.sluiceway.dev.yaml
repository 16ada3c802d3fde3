# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: runtimesummaries.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: sluiceway.dev
  names:
    kind: RunTimeSummary
    listKind: RunTimeSummaryList
    plural: runtimesummaries
    singular: runtimesummary
    shortNames: []
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: How long the latest jobs ran. The history's recorder writes the one named `history`, and predictions
          read it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The run times.
            type: object
            properties:
              clusterQueues:
                description: 'For each ClusterQueue, and a digest of what makes jobs similar: some of their run times, in
                  seconds.'
                type: object
                additionalProperties:
                  type: object
                  additionalProperties:
                    type: array
                    items:
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                x-kubernetes-map-type: atomic
