# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: usagerecords.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: sluiceway.dev
  names:
    kind: UsageRecord
    listKind: UsageRecordList
    plural: usagerecords
    singular: usagerecord
    shortNames: []
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Counted until
      type: string
      jsonPath: .spec.countedUntil
    schema:
      openAPIV3Schema:
        description: What one LocalQueue used in one month. The operator writes it, and `sluiceway usage` reads it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The month's usage.
            type: object
            properties:
              namespace:
                description: The LocalQueue's namespace.
                type: string
                maxLength: 63
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
              localQueue:
                description: The LocalQueue.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              reservation:
                description: 'In place of those two: the Reservation.'
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              month:
                description: In UTC, such as 2026-01.
                type: string
                pattern: ^(19[7-9][0-9]|[2-8][0-9]{3})-(0[1-9]|1[0-2])$
              part:
                description: Numbers the further records of a month that has many users.
                type: integer
                minimum: 1
                maximum: 9999
              countedUntil:
                description: All that was used before this time is in the entries, and nothing after it.
                type: string
                format: date-time
              rolledUp:
                description: The entries hold one total for the month in place of its days.
                type: boolean
              entries:
                description: What was used.
                type: array
                items:
                  type: object
                  properties:
                    clusterQueue:
                      description: Whose quota was held.
                      type: string
                      maxLength: 253
                    user:
                      description: Who submitted the jobs. Empty if unknown.
                      type: string
                      maxLength: 253
                    reserved:
                      description: 'In a Reservation''s record: whether those whom it names used this part.'
                      type: string
                      enum:
                      - Idle
                      - Used
                    flavor:
                      description: The ResourceFlavor.
                      type: string
                      maxLength: 253
                    resource:
                      description: The resource.
                      type: string
                      maxLength: 317
                    used:
                      description: 'For each day from the 1st: millicores, bytes or devices, times seconds.'
                      type: array
                      items:
                        type: string
                        pattern: ^[0-9]{1,32}$
                      maxItems: 31
                    preempted:
                      description: The same for whole runs that ended in a preemption on that day.
                      type: array
                      items:
                        type: string
                        pattern: ^[0-9]{1,32}$
                      maxItems: 31
                  required:
                  - clusterQueue
                  - flavor
                  - resource
            required:
            - month
            - countedUntil
