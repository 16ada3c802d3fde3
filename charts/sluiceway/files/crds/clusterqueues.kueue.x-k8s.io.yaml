# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clusterqueues.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: ClusterQueue
    listKind: ClusterQueueList
    plural: clusterqueues
    singular: clusterqueue
    shortNames:
    - cq
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Cohort
      type: string
      jsonPath: .spec['cohortName','cohort']
    - name: Strategy
      type: string
      jsonPath: .spec.queueingStrategy
      priority: 1
    - name: Pending Workloads
      type: integer
      jsonPath: .status.pendingWorkloads
    - name: Admitted Workloads
      type: integer
      jsonPath: .status.admittedWorkloads
      priority: 1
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
        description: A pool of quota, and the order in which waiting workloads get it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The quota and the rules for handing it out.
            type: object
            properties:
              resourceGroups:
                description: Quota by flavor. A resource or a flavor belongs to one group only.
                type: array
                items:
                  type: object
                  properties:
                    coveredResources:
                      description: Resources that a pod set takes from one flavor.
                      type: array
                      items:
                        type: string
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      minItems: 1
                      maxItems: 64
                    flavors:
                      description: The flavors that offer them, tried in this order.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: A ResourceFlavor.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          resources:
                            description: One quota for each of coveredResources, in the same order.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  description: The resource, such as cpu or nvidia.com/gpu.
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                nominalQuota:
                                  description: The quantity that is owned here.
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  maxLength: 64
                                  x-kubernetes-preserve-unknown-fields: true
                                borrowingLimit:
                                  description: The most that may be borrowed on top of nominalQuota. Unset means no limit.
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  maxLength: 64
                                  x-kubernetes-preserve-unknown-fields: true
                                lendingLimit:
                                  description: The most that others may borrow from here. Unset means all that is unused.
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  maxLength: 64
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              - nominalQuota
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys:
                            - name
                            minItems: 1
                            maxItems: 64
                        required:
                        - name
                        - resources
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      minItems: 1
                      maxItems: 64
                  required:
                  - coveredResources
                  - flavors
                maxItems: 16
              cohortName:
                description: The cohort to share unused quota with. It needs no Cohort object.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              queueingStrategy:
                description: Under StrictFIFO a workload that does not fit holds up those behind it. Can be changed at any
                  time.
                type: string
                enum:
                - BestEffortFIFO
                - StrictFIFO
                default: BestEffortFIFO
              namespaceSelector:
                description: The namespaces that may use this queue. {} means all; unset means none.
                type: object
                properties:
                  matchLabels:
                    description: Labels that must all be present with these values.
                    type: object
                    additionalProperties:
                      type: string
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                  matchExpressions:
                    description: Tests that must all pass.
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          description: The label to test.
                          type: string
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        operator:
                          description: How to test it.
                          type: string
                          enum:
                          - DoesNotExist
                          - Exists
                          - In
                          - NotIn
                        values:
                          description: Needed for In and NotIn, and for no other operator.
                          type: array
                          items:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      required:
                      - key
                      - operator
                x-kubernetes-map-type: atomic
              flavorFungibility:
                description: When to look past a flavor that needs borrowing or preemption.
                type: object
                properties:
                  whenCanBorrow:
                    description: Whether to settle for a flavor that fits by borrowing. Borrow is v1beta1's word for MayStopSearch.
                    type: string
                    enum:
                    - Borrow
                    - MayStopSearch
                    - TryNextFlavor
                    default: MayStopSearch
                  whenCanPreempt:
                    description: Whether to settle for a flavor that fits by preempting. Preempt is v1beta1's word for MayStopSearch.
                    type: string
                    enum:
                    - MayStopSearch
                    - Preempt
                    - TryNextFlavor
                    default: TryNextFlavor
                  preference:
                    description: Which to choose when every flavor needs one or the other.
                    type: string
                    enum:
                    - BorrowingOverPreemption
                    - PreemptionOverBorrowing
                default: {}
                x-kubernetes-validations:
                - rule: '!has(self.preference) || self.whenCanBorrow == ''TryNextFlavor'' && self.whenCanPreempt == ''TryNextFlavor'''
                  message: needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor
                  fieldPath: .preference
              preemption:
                description: Which running workloads may be stopped to make room.
                type: object
                properties:
                  reclaimWithinCohort:
                    description: Which borrowers may be preempted to take back lent quota.
                    type: string
                    enum:
                    - Any
                    - LowerPriority
                    - Never
                    default: Never
                  borrowWithinCohort:
                    description: Preemption in other queues by a workload that itself borrows.
                    type: object
                    properties:
                      policy:
                        description: Whom a workload that must borrow may preempt.
                        type: string
                        enum:
                        - LowerPriority
                        - Never
                        default: Never
                      maxPriorityThreshold:
                        description: Spares workloads above this priority.
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                    default: {}
                  withinClusterQueue:
                    description: Which of this queue's own workloads may be preempted.
                    type: string
                    enum:
                    - LowerOrNewerEqualPriority
                    - LowerPriority
                    - Never
                    default: Never
                default: {}
                x-kubernetes-validations:
                - rule: '!has(self.borrowWithinCohort) || self.borrowWithinCohort.policy == ''Never'' || self.reclaimWithinCohort
                    != ''Never'''
                  message: must be Never while reclaimWithinCohort is Never
                  fieldPath: .borrowWithinCohort.policy
              admissionChecksStrategy:
                description: Checks that must pass after quota is reserved and before pods start.
                type: object
                properties:
                  admissionChecks:
                    description: The checks.
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          description: An AdmissionCheck.
                          type: string
                          minLength: 1
                          maxLength: 316
                        onFlavors:
                          description: Only for workloads given one of these flavors. Empty means all.
                          type: array
                          items:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          x-kubernetes-list-type: set
                          maxItems: 64
                      required:
                      - name
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - name
                    minItems: 1
                    maxItems: 64
                required:
                - admissionChecks
              stopPolicy:
                description: Hold admits nothing more and lets running work finish. HoldAndDrain also evicts what is running.
                type: string
                enum:
                - Hold
                - HoldAndDrain
                - None
                default: None
              fairSharing:
                description: This queue's claim on its cohort under fair sharing.
                type: object
                properties:
                  weight:
                    description: A larger weight earns a larger share of what is unused. 0 comes last.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                    maxLength: 64
                    x-kubernetes-preserve-unknown-fields: true
                    default: 1
              admissionScope:
                description: How this queue's LocalQueues are ordered.
                type: object
                properties:
                  admissionMode:
                    description: UsageBasedAdmissionFairSharing serves first the LocalQueues that have used least.
                    type: string
                    enum:
                    - NoAdmissionFairSharing
                    - UsageBasedAdmissionFairSharing
                required:
                - admissionMode
              concurrentAdmissionPolicy:
                description: Try all flavors at once. Needs BestEffortFIFO and one resource group.
                type: object
                properties:
                  migration:
                    description: What happens once a job runs.
                    type: object
                    properties:
                      mode:
                        description: With TryPreferredFlavors a running job starts again in an earlier flavor that has room.
                        type: string
                        enum:
                        - RetainFirstAdmission
                        - TryPreferredFlavors
                      constraints:
                        description: Where jobs may move to.
                        type: object
                        properties:
                          lastAcceptableFlavorName:
                            description: Jobs move only to this flavor and those before it.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    required:
                    - mode
                required:
                - migration
              cohort:
                description: v1beta1's spelling of cohortName.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              admissionChecks:
                description: v1beta1's spelling of admissionChecksStrategy, for all flavors.
                type: array
                items:
                  type: string
                  minLength: 1
                  maxLength: 316
                maxItems: 64
            default: {}
            x-kubernetes-validations:
            - rule: '!has(self.cohort) || !has(self.cohortName) || self.cohort == self.cohortName'
              message: 'disagrees with cohortName, which is the same field in v1beta2: remove one of them'
              fieldPath: .cohort
            - rule: '(has(self.concurrentAdmissionPolicy) ? has(oldSelf.concurrentAdmissionPolicy) && self.concurrentAdmissionPolicy
                == oldSelf.concurrentAdmissionPolicy : !has(oldSelf.concurrentAdmissionPolicy))'
              message: cannot be changed
              fieldPath: .concurrentAdmissionPolicy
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
                description: Present while fair sharing is on.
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
              effectiveQuotas:
                description: 'What Kueue''s quota orchestration wrote. Has no effect: spec.resourceGroups is the quota.'
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
              pendingWorkloadsStatus:
                description: A v1beta1 field that is no longer written.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    additionalPrinterColumns:
    - name: Cohort
      type: string
      jsonPath: .spec['cohortName','cohort']
    - name: Strategy
      type: string
      jsonPath: .spec.queueingStrategy
      priority: 1
    - name: Pending Workloads
      type: integer
      jsonPath: .status.pendingWorkloads
    - name: Admitted Workloads
      type: integer
      jsonPath: .status.admittedWorkloads
      priority: 1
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
        description: A pool of quota, and the order in which waiting workloads get it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The quota and the rules for handing it out.
            type: object
            properties:
              resourceGroups:
                description: Quota by flavor. A resource or a flavor belongs to one group only.
                type: array
                items:
                  type: object
                  properties:
                    coveredResources:
                      description: Resources that a pod set takes from one flavor.
                      type: array
                      items:
                        type: string
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      minItems: 1
                      maxItems: 64
                    flavors:
                      description: The flavors that offer them, tried in this order.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: A ResourceFlavor.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          resources:
                            description: One quota for each of coveredResources, in the same order.
                            type: array
                            items:
                              type: object
                              properties:
                                name:
                                  description: The resource, such as cpu or nvidia.com/gpu.
                                  type: string
                                  maxLength: 317
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                nominalQuota:
                                  description: The quantity that is owned here.
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  maxLength: 64
                                  x-kubernetes-preserve-unknown-fields: true
                                borrowingLimit:
                                  description: The most that may be borrowed on top of nominalQuota. Unset means no limit.
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  maxLength: 64
                                  x-kubernetes-preserve-unknown-fields: true
                                lendingLimit:
                                  description: The most that others may borrow from here. Unset means all that is unused.
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  maxLength: 64
                                  x-kubernetes-preserve-unknown-fields: true
                              required:
                              - name
                              - nominalQuota
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys:
                            - name
                            minItems: 1
                            maxItems: 64
                        required:
                        - name
                        - resources
                      x-kubernetes-list-type: map
                      x-kubernetes-list-map-keys:
                      - name
                      minItems: 1
                      maxItems: 64
                  required:
                  - coveredResources
                  - flavors
                maxItems: 16
              cohortName:
                description: The cohort to share unused quota with. It needs no Cohort object.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              queueingStrategy:
                description: Under StrictFIFO a workload that does not fit holds up those behind it. Can be changed at any
                  time.
                type: string
                enum:
                - BestEffortFIFO
                - StrictFIFO
                default: BestEffortFIFO
              namespaceSelector:
                description: The namespaces that may use this queue. {} means all; unset means none.
                type: object
                properties:
                  matchLabels:
                    description: Labels that must all be present with these values.
                    type: object
                    additionalProperties:
                      type: string
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                  matchExpressions:
                    description: Tests that must all pass.
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          description: The label to test.
                          type: string
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        operator:
                          description: How to test it.
                          type: string
                          enum:
                          - DoesNotExist
                          - Exists
                          - In
                          - NotIn
                        values:
                          description: Needed for In and NotIn, and for no other operator.
                          type: array
                          items:
                            type: string
                            maxLength: 63
                            pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                      required:
                      - key
                      - operator
                x-kubernetes-map-type: atomic
              flavorFungibility:
                description: When to look past a flavor that needs borrowing or preemption.
                type: object
                properties:
                  whenCanBorrow:
                    description: Whether to settle for a flavor that fits by borrowing. Borrow is v1beta1's word for MayStopSearch.
                    type: string
                    enum:
                    - Borrow
                    - MayStopSearch
                    - TryNextFlavor
                    default: MayStopSearch
                  whenCanPreempt:
                    description: Whether to settle for a flavor that fits by preempting. Preempt is v1beta1's word for MayStopSearch.
                    type: string
                    enum:
                    - MayStopSearch
                    - Preempt
                    - TryNextFlavor
                    default: TryNextFlavor
                  preference:
                    description: Which to choose when every flavor needs one or the other.
                    type: string
                    enum:
                    - BorrowingOverPreemption
                    - PreemptionOverBorrowing
                default: {}
                x-kubernetes-validations:
                - rule: '!has(self.preference) || self.whenCanBorrow == ''TryNextFlavor'' && self.whenCanPreempt == ''TryNextFlavor'''
                  message: needs both whenCanBorrow and whenCanPreempt to be TryNextFlavor
                  fieldPath: .preference
              preemption:
                description: Which running workloads may be stopped to make room.
                type: object
                properties:
                  reclaimWithinCohort:
                    description: Which borrowers may be preempted to take back lent quota.
                    type: string
                    enum:
                    - Any
                    - LowerPriority
                    - Never
                    default: Never
                  borrowWithinCohort:
                    description: Preemption in other queues by a workload that itself borrows.
                    type: object
                    properties:
                      policy:
                        description: Whom a workload that must borrow may preempt.
                        type: string
                        enum:
                        - LowerPriority
                        - Never
                        default: Never
                      maxPriorityThreshold:
                        description: Spares workloads above this priority.
                        type: integer
                        format: int32
                        minimum: -2147483648
                        maximum: 2147483647
                    default: {}
                  withinClusterQueue:
                    description: Which of this queue's own workloads may be preempted.
                    type: string
                    enum:
                    - LowerOrNewerEqualPriority
                    - LowerPriority
                    - Never
                    default: Never
                default: {}
                x-kubernetes-validations:
                - rule: '!has(self.borrowWithinCohort) || self.borrowWithinCohort.policy == ''Never'' || self.reclaimWithinCohort
                    != ''Never'''
                  message: must be Never while reclaimWithinCohort is Never
                  fieldPath: .borrowWithinCohort.policy
              admissionChecksStrategy:
                description: Checks that must pass after quota is reserved and before pods start.
                type: object
                properties:
                  admissionChecks:
                    description: The checks.
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          description: An AdmissionCheck.
                          type: string
                          minLength: 1
                          maxLength: 316
                        onFlavors:
                          description: Only for workloads given one of these flavors. Empty means all.
                          type: array
                          items:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          x-kubernetes-list-type: set
                          maxItems: 64
                      required:
                      - name
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - name
                    minItems: 1
                    maxItems: 64
                required:
                - admissionChecks
              stopPolicy:
                description: Hold admits nothing more and lets running work finish. HoldAndDrain also evicts what is running.
                type: string
                enum:
                - Hold
                - HoldAndDrain
                - None
                default: None
              fairSharing:
                description: This queue's claim on its cohort under fair sharing.
                type: object
                properties:
                  weight:
                    description: A larger weight earns a larger share of what is unused. 0 comes last.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                    maxLength: 64
                    x-kubernetes-preserve-unknown-fields: true
                    default: 1
              admissionScope:
                description: How this queue's LocalQueues are ordered.
                type: object
                properties:
                  admissionMode:
                    description: UsageBasedAdmissionFairSharing serves first the LocalQueues that have used least.
                    type: string
                    enum:
                    - NoAdmissionFairSharing
                    - UsageBasedAdmissionFairSharing
                required:
                - admissionMode
              concurrentAdmissionPolicy:
                description: Try all flavors at once. Needs BestEffortFIFO and one resource group.
                type: object
                properties:
                  migration:
                    description: What happens once a job runs.
                    type: object
                    properties:
                      mode:
                        description: With TryPreferredFlavors a running job starts again in an earlier flavor that has room.
                        type: string
                        enum:
                        - RetainFirstAdmission
                        - TryPreferredFlavors
                      constraints:
                        description: Where jobs may move to.
                        type: object
                        properties:
                          lastAcceptableFlavorName:
                            description: Jobs move only to this flavor and those before it.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    required:
                    - mode
                required:
                - migration
              cohort:
                description: v1beta1's spelling of cohortName.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              admissionChecks:
                description: v1beta1's spelling of admissionChecksStrategy, for all flavors.
                type: array
                items:
                  type: string
                  minLength: 1
                  maxLength: 316
                maxItems: 64
            default: {}
            x-kubernetes-validations:
            - rule: '!has(self.cohort) || !has(self.cohortName) || self.cohort == self.cohortName'
              message: 'disagrees with cohortName, which is the same field in v1beta2: remove one of them'
              fieldPath: .cohort
            - rule: '(has(self.concurrentAdmissionPolicy) ? has(oldSelf.concurrentAdmissionPolicy) && self.concurrentAdmissionPolicy
                == oldSelf.concurrentAdmissionPolicy : !has(oldSelf.concurrentAdmissionPolicy))'
              message: cannot be changed
              fieldPath: .concurrentAdmissionPolicy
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
                description: Present while fair sharing is on.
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
              effectiveQuotas:
                description: 'What Kueue''s quota orchestration wrote. Has no effect: spec.resourceGroups is the quota.'
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
              pendingWorkloadsStatus:
                description: A v1beta1 field that is no longer written.
                type: object
                x-kubernetes-preserve-unknown-fields: true
                x-kubernetes-map-type: atomic
