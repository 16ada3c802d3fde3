# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: reservations.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: sluiceway.dev
  names:
    kind: Reservation
    listKind: ReservationList
    plural: reservations
    singular: reservation
    shortNames:
    - rsv
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Phase
      type: string
      jsonPath: .status.phase
    - name: Start
      type: string
      jsonPath: .status.start
    - name: End
      type: string
      jsonPath: .status.end
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=='Ready')].status
    - name: Overbooked
      type: string
      jsonPath: .status.conditions[?(@.type=='Overbooked')].status
    - name: In the way
      type: integer
      jsonPath: .status.workloadsInTheWay
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='Ready')].message
      priority: 1
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: 'Sets quota or nodes aside for some time: for ClusterQueues, for users, or for maintenance.'
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What is set aside, when, and for whom.
            type: object
            properties:
              start:
                description: When it begins.
                type: string
                format: date-time
              end:
                description: When it ends.
                type: string
                format: date-time
              repeat:
                description: Makes start and end the first of many.
                type: object
                properties:
                  every:
                    description: It starts and ends again at the same times on the clock.
                    type: string
                    enum:
                    - Day
                    - Week
                  days:
                    description: 'With Day: it starts only on these.'
                    type: array
                    items:
                      type: string
                      enum:
                      - Friday
                      - Monday
                      - Saturday
                      - Sunday
                      - Thursday
                      - Tuesday
                      - Wednesday
                    x-kubernetes-list-type: set
                    maxItems: 7
                  timeZone:
                    description: Whose clock that is, such as Europe/Berlin or UTC.
                    type: string
                    maxLength: 64
                    pattern: ^[A-Z][-+_/A-Za-z0-9]*$
                    x-kubernetes-validations:
                    - rule: self != 'Local' && timestamp('2000-01-01T00:00:00Z').getHours(self) >= 0
                      message: must be a time zone such as Europe/Berlin
                  until:
                    description: It does not start again after this time.
                    type: string
                    format: date-time
                required:
                - every
                - timeZone
              flavor:
                description: The ResourceFlavor. Beside nodeSelector, only its nodes are meant.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              resources:
                description: How much of the flavor's quota. Devices bring their share of its cpu and memory.
                type: object
                additionalProperties:
                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                  maxLength: 64
                  x-kubernetes-preserve-unknown-fields: true
                maxProperties: 16
              nodeSelector:
                description: 'In place of resources: the nodes that have these labels.'
                type: object
                additionalProperties:
                  type: string
                  maxLength: 63
                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                maxProperties: 16
              clusterQueues:
                description: Whose jobs may use it. With no users either, it is maintenance.
                type: array
                items:
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                x-kubernetes-list-type: set
                maxItems: 64
              users:
                description: Whose jobs may use it. Beside clusterQueues, only in those.
                type: array
                items:
                  type: string
                  minLength: 1
                  maxLength: 253
                x-kubernetes-list-type: set
                maxItems: 256
              lendWhileIdle:
                description: Jobs that can resume or accept the risk may use what is idle, until it is needed.
                type: boolean
              atEnd:
                description: Its jobs run on, in their queue's name. Evict stops those that are beyond its nominal quota.
                type: string
                enum:
                - Continue
                - Evict
                default: Continue
            required:
            - start
            - end
            x-kubernetes-validations:
            - rule: self.start < self.end
              message: must be after start
              fieldPath: .end
            - rule: '!has(self.lendWhileIdle) || !self.lendWhileIdle || (has(self.clusterQueues) && size(self.clusterQueues)
                > 0) || (has(self.users) && size(self.users) > 0)'
              message: 'needs clusterQueues or users: maintenance lends nothing'
              fieldPath: .lendWhileIdle
            - rule: '!has(self.repeat) || self.end <= self.start + duration(self.repeat.every == ''Day'' ? ''24h'' : ''168h'')'
              message: must not be further from start than repeat.every
              fieldPath: .end
            - rule: '!has(self.repeat) || !has(self.repeat.days) || self.repeat.every == ''Day'''
              message: 'needs every: Day'
              fieldPath: .repeat.days
            - rule: '!has(self.repeat) || !has(self.repeat.until) || self.repeat.until >= self.start'
              message: must not be before start
              fieldPath: .repeat.until
          status:
            description: Where it stands, and what is in its way.
            type: object
            properties:
              conditions:
                description: Ready says whether it is enforced, and Active whether it has begun. Overbooked, Overlapping.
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
              phase:
                description: Where it stands.
                type: string
                enum:
                - Active
                - Ended
                - Invalid
                - Upcoming
              start:
                description: Of the present or the next time.
                type: string
                format: date-time
              end:
                description: Of the present or the next time.
                type: string
                format: date-time
              reserved:
                description: The quota that it sets aside.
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
                    total:
                      description: What is set aside.
                      pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                      maxLength: 64
                      x-kubernetes-int-or-string: true
                    used:
                      description: What those named use of it, while it is active.
                      pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                      maxLength: 64
                      x-kubernetes-int-or-string: true
                  required:
                  - flavor
                  - resource
                  - total
              nodes:
                description: How many nodes it selects.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              workloadsInTheWay:
                description: How many would be evicted for it, as things stand.
                type: integer
                format: int32
                minimum: 0
                maximum: 2147483647
              inTheWay:
                description: The first of those.
                type: array
                items:
                  type: object
                  properties:
                    namespace:
                      description: The Workload's namespace.
                      type: string
                      maxLength: 63
                    name:
                      description: The Workload.
                      type: string
                      maxLength: 253
                    job:
                      description: Its job, as kind/name.
                      type: string
                      maxLength: 320
                    resumes:
                      description: Whether it keeps its work.
                      type: boolean
                    evictAt:
                      description: When it is evicted, if nothing has ended by then.
                      type: string
                      format: date-time
                  required:
                  - namespace
                  - name
                  - evictAt
                maxItems: 50
              overlaps:
                description: Reservations that want the same quota or nodes at the same time.
                type: array
                items:
                  type: string
                maxItems: 50
        required:
        - spec
