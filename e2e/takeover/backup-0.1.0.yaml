---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: '2026-12-27T06:27:21Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: sluiceway-sandbox
    operation: Apply
    time: '2026-12-27T06:27:21Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: '2026-12-27T06:27:21Z'
  name: admissionchecks.kueue.x-k8s.io
  resourceVersion: '217'
  uid: bbf3b90d-ea84-4bc0-ade2-54bc2b2e6688
spec:
  conversion:
    strategy: None
  group: kueue.x-k8s.io
  names:
    kind: AdmissionCheck
    listKind: AdmissionCheckList
    plural: admissionchecks
    singular: admissioncheck
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: AdmissionCheck
    listKind: AdmissionCheckList
    plural: admissionchecks
    singular: admissioncheck
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: no conflicts found
    reason: NoConflicts
    status: 'True'
    type: NamesAccepted
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: 'True'
    type: Established
  storedVersions:
  - v1beta2
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: '2026-12-27T06:27:21Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: sluiceway-sandbox
    operation: Apply
    time: '2026-12-27T06:27:21Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: '2026-12-27T06:27:21Z'
  name: clusterqueues.kueue.x-k8s.io
  resourceVersion: '212'
  uid: cc65687a-1dc4-4677-a33b-cf18edc69491
spec:
  conversion:
    strategy: None
  group: kueue.x-k8s.io
  names:
    kind: ClusterQueue
    listKind: ClusterQueueList
    plural: clusterqueues
    singular: clusterqueue
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: ClusterQueue
    listKind: ClusterQueueList
    plural: clusterqueues
    singular: clusterqueue
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: no conflicts found
    reason: NoConflicts
    status: 'True'
    type: NamesAccepted
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: 'True'
    type: Established
  storedVersions:
  - v1beta2
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: '2026-12-27T06:27:20Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: sluiceway-sandbox
    operation: Apply
    time: '2026-12-27T06:27:20Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: '2026-12-27T06:27:21Z'
  name: localqueues.kueue.x-k8s.io
  resourceVersion: '207'
  uid: 7a996f84-ccf8-4b7f-a9b5-677e805aad89
spec:
  conversion:
    strategy: None
  group: kueue.x-k8s.io
  names:
    kind: LocalQueue
    listKind: LocalQueueList
    plural: localqueues
    singular: localqueue
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: LocalQueue
    listKind: LocalQueueList
    plural: localqueues
    singular: localqueue
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:20Z'
    message: no conflicts found
    reason: NoConflicts
    status: 'True'
    type: NamesAccepted
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: 'True'
    type: Established
  storedVersions:
  - v1beta2
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: '2026-12-27T06:27:21Z'
  generation: 2
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: sluiceway-sandbox
    operation: Apply
    time: '2026-12-27T06:27:21Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: '2026-12-27T06:27:21Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:conversion:
          f:strategy: {}
          f:webhook:
            .: {}
            f:clientConfig:
              .: {}
              f:url: {}
            f:conversionReviewVersions: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: multikueueclusters.kueue.x-k8s.io
  resourceVersion: '243'
  uid: adb3615d-4085-4762-b185-f23bbaa28d6f
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        url: https://127.0.0.1:28499
      conversionReviewVersions:
      - v1
  group: kueue.x-k8s.io
  names:
    kind: MultiKueueCluster
    listKind: MultiKueueClusterList
    plural: multikueueclusters
    singular: multikueuecluster
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: MultiKueueCluster
    listKind: MultiKueueClusterList
    plural: multikueueclusters
    singular: multikueuecluster
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: no conflicts found
    reason: NoConflicts
    status: 'True'
    type: NamesAccepted
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: 'True'
    type: Established
  storedVersions:
  - v1beta2
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: '2026-12-27T06:27:21Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: sluiceway-sandbox
    operation: Apply
    time: '2026-12-27T06:27:21Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: '2026-12-27T06:27:21Z'
  name: resourceflavors.kueue.x-k8s.io
  resourceVersion: '214'
  uid: c20a9a1d-4ebe-4091-adf6-5c3732e34d80
