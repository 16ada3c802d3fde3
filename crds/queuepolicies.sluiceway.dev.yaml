# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: queuepolicies.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: sluiceway.dev
  names:
    kind: QueuePolicy
    listKind: QueuePolicyList
    plural: queuepolicies
    singular: queuepolicy
    shortNames:
    - qp
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Active
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: Backfill, run times, limits, budgets and sharing for the ClusterQueue of its name, or several.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The rules. Each part is optional.
            type: object
            properties:
              clusterQueueSelector:
                description: The ClusterQueues that it is for. {} means all; unset means the one of its name.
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
              backfill:
                description: Holds quota for a blocked workload, and lets others pass that do not delay it.
                type: object
                properties:
                  reserveAfterSeconds:
                    description: How long the first blocked workload waits before freed quota is held for it.
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                  atOwnRisk:
                    description: Others of its queue may use held quota, and are preempted once that lets the blocked one
                      start.
                    type: boolean
                  predictRunTimes:
                    description: A workload with no time limit counts as running for as long as similar ones did.
                    type: boolean
                  smallestFirst:
                    description: Until it has waited that long, a workload stands behind smaller ones of its priority.
                    type: boolean
                required:
                - reserveAfterSeconds
              runTime:
                description: How long workloads run.
                type: object
                properties:
                  defaultSeconds:
                    description: The limit of a workload that sets no maximumExecutionTimeSeconds.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                  maxSeconds:
                    description: The longest that any workload may run.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                  minSeconds:
                    description: How long an admitted workload is safe from preemption.
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                x-kubernetes-validations:
                - rule: '!has(self.defaultSeconds) || !has(self.maxSeconds) || self.defaultSeconds <= self.maxSeconds'
                  message: must not exceed maxSeconds
                  fieldPath: .defaultSeconds
                - rule: '!has(self.minSeconds) || !has(self.maxSeconds) || self.minSeconds <= self.maxSeconds'
                  message: must not exceed maxSeconds
                  fieldPath: .minSeconds
              resumable:
                description: Preempts those that lose least work, and makes use of jobs that can resume.
                type: object
                properties:
                  checkpoint:
                    description: 'How often a job saves its work unless it says so itself: a duration such as 30m, or OnSIGTERM.'
                    type: string
                    maxLength: 64
                    pattern: ^(OnSIGTERM|([0-9]+(\.[0-9]+)?[hms])+)$
                    x-kubernetes-validations:
                    - rule: self == 'OnSIGTERM' || (duration(self) > duration('0s') && duration(self) <= duration('2147483647s'))
                      message: must be longer than 0s, and at most 68 years
                  restart:
                    description: What a restart costs a job unless it says so itself, such as 2m.
                    type: string
                    maxLength: 64
                    pattern: ^([0-9]+(\.[0-9]+)?[hms])+$
                    x-kubernetes-validations:
                    - rule: duration(self) <= duration('2147483647s')
                      message: must be at most 68 years
                  turnSeconds:
                    description: Jobs that can resume take turns of at least this length. Those that have run least go first.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                  makeRoom:
                    description: Jobs that can resume are moved to free whole nodes for a larger one.
                    type: boolean
              limits:
                description: Caps that apply on top of quota.
                type: object
                properties:
                  queue:
                    description: For each ClusterQueue as a whole.
                    type: object
                    properties:
                      runningWorkloads:
                        description: The most workloads that may hold quota at once.
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                      resources:
                        description: The most of each resource that may be held, over all flavors.
                        type: object
                        additionalProperties:
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                          maxLength: 64
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
                  perLocalQueue:
                    description: For each of its LocalQueues.
                    type: object
                    properties:
                      runningWorkloads:
                        description: The most workloads that may hold quota at once.
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                      resources:
                        description: The most of each resource that may be held, over all flavors.
                        type: object
                        additionalProperties:
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                          maxLength: 64
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
                  perUser:
                    description: For each user, over all of the policy's ClusterQueues.
                    type: object
                    properties:
                      runningWorkloads:
                        description: The most workloads that may hold quota at once.
                        type: integer
                        format: int32
                        minimum: 0
                        maximum: 2147483647
                      resources:
                        description: The most of each resource that may be held, over all flavors.
                        type: object
                        additionalProperties:
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                          maxLength: 64
                          x-kubernetes-preserve-unknown-fields: true
                        maxProperties: 256
              nodeShares:
                description: Quota that follows the nodes, in place of nominalQuota.
                type: array
                items:
                  type: object
                  properties:
                    flavor:
                      description: One of the ClusterQueue's flavors.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    percent:
                      description: Of what the flavor's ready, schedulable nodes offer.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 100
                    resources:
                      description: The resources that this applies to. Empty means all.
                      type: array
                      items:
                        type: string
                        maxLength: 317
                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                      maxItems: 64
                  required:
                  - flavor
                  - percent
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - flavor
                maxItems: 64
              budgets:
                description: Resource-hours for a period.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: Shown in messages and metrics.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    scope:
                      description: One for the whole queue, or one for each of these.
                      type: string
                      enum:
                      - ClusterQueue
                      - LocalQueue
                      - User
                      default: ClusterQueue
                    names:
                      description: Only for these users, or LocalQueues as namespace/name.
                      type: array
                      items:
                        type: string
                        minLength: 1
                        maxLength: 317
                      maxItems: 256
                    resource:
                      description: The resource, over all flavors.
                      type: string
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    hours:
                      description: An amount of the resource times hours, such as 5000, or 200Ti for memory.
                      pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                      maxLength: 64
                      x-kubernetes-preserve-unknown-fields: true
                    period:
                      description: Of the calendar, in UTC. The default is Month.
                      type: string
                      enum:
                      - Day
                      - Month
                      - Quarter
                      - Week
                      - Year
                    rollingDays:
                      description: 'In place of period: today and the days before it.'
                      type: integer
                      format: int32
                      minimum: 1
                      maximum: 90
                    whenSpent:
                      description: New work waits, or uses only idle quota. Stop also evicts what runs, and Warn holds nothing
                        back.
                      type: string
                      enum:
                      - Stop
                      - UseIdleQuota
                      - Wait
                      - Warn
                      default: Wait
                    warnAtPercent:
                      description: How much is used before the warning.
                      type: integer
                      format: int32
                      minimum: 1
                      maximum: 100
                      default: 80
                  required:
                  - name
                  - resource
                  - hours
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 32
              fairShare:
                description: Sharing by what was used lately.
                type: object
                properties:
                  users:
                    description: Among equal priorities, the user who has had less lately goes first.
                    type: boolean
                  pastBorrowing:
                    description: What the queue has borrowed lately counts against it in its cohort.
                    type: boolean
                  halfLifeDays:
                    description: Usage of this many days ago counts half.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 30
                    default: 7
              aging:
                description: Keeps a low priority from waiting for ever.
                type: object
                properties:
                  toPriority:
                    description: A waiting workload moves up in the order as far as this priority.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                  seconds:
                    description: How long that takes, in ten equal steps.
                    type: integer
                    format: int32
                    minimum: 10
                    maximum: 2147483647
                required:
                - toPriority
                - seconds
          status:
            description: Whether the policy applies.
            type: object
            properties:
              conditions:
                description: Active says whether the policy applies, and if not, why.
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
              clusterQueues:
                description: The ClusterQueues that it applies to.
                type: array
                items:
                  type: string
              overriddenIn:
                description: Those that it selects, and that have another policy.
                type: array
                items:
                  type: string
