# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadpriorityclasses.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: WorkloadPriorityClass
    listKind: WorkloadPriorityClassList
    plural: workloadpriorityclasses
    singular: workloadpriorityclass
    shortNames:
    - wpc
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Value
      type: integer
      jsonPath: .value
    schema:
      openAPIV3Schema:
        description: A named priority for queueing and preemption. It leaves the priority of pods alone.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          value:
            description: Higher goes first. A change reaches every Workload of this class.
            type: integer
            format: int32
            minimum: -2147483648
            maximum: 2147483647
          description:
            description: When to use the class.
            type: string
            maxLength: 2048
        required:
        - value
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    additionalPrinterColumns:
    - name: Value
      type: integer
      jsonPath: .value
    schema:
      openAPIV3Schema:
        description: A named priority for queueing and preemption. It leaves the priority of pods alone.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          value:
            description: Higher goes first. A change reaches every Workload of this class.
            type: integer
            format: int32
            minimum: -2147483648
            maximum: 2147483647
          description:
            description: When to use the class.
            type: string
            maxLength: 2048
        required:
        - value