spec:
  conversion:
    strategy: None
  group: kueue.x-k8s.io
  names:
    kind: ResourceFlavor
    listKind: ResourceFlavorList
    plural: resourceflavors
    singular: resourceflavor
  scope: Cluster
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: ResourceFlavor
    listKind: ResourceFlavorList
    plural: resourceflavors
    singular: resourceflavor
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: no conflicts found
    reason: NoConflicts
    status: 'True'
    type: NamesAccepted
  - lastTransitionTime: '2026-12-27T06:27:21Z'
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: 'True'
    type: Established
  storedVersions:
  - v1beta2
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  creationTimestamp: '2026-12-27T06:27:20Z'
  generation: 2
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:names:
          f:kind: {}
          f:plural: {}
        f:scope: {}
        f:versions: {}
    manager: sluiceway-sandbox
    operation: Apply
    time: '2026-12-27T06:27:20Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:acceptedNames:
          f:kind: {}
          f:listKind: {}
          f:plural: {}
          f:singular: {}
        f:conditions:
          k:{"type":"Established"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"NamesAccepted"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
    manager: kube-apiserver
    operation: Update
    subresource: status
    time: '2026-12-27T06:27:20Z'
  - apiVersion: apiextensions.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:conversion:
          f:strategy: {}
          f:webhook:
            .: {}
            f:clientConfig:
              .: {}
              f:url: {}
            f:conversionReviewVersions: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: workloads.kueue.x-k8s.io
  resourceVersion: '242'
  uid: 078b76fd-a21b-4ca7-9a25-9e11adf0c716
spec:
  conversion:
    strategy: Webhook
    webhook:
      clientConfig:
        url: https://127.0.0.1:28499
      conversionReviewVersions:
      - v1
  group: kueue.x-k8s.io
  names:
    kind: Workload
    listKind: WorkloadList
    plural: workloads
    singular: workload
  scope: Namespaced
  versions:
  - name: v1beta1
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: false
    subresources:
      status: {}
  - name: v1beta2
    schema:
      openAPIV3Schema:
        type: object
        x-kubernetes-preserve-unknown-fields: true
    served: true
    storage: true
    subresources:
      status: {}
status:
  acceptedNames:
    kind: Workload
    listKind: WorkloadList
    plural: workloads
    singular: workload
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:20Z'
    message: no conflicts found
    reason: NoConflicts
    status: 'True'
    type: NamesAccepted
  - lastTransitionTime: '2026-12-27T06:27:20Z'
    message: the initial names have been accepted
    reason: InitialNamesAccepted
    status: 'True'
    type: Established
  storedVersions:
  - v1beta2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  creationTimestamp: '2026-12-27T06:27:25Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:progressDeadlineSeconds: {}
        f:replicas: {}
        f:revisionHistoryLimit: {}
        f:selector: {}
        f:strategy:
          f:rollingUpdate:
            .: {}
            f:maxSurge: {}
            f:maxUnavailable: {}
          f:type: {}
        f:template:
          f:metadata:
            f:labels:
              .: {}
              f:app.kubernetes.io/name: {}
              f:control-plane: {}
          f:spec:
            f:containers:
              k:{"name":"main"}:
                .: {}
                f:command: {}
                f:image: {}
                f:imagePullPolicy: {}
                f:name: {}
                f:resources:
                  .: {}
                  f:requests:
                    .: {}
                    f:cpu: {}
                f:terminationMessagePath: {}
                f:terminationMessagePolicy: {}
            f:dnsPolicy: {}
            f:restartPolicy: {}
            f:schedulerName: {}
            f:securityContext: {}
            f:terminationGracePeriodSeconds: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: kueue-controller-manager
  namespace: kueue-system
  resourceVersion: '237'
  uid: 2a2fbb66-7fe7-44a4-833a-9df3367154e6
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app.kubernetes.io/name: kueue
      control-plane: controller-manager
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app.kubernetes.io/name: kueue
        control-plane: controller-manager
    spec:
      containers:
      - command:
        - sh
        - -c
        - trap 'sleep 0; exit 143' TERM; sleep 86400 & wait; exit 0
        image: busybox:1.37
        imagePullPolicy: IfNotPresent
        name: main
        resources:
          requests:
            cpu: '1'
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30
status: {}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  creationTimestamp: '2026-12-27T06:27:25Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:webhooks:
        .: {}
        k:{"name":"mworkload.kb.io"}:
          .: {}
          f:admissionReviewVersions: {}
          f:clientConfig:
            .: {}
            f:url: {}
          f:failurePolicy: {}
          f:matchPolicy: {}
          f:name: {}
          f:namespaceSelector: {}
          f:objectSelector: {}
          f:reinvocationPolicy: {}
          f:rules: {}
          f:sideEffects: {}
          f:timeoutSeconds: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: kueue-mutating-webhook-configuration
  resourceVersion: '239'
  uid: e8a0ab16-fdee-4430-833d-20337dd415bb
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    url: https://127.0.0.1:23780
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: mworkload.kb.io
  namespaceSelector: {}
  objectSelector: {}
  reinvocationPolicy: Never
  rules:
  - apiGroups:
    - kueue.x-k8s.io
    apiVersions:
    - '*'
    operations:
    - CREATE
    resources:
    - workloads
    scope: '*'
  sideEffects: None
  timeoutSeconds: 10
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  creationTimestamp: '2026-12-27T06:27:25Z'
  generation: 1
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: admissionregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:webhooks:
        .: {}
        k:{"name":"vworkload.kb.io"}:
          .: {}
          f:admissionReviewVersions: {}
          f:clientConfig:
            .: {}
            f:url: {}
          f:failurePolicy: {}
          f:matchPolicy: {}
          f:name: {}
          f:namespaceSelector: {}
          f:objectSelector: {}
          f:rules: {}
          f:sideEffects: {}
          f:timeoutSeconds: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: kueue-validating-webhook-configuration
  resourceVersion: '240'
  uid: 92d6955a-6d6a-4581-8352-ffe367cdbe56
webhooks:
- admissionReviewVersions:
  - v1
  clientConfig:
    url: https://127.0.0.1:25632
  failurePolicy: Fail
  matchPolicy: Equivalent
  name: vworkload.kb.io
  namespaceSelector: {}
  objectSelector: {}
  rules:
  - apiGroups:
    - kueue.x-k8s.io
    apiVersions:
    - '*'
    operations:
    - CREATE
    resources:
    - workloads
    scope: '*'
  sideEffects: None
  timeoutSeconds: 10
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  creationTimestamp: '2026-12-27T06:27:25Z'
  labels:
    app.kubernetes.io/name: kueue
    control-plane: controller-manager
  managedFields:
  - apiVersion: apiregistration.k8s.io/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:app.kubernetes.io/name: {}
          f:control-plane: {}
      f:spec:
        f:group: {}
        f:groupPriorityMinimum: {}
        f:version: {}
        f:versionPriority: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: v1beta2.visibility.kueue.x-k8s.io
  resourceVersion: '241'
  uid: bf79a9a9-69f1-4b55-87a3-b0e904c25989
spec:
  group: visibility.kueue.x-k8s.io
  groupPriorityMinimum: 1
  version: v1beta2
  versionPriority: 1
status:
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:25Z'
    message: Local APIServices are always available
    reason: Local
    status: 'True'
    type: Available
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: AdmissionCheck
metadata:
  creationTimestamp: '2026-12-27T06:27:23Z'
  generation: 1
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:controllerName: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:23Z'
  name: provisioning
  resourceVersion: '222'
  uid: a9190331-e0f5-4b72-bf79-4247176a66fd
spec:
  controllerName: kueue.x-k8s.io/provisioning-request
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata:
  creationTimestamp: '2026-12-27T06:27:23Z'
  generation: 1
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:namespaceSelector: {}
        f:resourceGroups: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:23Z'
  name: cq
  resourceVersion: '220'
  uid: c11b8f7f-36c6-4807-baab-362156191524
spec:
  namespaceSelector: {}
  resourceGroups:
  - coveredResources:
    - cpu
    flavors:
    - name: plain
      resources:
      - name: cpu
        nominalQuota: '1'
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: LocalQueue
metadata:
  creationTimestamp: '2026-12-27T06:27:23Z'
  generation: 1
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        .: {}
        f:clusterQueue: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:23Z'
  name: q
  namespace: default
  resourceVersion: '221'
  uid: 1379f2e6-e0f7-4eef-b44a-b5b5103f5378
spec:
  clusterQueue: cq
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: ResourceFlavor
metadata:
  creationTimestamp: '2026-12-27T06:27:23Z'
  generation: 1
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:spec: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:23Z'
  name: plain
  resourceVersion: '219'
  uid: 90f9a858-9901-4561-aaf1-45baca39a592
spec: {}
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  creationTimestamp: '2026-12-27T06:27:25Z'
  finalizers:
  - kueue.x-k8s.io/resource-in-use
  generation: 1
  labels:
    kueue.x-k8s.io/job-uid: c4b99fb6-df28-4032-9870-5f7ce0fa6d34
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:resourceRequests: {}
    manager: kueue-admission
    operation: Apply
    subresource: status
    time: '2026-12-27T06:27:25Z'
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kueue.x-k8s.io/resource-in-use": {}
        f:labels:
          .: {}
          f:kueue.x-k8s.io/job-uid: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"c4b99fb6-df28-4032-9870-5f7ce0fa6d34"}: {}
      f:spec:
        .: {}
        f:active: {}
        f:podSets: {}
        f:priority: {}
        f:queueName: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: job-newer-d51d2
  namespace: default
  ownerReferences:
  - apiVersion: batch/v1
    controller: true
    kind: Job
    name: newer
    uid: c4b99fb6-df28-4032-9870-5f7ce0fa6d34
  resourceVersion: '232'
  uid: 9fd73636-b836-4050-bbb7-217be634fade
