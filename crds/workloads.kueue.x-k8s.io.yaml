# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloads.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: Workload
    listKind: WorkloadList
    plural: workloads
    singular: workload
    shortNames:
    - kwl
    - kueueworkload
    - kueueworkloads
  scope: Namespaced
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Queue
      type: string
      jsonPath: .spec.queueName
    - name: Reserved in
      type: string
      jsonPath: .status.admission.clusterQueue
    - name: Admitted
      type: string
      jsonPath: .status.conditions[?(@.type=='Admitted')].status
    - name: Finished
      type: string
      jsonPath: .status.conditions[?(@.type=='Finished')].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='QuotaReserved')].message
      priority: 1
    selectableFields:
    - jsonPath: .status.admission.clusterQueue
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A job's request for quota, and the answer to it. Sluiceway makes one for each queued job.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What is asked for, and in which queue.
            type: object
            properties:
              podSets:
                description: Groups of identical pods. All are admitted together or none is.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: Unique within the workload.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      default: main
                    template:
                      description: A pod template, as in a Job. Requests and placement rules are read from it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-map-type: atomic
                    count:
                      description: How many pods.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                      default: 1
                    minCount:
                      description: The fewest pods to start with when count does not fit. One pod set at most.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    topologyRequest:
                      description: How close together the pods must be placed, and how they are ranked.
                      type: object
                      properties:
                        required:
                          description: A node label that names a level of the topology.
                          type: string
                          maxLength: 63
                        preferred:
                          description: A node label that names a level of the topology.
                          type: string
                          maxLength: 63
                        unconstrained:
                          description: The pods may be placed anywhere.
                          type: boolean
                        podIndexLabel:
                          description: The pod label that holds a pod's index.
                          type: string
                          maxLength: 317
                        subGroupIndexLabel:
                          description: The pod label with its group's index.
                          type: string
                          maxLength: 317
                        subGroupCount:
                          description: How many groups the pod set has.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 2147483647
                        podSetGroupName:
                          description: Pod sets of one name are placed together.
                          type: string
                          maxLength: 256
                        podSetSliceRequiredTopology:
                          description: A node label that names a level of the topology.
                          type: string
                          maxLength: 63
                        podSetSliceSize:
                          description: Pods in a slice.
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 2147483647
                        podsetSliceRequiredTopologyConstraints:
                          description: Nested slices, widest first.
                          type: array
                          items:
                            type: object
                            properties:
                              topology:
                                description: A node label that names a level of the topology.
                                type: string
                                minLength: 1
                                maxLength: 63
                              size:
                                description: Pods in a slice.
                                type: integer
                                format: int32
                                minimum: 1
                                maximum: 2147483647
                            required:
                            - topology
                            - size
                          maxItems: 3
                  required:
                  - template
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                minItems: 1
                maxItems: 18
              queueName:
                description: A LocalQueue in the same namespace.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              priority:
                description: Higher goes first. Unset counts as 0.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              priorityClassRef:
                description: The class that priority was taken from.
                type: object
                properties:
                  group:
                    description: The class's API group.
                    type: string
                    enum:
                    - kueue.x-k8s.io
                    - scheduling.k8s.io
                  kind:
                    description: The class's kind.
                    type: string
                    enum:
                    - PriorityClass
                    - WorkloadPriorityClass
                  name:
                    description: The class's name.
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                required:
                - group
                - kind
                - name
              active:
                description: false evicts the workload and keeps it out of its queue.
                type: boolean
                default: true
              maximumExecutionTimeSeconds:
                description: The workload is deactivated once it has run this long in all.
                type: integer
                format: int32
                minimum: 1
                maximum: 2147483647
              preemptionGates:
                description: It preempts only once all are open.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The gate.
                      type: string
                      minLength: 1
                      maxLength: 63
                  required:
                  - name
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              priorityClassName:
                description: v1beta1's spelling of priorityClassRef.name.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              priorityClassSource:
                description: v1beta1's spelling of the group and kind of priorityClassRef.
                type: string
                enum:
                - ''
                - kueue.x-k8s.io/workloadpriorityclass
                - scheduling.k8s.io/priorityclass
          status:
            description: What was granted, or why not.
            type: object
            properties:
              conditions:
                description: QuotaReserved says why a workload waits. Admitted, Evicted and Finished follow its life.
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
              admission:
                description: The quota that the workload holds.
                type: object
                properties:
                  clusterQueue:
                    description: The ClusterQueue that is charged.
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  podSetAssignments:
                    description: One for each pod set.
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          description: The pod set.
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          default: main
                        flavors:
                          description: The flavor given for each resource.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        resourceUsage:
                          description: The quota charged for the whole pod set.
                          type: object
                          additionalProperties:
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        count:
                          description: How many pods were admitted.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 2147483647
                        topologyAssignment:
                          description: Where the pods go, in the order of their ranks.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-map-type: atomic
                        delayedTopologyRequest:
                          description: Pending while placement waits for the admission checks.
                          type: string
                          enum:
                          - Pending
                          - Ready
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - name
                    maxItems: 18
                required:
                - clusterQueue
                x-kubernetes-map-type: atomic
              pendingCause:
                description: Why a workload without quota waits, in one word. Kueue has no such field.
                type: string
                maxLength: 63
              arrivalVersion:
                description: Its first resourceVersion, which orders the Workloads of one second. Kueue has no such field.
                type: integer
                format: int64
                minimum: 0
              admissionChecks:
                description: The answer of each admission check.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The AdmissionCheck.
                      type: string
                      minLength: 1
                      maxLength: 316
                    state:
                      description: Retry gives the quota back and queues the workload again. Rejected deactivates it.
                      type: string
                      enum:
                      - Pending
                      - Ready
                      - Rejected
                      - Retry
                    lastTransitionTime:
                      description: When the state last changed.
                      type: string
                      format: date-time
                    message:
                      description: The cause, for a person. May be empty.
                      type: string
                      maxLength: 32768
                    requeueAfterSeconds:
                      description: With Retry, how long to stay out of the queue.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    retryCount:
                      description: How often this check has asked for a retry.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    podSetUpdates:
                      description: What the check wants added to the pods when they start.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The pod set.
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          labels:
                            description: Added to the pods' labels.
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            description: Added to the pods' annotations.
                            type: object
                            additionalProperties:
                              type: string
                          nodeSelector:
                            description: Added to the pods' node selector.
                            type: object
                            additionalProperties:
                              type: string
                          tolerations:
                            description: Added to the pods' tolerations.
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  description: The taint key to tolerate. Empty, with Exists, means all.
                                  type: string
                                  maxLength: 317
                                operator:
                                  description: Equal, the default, also compares the value.
                                  type: string
                                  enum:
                                  - Equal
                                  - Exists
                                value:
                                  description: The taint value to tolerate.
                                  type: string
                                effect:
                                  description: The taint effect to tolerate. Empty means all.
                                  type: string
                                  enum:
                                  - ''
                                  - NoExecute
                                  - NoSchedule
                                  - PreferNoSchedule
                                tolerationSeconds:
                                  description: How long a pod stays on a node after a NoExecute taint.
                                  type: integer
                            maxItems: 8
                        required:
                        - name
                      maxItems: 18
                  required:
                  - name
                  - state
                  - lastTransitionTime
                  - message
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              outOfStockFlavors:
                description: Flavors in which its nodes could not be had. It takes others if it can. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The ResourceFlavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    until:
                      description: When the workload may be given it again.
                      type: string
                      format: date-time
                  required:
                  - name
                  - until
                maxItems: 64
              avoidedNodes:
                description: Nodes that would not take its Pods. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The node's value of the label.
                      type: string
                      maxLength: 63
                    label:
                      description: The last level of the Topology, usually the hostname.
                      type: string
                      maxLength: 316
                    until:
                      description: When the workload may be placed there again.
                      type: string
                      format: date-time
                    message:
                      description: What the scheduler or the kubelet said.
                      type: string
                      maxLength: 256
                  required:
                  - name
                  - label
                  - until
                  - message
                maxItems: 64
              requeueState:
                description: The back-off after an eviction.
                type: object
                properties:
                  count:
                    description: How often the workload has been held back.
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                  requeueAt:
                    description: When it returns to its queue.
                    type: string
                    format: date-time
              accumulatedPastExecutionTimeSeconds:
                description: Run time in earlier admissions.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              grantedRunTimeSeconds:
                description: The run-time limit with which it got its quota, or 0 for none. Kueue has no such field.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              censusMark:
                description: A new leader writes this to one Workload, to learn that its watch is current.
                type: string
                maxLength: 32
              predictedRunTimeSeconds:
                description: How long backfill expected this run to take. It is no limit. Kueue has no such field.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              reclaimablePods:
                description: Finished pods whose quota is given back early.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The pod set.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    count:
                      description: Pods that no longer need quota.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                  required:
                  - name
                  - count
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 18
              resourceRequests:
                description: What a waiting workload needs, as counted.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The pod set.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    resources:
                      description: The request of the whole pod set.
                      type: object
                      additionalProperties:
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        maxLength: 64
                        x-kubernetes-int-or-string: true
                  required:
                  - name
                maxItems: 18
              schedulingStats:
                description: The workload's history.
                type: object
                properties:
                  evictions:
                    description: Evictions by cause.
                    type: array
                    items:
                      type: object
                      properties:
                        reason:
                          description: The reason of the Evicted condition.
                          type: string
                          maxLength: 316
                        underlyingCause:
                          description: The finer cause. May be empty.
                          type: string
                          maxLength: 316
                        count:
                          description: How many such evictions.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 2147483647
                      required:
                      - reason
                      - underlyingCause
                      - count
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - reason
                    - underlyingCause
                    maxItems: 256
                x-kubernetes-map-type: atomic
              preemptions:
                description: Its latest preemptions, in order. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    time:
                      description: When it was preempted.
                      type: string
                      format: date-time
                    reason:
                      description: The reason of the Preempted condition.
                      type: string
                      maxLength: 316
                    uid:
                      description: The UID of the Workload that preempted it.
                      type: string
                      maxLength: 128
                    name:
                      description: That Workload's name, if it is in this namespace.
                      type: string
                      maxLength: 253
                    clusterQueue:
                      description: That Workload's ClusterQueue.
                      type: string
                      maxLength: 253
                    priority:
                      description: That Workload's priority.
                      type: integer
                      format: int32
                      minimum: -2147483648
                      maximum: 2147483647
                  required:
                  - time
                  - reason
                  - uid
                  - clusterQueue
                  - priority
                maxItems: 5
              pastRuns:
                description: Its latest runs, for the usage ledger. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    clusterQueue:
                      description: Whose quota it held.
                      type: string
                      maxLength: 253
                    localQueue:
                      description: The LocalQueue that it was in.
                      type: string
                      maxLength: 253
                    start:
                      description: When it was admitted.
                      type: string
                      format: date-time
                    end:
                      description: When it gave the quota back, or a part of it.
                      type: string
                      format: date-time
                    ranOn:
                      description: Whether only some Pods ended then, and the others ran on.
                      type: boolean
                    preempted:
                      description: Whether a preemption ended it.
                      type: boolean
                    usage:
                      description: What it held at the end.
                      type: array
                      items:
                        type: object
                        properties:
                          flavor:
                            description: The ResourceFlavor.
                            type: string
                            maxLength: 253
                          resource:
                            description: The resource.
                            type: string
                            maxLength: 317
                          amount:
                            description: How much of it.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - flavor
                        - resource
                        - amount
                  required:
                  - clusterQueue
                  - start
                  - end
                maxItems: 8
              timeline:
                description: Its latest waits and runs, if a history is kept. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    index:
                      description: Its place among all the workload's spans, from 0.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    start:
                      description: When it began, in seconds since 1970.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 253402300799
                    end:
                      description: When it ended. Unset while it lasts.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 253402300799
                    cause:
                      description: 'For a wait: why, as in pendingCause.'
                      type: string
                    clusterQueue:
                      description: 'For a run: whose quota it held.'
                      type: string
                    localQueue:
                      description: 'For a run: the LocalQueue that it was in.'
                      type: string
                    usage:
                      description: 'For a run: millicores, bytes or devices, by flavor and resource.'
                      type: object
                      additionalProperties:
                        type: object
                        additionalProperties:
                          type: integer
                          format: int64
                          minimum: 0
                    nodes:
                      description: 'For the last span of a run: the nodes that its Pods had.'
                      type: array
                      items:
                        type: string
                    ranOn:
                      description: Only its size changed at the end, and the run goes on in the next span.
                      type: boolean
                    eviction:
                      description: The eviction that ended it.
                      type: object
                      properties:
                        reason:
                          description: The reason of the Evicted condition.
                          type: string
                        detail:
                          description: The reason of the Preempted condition.
                          type: string
                        byWorkload:
                          description: The Workload that preempted it, if that is in this namespace.
                          type: string
                        byClusterQueue:
                          description: The ClusterQueue of the Workload that preempted it.
                          type: string
                        lostSeconds:
                          description: The part of the run that must be done again.
                          type: integer
                          format: int64
                          minimum: 0
                          maximum: 253402300799
                      required:
                      - reason
                  required:
                  - start
              overBudget:
                description: The spent budget for which it runs on idle quota. Kueue has no such field.
                type: string
                maxLength: 63
              unhealthyNodes:
                description: Failed nodes that are yet to be replaced.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The node.
                      type: string
                      maxLength: 63
                  required:
                  - name
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              preemptionGates:
                description: A gate that is not listed is closed.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The gate.
                      type: string
                      maxLength: 63
                    position:
                      description: Whether it is open.
                      type: string
                      enum:
                      - Closed
                      - Open
                    lastTransitionTime:
                      description: When the position last changed.
                      type: string
                      format: date-time
                  required:
                  - name
                  - position
                  - lastTransitionTime
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              clusterName:
                description: The worker cluster that MultiKueue chose.
                type: string
                maxLength: 256
              nominatedClusterNames:
                description: The worker clusters that MultiKueue is trying.
                type: array
                items:
                  type: string
                maxItems: 20
              accumulatedPastExexcutionTimeSeconds:
                description: v1beta1's spelling of accumulatedPastExecutionTimeSeconds.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    additionalPrinterColumns:
    - name: Queue
      type: string
      jsonPath: .spec.queueName
    - name: Reserved in
      type: string
      jsonPath: .status.admission.clusterQueue
    - name: Admitted
      type: string
      jsonPath: .status.conditions[?(@.type=='Admitted')].status
    - name: Finished
      type: string
      jsonPath: .status.conditions[?(@.type=='Finished')].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='QuotaReserved')].message
      priority: 1
    selectableFields:
    - jsonPath: .status.admission.clusterQueue
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A job's request for quota, and the answer to it. Sluiceway makes one for each queued job.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What is asked for, and in which queue.
            type: object
            properties:
              podSets:
                description: Groups of identical pods. All are admitted together or none is.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: Unique within the workload.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      default: main
                    template:
                      description: A pod template, as in a Job. Requests and placement rules are read from it.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      x-kubernetes-map-type: atomic
                    count:
                      description: How many pods.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                      default: 1
                    minCount:
                      description: The fewest pods to start with when count does not fit. One pod set at most.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    topologyRequest:
                      description: How close together the pods must be placed, and how they are ranked.
                      type: object
                      properties:
                        required:
                          description: A node label that names a level of the topology.
                          type: string
                          maxLength: 63
                        preferred:
                          description: A node label that names a level of the topology.
                          type: string
                          maxLength: 63
                        unconstrained:
                          description: The pods may be placed anywhere.
                          type: boolean
                        podIndexLabel:
                          description: The pod label that holds a pod's index.
                          type: string
                          maxLength: 317
                        subGroupIndexLabel:
                          description: The pod label with its group's index.
                          type: string
                          maxLength: 317
                        subGroupCount:
                          description: How many groups the pod set has.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 2147483647
                        podSetGroupName:
                          description: Pod sets of one name are placed together.
                          type: string
                          maxLength: 256
                        podSetSliceRequiredTopology:
                          description: A node label that names a level of the topology.
                          type: string
                          maxLength: 63
                        podSetSliceSize:
                          description: Pods in a slice.
                          type: integer
                          format: int32
                          minimum: 1
                          maximum: 2147483647
                        podsetSliceRequiredTopologyConstraints:
                          description: Nested slices, widest first.
                          type: array
                          items:
                            type: object
                            properties:
                              topology:
                                description: A node label that names a level of the topology.
                                type: string
                                minLength: 1
                                maxLength: 63
                              size:
                                description: Pods in a slice.
                                type: integer
                                format: int32
                                minimum: 1
                                maximum: 2147483647
                            required:
                            - topology
                            - size
                          maxItems: 3
                  required:
                  - template
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                minItems: 1
                maxItems: 18
              queueName:
                description: A LocalQueue in the same namespace.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              priority:
                description: Higher goes first. Unset counts as 0.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              priorityClassRef:
                description: The class that priority was taken from.
                type: object
                properties:
                  group:
                    description: The class's API group.
                    type: string
                    enum:
                    - kueue.x-k8s.io
                    - scheduling.k8s.io
                  kind:
                    description: The class's kind.
                    type: string
                    enum:
                    - PriorityClass
                    - WorkloadPriorityClass
                  name:
                    description: The class's name.
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                required:
                - group
                - kind
                - name
              active:
                description: false evicts the workload and keeps it out of its queue.
                type: boolean
                default: true
              maximumExecutionTimeSeconds:
                description: The workload is deactivated once it has run this long in all.
                type: integer
                format: int32
                minimum: 1
                maximum: 2147483647
              preemptionGates:
                description: It preempts only once all are open.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The gate.
                      type: string
                      minLength: 1
                      maxLength: 63
                  required:
                  - name
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              priorityClassName:
                description: v1beta1's spelling of priorityClassRef.name.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              priorityClassSource:
                description: v1beta1's spelling of the group and kind of priorityClassRef.
                type: string
                enum:
                - ''
                - kueue.x-k8s.io/workloadpriorityclass
                - scheduling.k8s.io/priorityclass
          status:
            description: What was granted, or why not.
            type: object
            properties:
              conditions:
                description: QuotaReserved says why a workload waits. Admitted, Evicted and Finished follow its life.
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
              admission:
                description: The quota that the workload holds.
                type: object
                properties:
                  clusterQueue:
                    description: The ClusterQueue that is charged.
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                  podSetAssignments:
                    description: One for each pod set.
                    type: array
                    items:
                      type: object
                      properties:
                        name:
                          description: The pod set.
                          type: string
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          default: main
                        flavors:
                          description: The flavor given for each resource.
                          type: object
                          additionalProperties:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                        resourceUsage:
                          description: The quota charged for the whole pod set.
                          type: object
                          additionalProperties:
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        count:
                          description: How many pods were admitted.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 2147483647
                        topologyAssignment:
                          description: Where the pods go, in the order of their ranks.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                          x-kubernetes-map-type: atomic
                        delayedTopologyRequest:
                          description: Pending while placement waits for the admission checks.
                          type: string
                          enum:
                          - Pending
                          - Ready
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - name
                    maxItems: 18
                required:
                - clusterQueue
                x-kubernetes-map-type: atomic
              pendingCause:
                description: Why a workload without quota waits, in one word. Kueue has no such field.
                type: string
                maxLength: 63
              arrivalVersion:
                description: Its first resourceVersion, which orders the Workloads of one second. Kueue has no such field.
                type: integer
                format: int64
                minimum: 0
              admissionChecks:
                description: The answer of each admission check.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The AdmissionCheck.
                      type: string
                      minLength: 1
                      maxLength: 316
                    state:
                      description: Retry gives the quota back and queues the workload again. Rejected deactivates it.
                      type: string
                      enum:
                      - Pending
                      - Ready
                      - Rejected
                      - Retry
                    lastTransitionTime:
                      description: When the state last changed.
                      type: string
                      format: date-time
                    message:
                      description: The cause, for a person. May be empty.
                      type: string
                      maxLength: 32768
                    requeueAfterSeconds:
                      description: With Retry, how long to stay out of the queue.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    retryCount:
                      description: How often this check has asked for a retry.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    podSetUpdates:
                      description: What the check wants added to the pods when they start.
                      type: array
                      items:
                        type: object
                        properties:
                          name:
                            description: The pod set.
                            type: string
                            maxLength: 63
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                          labels:
                            description: Added to the pods' labels.
                            type: object
                            additionalProperties:
                              type: string
                          annotations:
                            description: Added to the pods' annotations.
                            type: object
                            additionalProperties:
                              type: string
                          nodeSelector:
                            description: Added to the pods' node selector.
                            type: object
                            additionalProperties:
                              type: string
                          tolerations:
                            description: Added to the pods' tolerations.
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  description: The taint key to tolerate. Empty, with Exists, means all.
                                  type: string
                                  maxLength: 317
                                operator:
                                  description: Equal, the default, also compares the value.
                                  type: string
                                  enum:
                                  - Equal
                                  - Exists
                                value:
                                  description: The taint value to tolerate.
                                  type: string
                                effect:
                                  description: The taint effect to tolerate. Empty means all.
                                  type: string
                                  enum:
                                  - ''
                                  - NoExecute
                                  - NoSchedule
                                  - PreferNoSchedule
                                tolerationSeconds:
                                  description: How long a pod stays on a node after a NoExecute taint.
                                  type: integer
                            maxItems: 8
                        required:
                        - name
                      maxItems: 18
                  required:
                  - name
                  - state
                  - lastTransitionTime
                  - message
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              outOfStockFlavors:
                description: Flavors in which its nodes could not be had. It takes others if it can. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The ResourceFlavor.
                      type: string
                      maxLength: 253
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                    until:
                      description: When the workload may be given it again.
                      type: string
                      format: date-time
                  required:
                  - name
                  - until
                maxItems: 64
              avoidedNodes:
                description: Nodes that would not take its Pods. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The node's value of the label.
                      type: string
                      maxLength: 63
                    label:
                      description: The last level of the Topology, usually the hostname.
                      type: string
                      maxLength: 316
                    until:
                      description: When the workload may be placed there again.
                      type: string
                      format: date-time
                    message:
                      description: What the scheduler or the kubelet said.
                      type: string
                      maxLength: 256
                  required:
                  - name
                  - label
                  - until
                  - message
                maxItems: 64
              requeueState:
                description: The back-off after an eviction.
                type: object
                properties:
                  count:
                    description: How often the workload has been held back.
                    type: integer
                    format: int32
                    minimum: 0
                    maximum: 2147483647
                  requeueAt:
                    description: When it returns to its queue.
                    type: string
                    format: date-time
              accumulatedPastExecutionTimeSeconds:
                description: Run time in earlier admissions.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
              grantedRunTimeSeconds:
                description: The run-time limit with which it got its quota, or 0 for none. Kueue has no such field.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              censusMark:
                description: A new leader writes this to one Workload, to learn that its watch is current.
                type: string
                maxLength: 32
              predictedRunTimeSeconds:
                description: How long backfill expected this run to take. It is no limit. Kueue has no such field.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              reclaimablePods:
                description: Finished pods whose quota is given back early.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The pod set.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    count:
                      description: Pods that no longer need quota.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                  required:
                  - name
                  - count
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 18
              resourceRequests:
                description: What a waiting workload needs, as counted.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The pod set.
                      type: string
                      maxLength: 63
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                    resources:
                      description: The request of the whole pod set.
                      type: object
                      additionalProperties:
                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                        maxLength: 64
                        x-kubernetes-int-or-string: true
                  required:
                  - name
                maxItems: 18
              schedulingStats:
                description: The workload's history.
                type: object
                properties:
                  evictions:
                    description: Evictions by cause.
                    type: array
                    items:
                      type: object
                      properties:
                        reason:
                          description: The reason of the Evicted condition.
                          type: string
                          maxLength: 316
                        underlyingCause:
                          description: The finer cause. May be empty.
                          type: string
                          maxLength: 316
                        count:
                          description: How many such evictions.
                          type: integer
                          format: int32
                          minimum: 0
                          maximum: 2147483647
                      required:
                      - reason
                      - underlyingCause
                      - count
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - reason
                    - underlyingCause
                    maxItems: 256
                x-kubernetes-map-type: atomic
              preemptions:
                description: Its latest preemptions, in order. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    time:
                      description: When it was preempted.
                      type: string
                      format: date-time
                    reason:
                      description: The reason of the Preempted condition.
                      type: string
                      maxLength: 316
                    uid:
                      description: The UID of the Workload that preempted it.
                      type: string
                      maxLength: 128
                    name:
                      description: That Workload's name, if it is in this namespace.
                      type: string
                      maxLength: 253
                    clusterQueue:
                      description: That Workload's ClusterQueue.
                      type: string
                      maxLength: 253
                    priority:
                      description: That Workload's priority.
                      type: integer
                      format: int32
                      minimum: -2147483648
                      maximum: 2147483647
                  required:
                  - time
                  - reason
                  - uid
                  - clusterQueue
                  - priority
                maxItems: 5
              pastRuns:
                description: Its latest runs, for the usage ledger. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    clusterQueue:
                      description: Whose quota it held.
                      type: string
                      maxLength: 253
                    localQueue:
                      description: The LocalQueue that it was in.
                      type: string
                      maxLength: 253
                    start:
                      description: When it was admitted.
                      type: string
                      format: date-time
                    end:
                      description: When it gave the quota back, or a part of it.
                      type: string
                      format: date-time
                    ranOn:
                      description: Whether only some Pods ended then, and the others ran on.
                      type: boolean
                    preempted:
                      description: Whether a preemption ended it.
                      type: boolean
                    usage:
                      description: What it held at the end.
                      type: array
                      items:
                        type: object
                        properties:
                          flavor:
                            description: The ResourceFlavor.
                            type: string
                            maxLength: 253
                          resource:
                            description: The resource.
                            type: string
                            maxLength: 317
                          amount:
                            description: How much of it.
                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                            maxLength: 64
                            x-kubernetes-int-or-string: true
                        required:
                        - flavor
                        - resource
                        - amount
                  required:
                  - clusterQueue
                  - start
                  - end
                maxItems: 8
              timeline:
                description: Its latest waits and runs, if a history is kept. Kueue has no such field.
                type: array
                items:
                  type: object
                  properties:
                    index:
                      description: Its place among all the workload's spans, from 0.
                      type: integer
                      format: int32
                      minimum: 0
                      maximum: 2147483647
                    start:
                      description: When it began, in seconds since 1970.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 253402300799
                    end:
                      description: When it ended. Unset while it lasts.
                      type: integer
                      format: int64
                      minimum: 0
                      maximum: 253402300799
                    cause:
                      description: 'For a wait: why, as in pendingCause.'
                      type: string
                    clusterQueue:
                      description: 'For a run: whose quota it held.'
                      type: string
                    localQueue:
                      description: 'For a run: the LocalQueue that it was in.'
                      type: string
                    usage:
                      description: 'For a run: millicores, bytes or devices, by flavor and resource.'
                      type: object
                      additionalProperties:
                        type: object
                        additionalProperties:
                          type: integer
                          format: int64
                          minimum: 0
                    nodes:
                      description: 'For the last span of a run: the nodes that its Pods had.'
                      type: array
                      items:
                        type: string
                    ranOn:
                      description: Only its size changed at the end, and the run goes on in the next span.
                      type: boolean
                    eviction:
                      description: The eviction that ended it.
                      type: object
                      properties:
                        reason:
                          description: The reason of the Evicted condition.
                          type: string
                        detail:
                          description: The reason of the Preempted condition.
                          type: string
                        byWorkload:
                          description: The Workload that preempted it, if that is in this namespace.
                          type: string
                        byClusterQueue:
                          description: The ClusterQueue of the Workload that preempted it.
                          type: string
                        lostSeconds:
                          description: The part of the run that must be done again.
                          type: integer
                          format: int64
                          minimum: 0
                          maximum: 253402300799
                      required:
                      - reason
                  required:
                  - start
              overBudget:
                description: The spent budget for which it runs on idle quota. Kueue has no such field.
                type: string
                maxLength: 63
              unhealthyNodes:
                description: Failed nodes that are yet to be replaced.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The node.
                      type: string
                      maxLength: 63
                  required:
                  - name
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              preemptionGates:
                description: A gate that is not listed is closed.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The gate.
                      type: string
                      maxLength: 63
                    position:
                      description: Whether it is open.
                      type: string
                      enum:
                      - Closed
                      - Open
                    lastTransitionTime:
                      description: When the position last changed.
                      type: string
                      format: date-time
                  required:
                  - name
                  - position
                  - lastTransitionTime
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys:
                - name
                maxItems: 8
              clusterName:
                description: The worker cluster that MultiKueue chose.
                type: string
                maxLength: 256
              nominatedClusterNames:
                description: The worker clusters that MultiKueue is trying.
                type: array
                items:
                  type: string
                maxItems: 20
              accumulatedPastExexcutionTimeSeconds:
                description: v1beta1's spelling of accumulatedPastExecutionTimeSeconds.
                type: integer
                format: int32
                minimum: -2147483648
                maximum: 2147483647
