# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: resourceflavors.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: ResourceFlavor
    listKind: ResourceFlavorList
    plural: resourceflavors
    singular: resourceflavor
    shortNames:
    - flavor
    - flavors
    - rf
  scope: Cluster
  conversion:
    strategy: None
  versions:
  - name: v1beta2
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: One variety of node, such as a GPU model or a price tier. Quota is given per flavor.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which nodes the flavor stands for.
            type: object
            properties:
              nodeLabels:
                description: Labels of this flavor's nodes. Admitted pods get them as a node selector.
                type: object
                additionalProperties:
                  type: string
                  maxLength: 63
                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                x-kubernetes-map-type: atomic
                maxProperties: 8
              nodeTaints:
                description: Taints of this flavor's nodes. A workload must tolerate them to be given the flavor.
                type: array
                items:
                  type: object
                  properties:
                    key:
                      description: The taint's key.
                      type: string
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    value:
                      description: The taint's value.
                      type: string
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                    effect:
                      description: NoSchedule and NoExecute keep out workloads that do not tolerate the taint.
                      type: string
                      enum:
                      - NoExecute
                      - NoSchedule
                      - PreferNoSchedule
                    timeAdded:
                      description: When the taint was added.
                      type: string
                      format: date-time
                  required:
                  - key
                  - effect
                maxItems: 8
              tolerations:
                description: Added to the pods of admitted workloads.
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
              topologyName:
                description: A Topology. With one, pods are placed on this flavor's nodes.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
            default: {}
            x-kubernetes-validations:
            - rule: '!has(self.topologyName) || (has(self.nodeLabels) && size(self.nodeLabels) > 0)'
              message: needs at least one label when topologyName is set
              fieldPath: .nodeLabels
            - rule: '!has(oldSelf.topologyName) || (has(self.topologyName) ? has(oldSelf.topologyName) && self.topologyName
                == oldSelf.topologyName : !has(oldSelf.topologyName))'
              message: cannot be changed once set
              fieldPath: .topologyName
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema:
        description: One variety of node, such as a GPU model or a price tier. Quota is given per flavor.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Which nodes the flavor stands for.
            type: object
            properties:
              nodeLabels:
                description: Labels of this flavor's nodes. Admitted pods get them as a node selector.
                type: object
                additionalProperties:
                  type: string
                  maxLength: 63
                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                x-kubernetes-map-type: atomic
                maxProperties: 8
              nodeTaints:
                description: Taints of this flavor's nodes. A workload must tolerate them to be given the flavor.
                type: array
                items:
                  type: object
                  properties:
                    key:
                      description: The taint's key.
                      type: string
                      maxLength: 317
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                    value:
                      description: The taint's value.
                      type: string
                      maxLength: 63
                      pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                    effect:
                      description: NoSchedule and NoExecute keep out workloads that do not tolerate the taint.
                      type: string
                      enum:
                      - NoExecute
                      - NoSchedule
                      - PreferNoSchedule
                    timeAdded:
                      description: When the taint was added.
                      type: string
                      format: date-time
                  required:
                  - key
                  - effect
                maxItems: 8
              tolerations:
                description: Added to the pods of admitted workloads.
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
              topologyName:
                description: A Topology. With one, pods are placed on this flavor's nodes.
                type: string
                maxLength: 253
                pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
            default: {}
            x-kubernetes-validations:
            - rule: '!has(self.topologyName) || (has(self.nodeLabels) && size(self.nodeLabels) > 0)'
              message: needs at least one label when topologyName is set
              fieldPath: .nodeLabels
            - rule: '!has(oldSelf.topologyName) || (has(self.topologyName) ? has(oldSelf.topologyName) && self.topologyName
                == oldSelf.topologyName : !has(oldSelf.topologyName))'
              message: cannot be changed once set
              fieldPath: .topologyName
