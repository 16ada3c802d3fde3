# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: multikueueclusters.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: MultiKueueCluster
    listKind: MultiKueueClusterList
    plural: multikueueclusters
    singular: multikueuecluster
    shortNames:
    - mkc
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Connected
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].message
      priority: 1
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A worker cluster, as its manager reaches it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How to reach the worker.
            type: object
            properties:
              clusterSource:
                description: How to reach the worker.
                type: object
                properties:
                  kubeConfig:
                    description: Where the worker's kubeconfig is.
                    type: object
                    properties:
                      location:
                        description: A Secret in the operator's namespace with the key kubeconfig, or a file in its container.
                        type: string
                        minLength: 1
                        maxLength: 256
                      locationType:
                        description: Which of the two.
                        type: string
                        enum:
                        - Path
                        - Secret
                        default: Secret
                    required:
                    - location
                  clusterProfileRef:
                    description: A ClusterProfile in the operator's namespace.
                    type: object
                    properties:
                      name:
                        description: The ClusterProfile.
                        type: string
                        minLength: 1
                        maxLength: 256
                    required:
                    - name
                x-kubernetes-validations:
                - rule: has(self.kubeConfig) != has(self.clusterProfileRef)
                  message: needs exactly one of kubeConfig and clusterProfileRef
              kubeConfig:
                description: v1beta1's place for clusterSource.kubeConfig.
                type: object
                properties:
                  location:
                    description: A Secret in the operator's namespace with the key kubeconfig, or a file in its container.
                    type: string
                    minLength: 1
                    maxLength: 256
                  locationType:
                    description: Which of the two.
                    type: string
                    enum:
                    - Path
                    - Secret
                    default: Secret
                required:
                - location
              clusterProfileRef:
                description: v1beta1's place for clusterSource.clusterProfileRef.
                type: object
                properties:
                  name:
                    description: The ClusterProfile.
                    type: string
                    minLength: 1
                    maxLength: 256
                required:
                - name
            x-kubernetes-validations:
            - rule: has(self.clusterSource) || has(self.kubeConfig) != has(self.clusterProfileRef)
              message: needs clusterSource
          status:
            description: The connection.
            type: object
            properties:
              conditions:
                description: Active says whether the manager is connected, and if not, why.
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
        required:
        - spec
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    additionalPrinterColumns:
    - name: Connected
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].status
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=='Active')].message
      priority: 1
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: A worker cluster, as its manager reaches it.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: How to reach the worker.
            type: object
            properties:
              clusterSource:
                description: How to reach the worker.
                type: object
                properties:
                  kubeConfig:
                    description: Where the worker's kubeconfig is.
                    type: object
                    properties:
                      location:
                        description: A Secret in the operator's namespace with the key kubeconfig, or a file in its container.
                        type: string
                        minLength: 1
                        maxLength: 256
                      locationType:
                        description: Which of the two.
                        type: string
                        enum:
                        - Path
                        - Secret
                        default: Secret
                    required:
                    - location
                  clusterProfileRef:
                    description: A ClusterProfile in the operator's namespace.
                    type: object
                    properties:
                      name:
                        description: The ClusterProfile.
                        type: string
                        minLength: 1
                        maxLength: 256
                    required:
                    - name
                x-kubernetes-validations:
                - rule: has(self.kubeConfig) != has(self.clusterProfileRef)
                  message: needs exactly one of kubeConfig and clusterProfileRef
              kubeConfig:
                description: v1beta1's place for clusterSource.kubeConfig.
                type: object
                properties:
                  location:
                    description: A Secret in the operator's namespace with the key kubeconfig, or a file in its container.
                    type: string
                    minLength: 1
                    maxLength: 256
                  locationType:
                    description: Which of the two.
                    type: string
                    enum:
                    - Path
                    - Secret
                    default: Secret
                required:
                - location
              clusterProfileRef:
                description: v1beta1's place for clusterSource.clusterProfileRef.
                type: object
                properties:
                  name:
                    description: The ClusterProfile.
                    type: string
                    minLength: 1
                    maxLength: 256
                required:
                - name
            x-kubernetes-validations:
            - rule: has(self.clusterSource) || has(self.kubeConfig) != has(self.clusterProfileRef)
              message: needs clusterSource
          status:
            description: The connection.
            type: object
            properties:
              conditions:
                description: Active says whether the manager is connected, and if not, why.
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
        required:
        - spec
