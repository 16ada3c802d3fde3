# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: topologies.kueue.x-k8s.io
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  group: kueue.x-k8s.io
  names:
    kind: Topology
    listKind: TopologyList
    plural: topologies
    singular: topology
    shortNames:
    - topo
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
        description: How nodes are grouped into racks, blocks and so on. Pods of a flavor that names it are placed on nodes.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The levels.
            type: object
            properties:
              levels:
                description: Widest first, such as block, rack and kubernetes.io/hostname.
                type: array
                items:
                  type: object
                  properties:
                    nodeLabel:
                      description: The node label whose values are the domains.
                      type: string
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                  required:
                  - nodeLabel
                minItems: 1
                maxItems: 16
                x-kubernetes-validations:
                - rule: self == oldSelf || self[size(self) - 1].nodeLabel == 'kubernetes.io/hostname' && oldSelf[size(oldSelf)
                    - 1].nodeLabel == 'kubernetes.io/hostname'
                  message: can be changed only if kubernetes.io/hostname is the last level, before and after
                - rule: self.all(a, self.exists_one(b, a.nodeLabel == b.nodeLabel))
                  message: must not repeat a label
                - rule: self.all(a, a.nodeLabel != 'kubernetes.io/hostname' || a.nodeLabel == self[size(self) - 1].nodeLabel)
                  message: kubernetes.io/hostname can only be the last level
            required:
            - levels
          status:
            description: Its failing nodes. Kueue has no such field.
            type: object
            properties:
              recentFailures:
                description: Jobs that failed on a node since one last succeeded there.
                type: array
                items:
                  type: object
                  properties:
                    node:
                      description: The node's kubernetes.io/hostname label.
                      type: string
                      maxLength: 63
                    namespace:
                      description: The job's namespace.
                      type: string
                      maxLength: 63
                    job:
                      description: A digest that tells the job from others.
                      type: string
                      maxLength: 16
                    time:
                      description: When its Pod failed.
                      type: string
                      format: date-time
                  required:
                  - node
                  - namespace
                  - job
                  - time
                maxItems: 1024
              avoidedNodes:
                description: Nodes on which several jobs failed in a row. No pod is placed there.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The node's kubernetes.io/hostname label.
                      type: string
                      maxLength: 63
                    namespace:
                      description: Set if all the jobs were of this namespace.
                      type: string
                      maxLength: 63
                    until:
                      description: When it is used again.
                      type: string
                      format: date-time
                  required:
                  - name
                  - until
                maxItems: 1024
        required:
        - spec
  - name: v1beta1
    served: true
    storage: false
    deprecated: true
    subresources:
      status: {}
    schema:
      openAPIV3Schema:
        description: How nodes are grouped into racks, blocks and so on. Pods of a flavor that names it are placed on nodes.
        type: object
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: The levels.
            type: object
            properties:
              levels:
                description: Widest first, such as block, rack and kubernetes.io/hostname.
                type: array
                items:
                  type: object
                  properties:
                    nodeLabel:
                      description: The node label whose values are the domains.
                      type: string
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                  required:
                  - nodeLabel
                minItems: 1
                maxItems: 16
                x-kubernetes-validations:
                - rule: self == oldSelf || self[size(self) - 1].nodeLabel == 'kubernetes.io/hostname' && oldSelf[size(oldSelf)
                    - 1].nodeLabel == 'kubernetes.io/hostname'
                  message: can be changed only if kubernetes.io/hostname is the last level, before and after
                - rule: self.all(a, self.exists_one(b, a.nodeLabel == b.nodeLabel))
                  message: must not repeat a label
                - rule: self.all(a, a.nodeLabel != 'kubernetes.io/hostname' || a.nodeLabel == self[size(self) - 1].nodeLabel)
                  message: kubernetes.io/hostname can only be the last level
            required:
            - levels
          status:
            description: Its failing nodes. Kueue has no such field.
            type: object
            properties:
              recentFailures:
                description: Jobs that failed on a node since one last succeeded there.
                type: array
                items:
                  type: object
                  properties:
                    node:
                      description: The node's kubernetes.io/hostname label.
                      type: string
                      maxLength: 63
                    namespace:
                      description: The job's namespace.
                      type: string
                      maxLength: 63
                    job:
                      description: A digest that tells the job from others.
                      type: string
                      maxLength: 16
                    time:
                      description: When its Pod failed.
                      type: string
                      format: date-time
                  required:
                  - node
                  - namespace
                  - job
                  - time
                maxItems: 1024
              avoidedNodes:
                description: Nodes on which several jobs failed in a row. No pod is placed there.
                type: array
                items:
                  type: object
                  properties:
                    name:
                      description: The node's kubernetes.io/hostname label.
                      type: string
                      maxLength: 63
                    namespace:
                      description: Set if all the jobs were of this namespace.
                      type: string
                      maxLength: 63
                    until:
                      description: When it is used again.
                      type: string
                      format: date-time
                  required:
                  - name
                  - until
                maxItems: 1024
        required:
        - spec
