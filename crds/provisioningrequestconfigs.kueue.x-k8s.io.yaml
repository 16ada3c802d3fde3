# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: provisioningrequestconfigs.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: ProvisioningRequestConfig
    listKind: ProvisioningRequestConfigList
    plural: provisioningrequestconfigs
    singular: provisioningrequestconfig
    shortNames:
    - prc
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: How an AdmissionCheck asks a node autoscaler for the nodes of a workload.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to ask for, and what to do with the answer.
            type: object
            properties:
              provisioningClassName:
                description: How the autoscaler is to get the nodes.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              parameters:
                description: Copied to each request.
                type: object
                additionalProperties:
                  type: string
                  maxLength: 255
                maxProperties: 100
              managedResources:
                description: Only pod sets that name one of these need nodes. Empty means all.
                type: array
                items:
                  type: string
                x-kubernetes-list-type: set
                maxItems: 100
              retryStrategy:
                description: What follows a failed request.
                type: object
                properties:
                  backoffLimitCount:
                    description: How many retries there are before the workload is deactivated.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    default: 3
                  backoffBaseSeconds:
                    description: The wait before the first retry. It doubles each time.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    default: 60
                  backoffMaxSeconds:
                    description: The longest wait before a retry.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    default: 1800
                default: {}
              podSetUpdates:
                description: What sends the pods to the nodes that were made for them.
                type: object
                properties:
                  nodeSelector:
                    description: Added to the pods' node selector.
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          description: The node label to select on.
                          type: string
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        valueFromProvisioningClassDetail:
                          description: The entry of the request's provisioningClassDetails that has the value.
                          type: string
                          minLength: 1
                          maxLength: 32768
                      required:
                      - key
                      - valueFromProvisioningClassDetail
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - key
                    maxItems: 8
              podSetMergePolicy:
                description: Which pod sets are asked for as one. Without it, none are.
                type: string
                enum:
                - IdenticalPodTemplates
                - IdenticalWorkloadSchedulingRequirements
              timeoutSeconds:
                description: A request that is not served in this time has failed. Kueue has no such field.
                type: integer
                format: int32
                minimum: 1
                maximum: 2147483647
              flavorFallback:
                description: After a failed request, try the next flavor. Kueue has no such field.
                type: object
                properties:
                  avoidSeconds:
                    description: How long a workload passes over a flavor in which its request failed.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    default: 1800
            required:
            - provisioningClassName
        required:
        - spec
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema:
        description: How an AdmissionCheck asks a node autoscaler for the nodes of a workload.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: What to ask for, and what to do with the answer.
            type: object
            properties:
              provisioningClassName:
                description: How the autoscaler is to get the nodes.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              parameters:
                description: Copied to each request.
                type: object
                additionalProperties:
                  type: string
                  maxLength: 255
                maxProperties: 100
              managedResources:
                description: Only pod sets that name one of these need nodes. Empty means all.
                type: array
                items:
                  type: string
                x-kubernetes-list-type: set
                maxItems: 100
              retryStrategy:
                description: What follows a failed request.
                type: object
                properties:
                  backoffLimitCount:
                    description: How many retries there are before the workload is deactivated.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    default: 3
                  backoffBaseSeconds:
                    description: The wait before the first retry. It doubles each time.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    default: 60
                  backoffMaxSeconds:
                    description: The longest wait before a retry.
                    type: integer
                    format: int32
                    minimum: -2147483648
                    maximum: 2147483647
                    default: 1800
                default: {}
              podSetUpdates:
                description: What sends the pods to the nodes that were made for them.
                type: object
                properties:
                  nodeSelector:
                    description: Added to the pods' node selector.
                    type: array
                    items:
                      type: object
                      properties:
                        key:
                          description: The node label to select on.
                          type: string
                          maxLength: 317
                          pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                        valueFromProvisioningClassDetail:
                          description: The entry of the request's provisioningClassDetails that has the value.
                          type: string
                          minLength: 1
                          maxLength: 32768
                      required:
                      - key
                      - valueFromProvisioningClassDetail
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys:
                    - key
                    maxItems: 8
              podSetMergePolicy:
                description: Which pod sets are asked for as one. Without it, none are.
                type: string
                enum:
                - IdenticalPodTemplates
                - IdenticalWorkloadSchedulingRequirements
              timeoutSeconds:
                description: A request that is not served in this time has failed. Kueue has no such field.
                type: integer
                format: int32
                minimum: 1
                maximum: 2147483647
              flavorFallback:
                description: After a failed request, try the next flavor. Kueue has no such field.
                type: object
                properties:
                  avoidSeconds:
                    description: How long a workload passes over a flavor in which its request failed.
                    type: integer
                    format: int32
                    minimum: 1
                    maximum: 2147483647
                    default: 1800
            required:
            - provisioningClassName
        required:
        - spec