spec:
  active: true
  podSets:
  - count: 1
    name: main
    template:
      metadata:
        labels:
          batch.kubernetes.io/job-name: newer
      spec:
        containers:
        - command:
          - sh
          - -c
          - trap 'sleep 0; exit 143' TERM; sleep 86400 & wait; exit 0
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          name: main
          resources:
            requests:
              cpu: '1'
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    topologyRequest:
      podIndexLabel: batch.kubernetes.io/job-completion-index
  priority: 0
  queueName: q
status:
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:25Z'
    message: ''
    reason: Pending
    status: 'False'
    type: QuotaReserved
  - lastTransitionTime: '2026-12-27T06:27:25Z'
    message: ''
    reason: WaitForStart
    status: 'False'
    type: PodsReady
  resourceRequests:
  - name: main
    resources:
      cpu: '1'
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  creationTimestamp: '2026-12-27T06:27:24Z'
  finalizers:
  - kueue.x-k8s.io/resource-in-use
  generation: 1
  labels:
    kueue.x-k8s.io/job-uid: d476efc8-835c-42a3-8f66-c1d3f4251b1c
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:resourceRequests: {}
    manager: kueue-admission
    operation: Apply
    subresource: status
    time: '2026-12-27T06:27:24Z'
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kueue.x-k8s.io/resource-in-use": {}
        f:labels:
          .: {}
          f:kueue.x-k8s.io/job-uid: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"d476efc8-835c-42a3-8f66-c1d3f4251b1c"}: {}
      f:spec:
        .: {}
        f:active: {}
        f:podSets: {}
        f:priority: {}
        f:queueName: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:24Z'
  name: job-older-02afe
  namespace: default
  ownerReferences:
  - apiVersion: batch/v1
    controller: true
    kind: Job
    name: older
    uid: d476efc8-835c-42a3-8f66-c1d3f4251b1c
  resourceVersion: '229'
  uid: eaf1cd63-052f-42ba-a896-caf1f8c533b4
