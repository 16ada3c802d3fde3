# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: localqueues.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: LocalQueue
    listKind: LocalQueueList
    plural: localqueues
    singular: localqueue
    shortNames:
    - queue
    - queues
    - lq
  scope: Namespaced
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - name: ClusterQueue
      type: string
      jsonPath: .spec.clusterQueue
    - name: Pending Workloads
      type: integer
      jsonPath: .status.pendingWorkloads
    - name: Admitted Workloads
      type: integer
      jsonPath: .status.admittedWorkloads
    - name: Active
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].status
      priority: 1
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].reason
      priority: 1
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A namespace's way into a ClusterQueue. Jobs name it in the label kueue.x-k8s.io/queue-name.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Where the queue leads.
            type: object
            properties:
              clusterQueue:
                description: The ClusterQueue whose quota is used. Cannot be changed.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              stopPolicy:
                description: Hold admits nothing more and lets running work finish. HoldAndDrain also evicts what is running.
                type: string
                enum:
                - Hold
                - HoldAndDrain
                - None
                default: None
              fairSharing:
                description: This queue's claim under admission fair sharing.
                type: object
                properties:
                  weight:
                    description: A larger weight earns a larger share of what is unused. 0 comes last.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                    maxLength: 64
                    x-kubernetes-preserve-unknown-fields: true
                    default: 1
            default: {}
            x-kubernetes-validations:
            - rule: '!has(oldSelf.clusterQueue) || (has(self.clusterQueue) ? has(oldSelf.clusterQueue) && self.clusterQueue
                == oldSelf.clusterQueue : !has(oldSelf.clusterQueue))'
              message: 'cannot be changed: delete the LocalQueue and create it again'
              fieldPath: .clusterQueue
          status:
            description: What waits and what is in use.
            type: object
            properties:
              conditions:
                description: Active says whether the queue admits, and if not, why.
                type: array
                items:
                  type: object
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    status:
                      description: Whether it holds.
                      type: string
                      enum:
                      - 'False'
                      - 'True'
                      - Unknown
                    reason:
                      description: The cause, as one CamelCase word.
                      type: string
                      maxLength: 1024
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                    message:
                      description: The cause, for a person. May be empty.
                      type: string
                      maxLength: 32768
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time
                    observedGeneration:
                      description: The generation of the object that was judged.
                      type: integer
                      minimum: 0
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  x-kubernetes-map-type: atomic
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
                maxItems: 16
              pendingWorkloads:
                description: Workloads that wait for quota.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              reservingWorkloads:
                description: Workloads that hold quota, admitted ones included.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              admittedWorkloads:
                description: Workloads that hold quota and have passed every check.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              flavorsReservation:
                description: The quota that reserving workloads hold.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The flavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    resources:
                      description: Use by resource.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The resource.
                            type: string
                          total:
                            description: The quantity in use, borrowed quota included.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                          borrowed:
                            description: The part above nominalQuota. ClusterQueues only.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      maxItems: 64
                  required:
                  - name
                  - resources
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              flavorsUsage:
                description: The quota that admitted workloads hold.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The flavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    resources:
                      description: Use by resource.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The resource.
                            type: string
                          total:
                            description: The quantity in use, borrowed quota included.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                          borrowed:
                            description: The part above nominalQuota. ClusterQueues only.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      maxItems: 64
                  required:
                  - name
                  - resources
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              fairSharing:
                description: Present while admission fair sharing is on.
                type: object
                properties:
                  weightedShare:
                    description: The largest borrowed share of any resource, in thousandths, divided by the weight.
                    type: integer
                  admissionFairSharingStatus:
                    description: The history that orders LocalQueues by past use.
                    type: object
                    properties:
                      consumedResources:
                        description: Past use, decayed over time.
                        type: object
                        additionalProperties:
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                          maxLength: 64
                          x-kubernetes-int-or-string: true
                      lastUpdate:
                        description: When consumedResources was sampled.
                        type: string
                        format: date-time
                    required:
                    - consumedResources
                    - lastUpdate
                required:
                - weightedShare
              flavorUsage:
                description: v1beta1's spelling of flavorsUsage.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The flavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    resources:
                      description: Use by resource.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The resource.
                            type: string
                          total:
                            description: The quantity in use, borrowed quota included.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                          borrowed:
                            description: The part above nominalQuota. ClusterQueues only.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      maxItems: 64
                  required:
                  - name
                  - resources
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              flavors:
                description: A v1beta1 field that is no longer written.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-map-type: atomic
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    additionalPrinterColumns:
    - name: ClusterQueue
      type: string
      jsonPath: .spec.clusterQueue
    - name: Pending Workloads
      type: integer
      jsonPath: .status.pendingWorkloads
    - name: Admitted Workloads
      type: integer
      jsonPath: .status.admittedWorkloads
    - name: Active
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].status
      priority: 1
    - name: Reason
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].reason
      priority: 1
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A namespace's way into a ClusterQueue. Jobs name it in the label kueue.x-k8s.io/queue-name.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Where the queue leads.
            type: object
            properties:
              clusterQueue:
                description: The ClusterQueue whose quota is used. Cannot be changed.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              stopPolicy:
                description: Hold admits nothing more and lets running work finish. HoldAndDrain also evicts what is running.
                type: string
                enum:
                - Hold
                - HoldAndDrain
                - None
                default: None
              fairSharing:
                description: This queue's claim under admission fair sharing.
                type: object
                properties:
                  weight:
                    description: A larger weight earns a larger share of what is unused. 0 comes last.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                    maxLength: 64
                    x-kubernetes-preserve-unknown-fields: true
                    default: 1
            default: {}
            x-kubernetes-validations:
            - rule: '!has(oldSelf.clusterQueue) || (has(self.clusterQueue) ? has(oldSelf.clusterQueue) && self.clusterQueue
                == oldSelf.clusterQueue : !has(oldSelf.clusterQueue))'
              message: 'cannot be changed: delete the LocalQueue and create it again'
              fieldPath: .clusterQueue
          status:
            description: What waits and what is in use.
            type: object
            properties:
              conditions:
                description: Active says whether the queue admits, and if not, why.
                type: array
                items:
                  type: object
                  properties:
                    type:
                      description: What the condition is about.
                      type: string
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    status:
                      description: Whether it holds.
                      type: string
                      enum:
                      - 'False'
                      - 'True'
                      - Unknown
                    reason:
                      description: The cause, as one CamelCase word.
                      type: string
                      maxLength: 1024
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                    message:
                      description: The cause, for a person. May be empty.
                      type: string
                      maxLength: 32768
                    lastTransitionTime:
                      description: When the status last changed.
                      type: string
                      format: date-time
                    observedGeneration:
                      description: The generation of the object that was judged.
                      type: integer
                      minimum: 0
                  required:
                  - type
                  - status
                  - reason
                  - message
                  - lastTransitionTime
                  x-kubernetes-map-type: atomic
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - type
                maxItems: 16
              pendingWorkloads:
                description: Workloads that wait for quota.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              reservingWorkloads:
                description: Workloads that hold quota, admitted ones included.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              admittedWorkloads:
                description: Workloads that hold quota and have passed every check.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              flavorsReservation:
                description: The quota that reserving workloads hold.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The flavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    resources:
                      description: Use by resource.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The resource.
                            type: string
                          total:
                            description: The quantity in use, borrowed quota included.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                          borrowed:
                            description: The part above nominalQuota. ClusterQueues only.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      maxItems: 64
                  required:
                  - name
                  - resources
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              flavorsUsage:
                description: The quota that admitted workloads hold.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The flavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    resources:
                      description: Use by resource.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The resource.
                            type: string
                          total:
                            description: The quantity in use, borrowed quota included.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                          borrowed:
                            description: The part above nominalQuota. ClusterQueues only.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      maxItems: 64
                  required:
                  - name
                  - resources
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              fairSharing:
                description: Present while admission fair sharing is on.
                type: object
                properties:
                  weightedShare:
                    description: The largest borrowed share of any resource, in thousandths, divided by the weight.
                    type: integer
                  admissionFairSharingStatus:
                    description: The history that orders LocalQueues by past use.
                    type: object
                    properties:
                      consumedResources:
                        description: Past use, decayed over time.
                        type: object
                        additionalProperties:
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                          maxLength: 64
                          x-kubernetes-int-or-string: true
                      lastUpdate:
                        description: When consumedResources was sampled.
                        type: string
                        format: date-time
                    required:
                    - consumedResources
                    - lastUpdate
                required:
                - weightedShare
              flavorUsage:
                description: v1beta1's spelling of flavorsUsage.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The flavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    resources:
                      description: Use by resource.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The resource.
                            type: string
                          total:
                            description: The quantity in use, borrowed quota included.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                          borrowed:
                            description: The part above nominalQuota. ClusterQueues only.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - name
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      maxItems: 64
                  required:
                  - name
                  - resources
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
              flavors:
                description: A v1beta1 field that is no longer written.
                type: array
                items:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-map-type: atomic
