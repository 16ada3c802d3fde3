# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: historybatches.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: sluiceway.dev
  names:
    kind: HistoryBatch
    listKind: HistoryBatchList
    plural: historybatches
    singular: historybatch
    shortNames: []
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Jobs
      type: integer
      jsonPath: .spec.jobs
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        description: Jobs that the history's database does not have yet. The operator creates it, and the recorder deletes
          it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The jobs.
            type: object
            properties:
              format:
                description: The version of the records in data.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              jobs:
                description: How many records there are.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              data:
                description: A line of JSON for each job, compressed with zlib, in base64.
                type: string
              gap:
                description: 'In place of data: the jobs for which there was no room.'
                type: object
                properties:
                  start:
                    description: When the first job was dropped, in seconds since 1970.
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 253402300799
                  end:
                    description: When the last was.
                    type: integer
                    format: int64
                    minimum: 0
                    maximum: 253402300799
                  jobs:
                    description: How many were dropped.
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                required:
                - start
                - end
                - jobs
            required:
            - format
        required:
        - spec