spec:
  active: true
  podSets:
  - count: 1
    name: main
    template:
      metadata:
        labels:
          batch.kubernetes.io/job-name: older
      spec:
        containers:
        - command:
          - sh
          - -c
          - trap 'sleep 0; exit 143' TERM; sleep 86400 & wait; exit 0
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          name: main
          resources:
            requests:
              cpu: '1'
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    topologyRequest:
      podIndexLabel: batch.kubernetes.io/job-completion-index
  priority: 0
  queueName: q
status:
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:24Z'
    message: ''
    reason: Pending
    status: 'False'
    type: QuotaReserved
  - lastTransitionTime: '2026-12-27T06:27:24Z'
    message: ''
    reason: WaitForStart
    status: 'False'
    type: PodsReady
  resourceRequests:
  - name: main
    resources:
      cpu: '1'
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  creationTimestamp: '2026-12-27T06:27:24Z'
  finalizers:
  - kueue.x-k8s.io/resource-in-use
  generation: 1
  labels:
    kueue.x-k8s.io/job-uid: 36e62866-e35f-4096-bd45-52e6aba089a1
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:admission:
          .: {}
          f:clusterQueue: {}
          f:podSetAssignments: {}
        f:conditions: {}
    manager: kueue-admission
    operation: Apply
    subresource: status
    time: '2026-12-27T06:27:24Z'
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kueue.x-k8s.io/resource-in-use": {}
        f:labels:
          .: {}
          f:kueue.x-k8s.io/job-uid: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"36e62866-e35f-4096-bd45-52e6aba089a1"}: {}
      f:spec:
        .: {}
        f:active: {}
        f:podSets: {}
        f:priority: {}
        f:queueName: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:24Z'
  name: job-running-1c3d9
  namespace: default
  ownerReferences:
  - apiVersion: batch/v1
    controller: true
    kind: Job
    name: running
    uid: 36e62866-e35f-4096-bd45-52e6aba089a1
  resourceVersion: '226'
  uid: ee6227f5-05b6-4673-8d03-bee7b898fab7
