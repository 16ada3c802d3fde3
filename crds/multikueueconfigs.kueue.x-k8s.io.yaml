# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: multikueueconfigs.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: MultiKueueConfig
    listKind: MultiKueueConfigList
    plural: multikueueconfigs
    singular: multikueueconfig
    shortNames:
    - mkconf
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: The worker clusters that an AdmissionCheck sends jobs to.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The workers.
            type: object
            properties:
              clusters:
                description: The MultiKueueClusters, in order of preference.
                type: array
                items:
                  type: string
                  minLength: 1
                  maxLength: 256
                x-kubernetes-list-type: set
                minItems: 1
                maxItems: 20
              quotaManagement:
                description: 'Has no effect: you set the manager''s quotas.'
                type: string
                enum:
                - Automated
                - Manual
            required:
            - clusters
        required:
        - spec
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema:
        description: The worker clusters that an AdmissionCheck sends jobs to.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The workers.
            type: object
            properties:
              clusters:
                description: The MultiKueueClusters, in order of preference.
                type: array
                items:
                  type: string
                  minLength: 1
                  maxLength: 256
                x-kubernetes-list-type: set
                minItems: 1
                maxItems: 20
              quotaManagement:
                description: 'Has no effect: you set the manager''s quotas.'
                type: string
                enum:
                - Automated
                - Manual
            required:
            - clusters
        required:
        - spec
