# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: cohorts.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: Cohort
    listKind: CohortList
    plural: cohorts
    singular: cohort
    shortNames:
    - co
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A group of ClusterQueues and other cohorts that lend each other unused quota.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The cohort's place in its tree, and quota of its own.
            type: object
            properties:
              parentName:
                description: The cohort above this one. It needs no Cohort object.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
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
              fairSharing:
                description: This cohort's claim on its parent under fair sharing.
                type: object
                properties:
                  weight:
                    description: A larger weight earns a larger share of what is unused. 0 comes last.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                    maxLength: 64
                    x-kubernetes-preserve-unknown-fields: true
                    default: 1
          status:
            description: The cohort's share.
            type: object
            properties:
              conditions:
                description: What is wrong with the cohort, if anything.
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
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A group of ClusterQueues and other cohorts that lend each other unused quota.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The cohort's place in its tree, and quota of its own.
            type: object
            properties:
              parentName:
                description: The cohort above this one. It needs no Cohort object.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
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
              fairSharing:
                description: This cohort's claim on its parent under fair sharing.
                type: object
                properties:
                  weight:
                    description: A larger weight earns a larger share of what is unused. 0 comes last.
                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                    maxLength: 64
                    x-kubernetes-preserve-unknown-fields: true
                    default: 1
          status:
            description: The cohort's share.
            type: object
            properties:
              conditions:
                description: What is wrong with the cohort, if anything.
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