spec:
  active: true
  podSets:
  - count: 1
    name: main
    template:
      metadata:
        labels:
          batch.kubernetes.io/job-name: running
      spec:
        containers:
        - command:
          - sh
          - -c
          - trap 'sleep 0; exit 143' TERM; sleep 86400 & wait; exit 0
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          name: main
          resources:
            requests:
              cpu: '1'
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    topologyRequest:
      podIndexLabel: batch.kubernetes.io/job-completion-index
  priority: 0
  queueName: q
status:
  admission:
    clusterQueue: cq
    podSetAssignments:
    - count: 1
      flavors:
        cpu: plain
      name: main
      resourceUsage:
        cpu: '1'
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:24Z'
    message: ''
    reason: QuotaReserved
    status: 'True'
    type: QuotaReserved
  - lastTransitionTime: '2026-12-27T06:27:24Z'
    message: ''
    reason: Admitted
    status: 'True'
    type: Admitted
---
apiVersion: kueue.x-k8s.io/v1beta2
kind: Workload
metadata:
  creationTimestamp: '2026-12-27T06:27:25Z'
  finalizers:
  - kueue.x-k8s.io/resource-in-use
  generation: 1
  labels:
    kueue.x-k8s.io/job-uid: 75b5a34e-bd20-418e-807e-a904c8d5c121
  managedFields:
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        .: {}
        f:conditions: {}
        f:resourceRequests: {}
    manager: kueue-admission
    operation: Apply
    subresource: status
    time: '2026-12-27T06:27:25Z'
  - apiVersion: kueue.x-k8s.io/v1beta2
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:finalizers:
          .: {}
          v:"kueue.x-k8s.io/resource-in-use": {}
        f:labels:
          .: {}
          f:kueue.x-k8s.io/job-uid: {}
        f:ownerReferences:
          .: {}
          k:{"uid":"75b5a34e-bd20-418e-807e-a904c8d5c121"}: {}
      f:spec:
        .: {}
        f:active: {}
        f:podSets: {}
        f:priority: {}
        f:priorityClassRef:
          .: {}
          f:group: {}
          f:kind: {}
          f:name: {}
        f:queueName: {}
    manager: pykube-ng
    operation: Update
    time: '2026-12-27T06:27:25Z'
  name: job-urgent-c0e26
  namespace: default
  ownerReferences:
  - apiVersion: batch/v1
    controller: true
    kind: Job
    name: urgent
    uid: 75b5a34e-bd20-418e-807e-a904c8d5c121
  resourceVersion: '235'
  uid: a5fe3ab4-fdcb-4566-b930-81fa346d3708
spec:
  active: true
  podSets:
  - count: 1
    name: main
    template:
      metadata:
        labels:
          batch.kubernetes.io/job-name: urgent
      spec:
        containers:
        - command:
          - sh
          - -c
          - trap 'sleep 0; exit 143' TERM; sleep 86400 & wait; exit 0
          image: busybox:1.37
          imagePullPolicy: IfNotPresent
          name: main
          resources:
            requests:
              cpu: '1'
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
        dnsPolicy: ClusterFirst
        priorityClassName: high
        restartPolicy: Never
        schedulerName: default-scheduler
        securityContext: {}
        terminationGracePeriodSeconds: 30
    topologyRequest:
      podIndexLabel: batch.kubernetes.io/job-completion-index
  priority: 100
  priorityClassRef:
    group: scheduling.k8s.io
    kind: PriorityClass
    name: high
  queueName: q
status:
  conditions:
  - lastTransitionTime: '2026-12-27T06:27:25Z'
    message: ''
    reason: Pending
    status: 'False'
    type: QuotaReserved
  - lastTransitionTime: '2026-12-27T06:27:25Z'
    message: ''
    reason: WaitForStart
    status: 'False'
    type: PodsReady
  resourceRequests:
  - name: main
    resources:
      cpu: '1'
