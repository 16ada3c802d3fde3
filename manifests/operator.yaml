# Generated from charts/sluiceway by `make generate`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: sluiceway-system
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sluiceway-critical-pods
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
spec:
  hard: {pods: '1000'}
  scopeSelector:
    matchExpressions:
    - scopeName: PriorityClass
      operator: In
      values: [system-cluster-critical]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
---
apiVersion: v1
kind: Secret
metadata:
  name: sluiceway-certificate
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
data: {config.yaml: "apiVersion: config.kueue.x-k8s.io/v1beta2\nhealth:\n  healthProbeBindAddress: :8081\nintegrations:\n\
    \  frameworks:\n  - batch/job\ninternalCertManagement:\n  enable: true\n  webhookSecretName: sluiceway-certificate\n \
    \ webhookServiceName: sluiceway\nkind: Configuration\nleaderElection:\n  leaderElect: true\n  resourceName: sluiceway\n\
    metrics:\n  bindAddress: :8443\nnamespace: sluiceway-system\nwebhook:\n  port: 9443\n"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-ask
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true',
    rbac.kueue.x-k8s.io/batch-user: 'true'}
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [localqueues/pendingworkloads]
  verbs: [get]
- apiGroups: [answers.sluiceway.dev]
  resources: [explanations]
  verbs: [get, create]
- apiGroups: [answers.sluiceway.dev]
  resources: [reports]
  verbs: [get]
- apiGroups: [sluiceway.dev]
  resources: [questions]
  verbs: [create, watch, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-view-answers
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.authorization.k8s.io/aggregate-to-view: 'true'}
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [localqueues/pendingworkloads]
  verbs: [get]
- apiGroups: [answers.sluiceway.dev]
  resources: [explanations]
  verbs: [get, create]
- apiGroups: [answers.sluiceway.dev]
  resources: [reports]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-view-cluster-queue-positions
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true',
    rbac.authorization.k8s.io/aggregate-to-view: 'true'}
rules:
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [clusterqueues/pendingworkloads]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses,
    workloads]
  verbs: [get, list, watch]
- apiGroups: [sluiceway.dev]
  resources: [queuepolicies, reservations]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [limitranges, namespaces]
  verbs: [get, list, watch]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list, watch]
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [nodes]
  verbs: [list, watch]
- apiGroups: ['']
  resources: [persistentvolumeclaims, persistentvolumes]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [csinodes, storageclasses]
  verbs: [list, watch]
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, resourceclaims, resourceslices]
  verbs: [list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [topologies/status]
  verbs: [patch]
- apiGroups: ['']
  resources: [pods, pods/status]
  verbs: [patch]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [create, patch, delete]
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, resourceflavors, topologies]
  verbs: [patch]
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks/status, clusterqueues/status, cohorts/status, localqueues/status, workloads/status]
  verbs: [patch]
- apiGroups: [sluiceway.dev]
  resources: [queuepolicies/status, reservations/status]
  verbs: [patch]
- apiGroups: ['']
  resources: [events]
  verbs: [create]
- apiGroups: [sluiceway.dev]
  resources: [questions]
  verbs: [get, list, watch, delete]
- apiGroups: [sluiceway.dev]
  resources: [questions/status]
  verbs: [patch]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list]
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [sluiceway]
  verbs: [get, list, watch, patch]
- apiGroups: [authentication.k8s.io]
  resources: [tokenreviews]
  verbs: [create]
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-job-kinds
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
rules:
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
- apiGroups: ['']
  resources: [pods]
  verbs: [list, watch, delete]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [batch]
  resources: [jobs/finalizers]
  verbs: [update]
- apiGroups: [batch]
  resources: [jobs/status]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-batch-admin
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {rbac.kueue.x-k8s.io/batch-admin: 'true'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-batch-user
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {rbac.kueue.x-k8s.io/batch-user: 'true'}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-submit-jobs
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true',
    rbac.kueue.x-k8s.io/batch-user: 'true'}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues, workloads]
  verbs: [get, list, watch]
- apiGroups: ['', events.k8s.io]
  resources: [events]
  verbs: [get, list, watch]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-edit-queues
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0, rbac.kueue.x-k8s.io/batch-admin: 'true'}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses,
    workloads]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [kueue.x-k8s.io]
  resources: [multikueueconfigs, provisioningrequestconfigs]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: [sluiceway.dev]
  resources: [queuepolicies, reservations]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
- apiGroups: ['']
  resources: [limitranges, namespaces]
  verbs: [get, list]
- apiGroups: ['']
  resources: [configmaps]
  resourceNames: [sluiceway]
  verbs: [get]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-metrics-reader
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
rules:
- nonResourceURLs: [/metrics]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-viewer
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
rules:
- apiGroups: [kueue.x-k8s.io]
  resources: [admissionchecks, clusterqueues, cohorts, localqueues, resourceflavors, topologies, workloadpriorityclasses,
    workloads]
  verbs: [get, list, watch]
- apiGroups: [kueue.x-k8s.io]
  resources: [multikueueclusters, multikueueconfigs, provisioningrequestconfigs]
  verbs: [get, list, watch]
- apiGroups: [sluiceway.dev]
  resources: [queuepolicies, reservations]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [limitranges, namespaces, nodes, pods]
  verbs: [get, list, watch]
- apiGroups: ['']
  resources: [persistentvolumeclaims, persistentvolumes]
  verbs: [list, watch]
- apiGroups: [storage.k8s.io]
  resources: [csinodes, storageclasses]
  verbs: [list, watch]
- apiGroups: [resource.k8s.io]
  resources: [deviceclasses, resourceclaims, resourceslices]
  verbs: [list, watch]
- apiGroups: ['']
  resources: [configmaps]
  resourceNames: [sluiceway]
  verbs: [get]
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch]
- apiGroups: [node.k8s.io]
  resources: [runtimeclasses]
  verbs: [get, list, watch]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list, watch]
- apiGroups: [visibility.kueue.x-k8s.io]
  resources: [clusterqueues/pendingworkloads, localqueues/pendingworkloads]
  verbs: [get]
- apiGroups: [answers.sluiceway.dev]
  resources: [explanations]
  verbs: [get, create]
- apiGroups: [answers.sluiceway.dev]
  resources: [reports]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluiceway
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway}
subjects:
- {kind: ServiceAccount, name: sluiceway, namespace: sluiceway-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluiceway-job-kinds
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway-job-kinds}
subjects:
- {kind: ServiceAccount, name: sluiceway, namespace: sluiceway-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
rules:
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [sluiceway]
  verbs: [get, list, watch, patch]
- apiGroups: ['']
  resources: [secrets]
  resourceNames: [sluiceway-certificate]
  verbs: [get, list, watch, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluiceway}
subjects:
- {kind: ServiceAccount, name: sluiceway, namespace: sluiceway-system}
---
apiVersion: v1
kind: Service
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
spec:
  selector: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator}
  ports:
  - {name: webhook, port: 9443, targetPort: webhook}
  - {name: metrics, port: 8443, targetPort: metrics}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluiceway
  namespace: sluiceway-system
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator}
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app.kubernetes.io/component: operator, app.kubernetes.io/name: sluiceway, app.kubernetes.io/version: 0.3.0}
      annotations: {sluiceway.dev/config-checksum: 235ce616eb80f4b0083144fafec13d7f3fb28de0ad52998d8afbd57ad3ecef26}
    spec:
      serviceAccountName: sluiceway
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      priorityClassName: system-cluster-critical
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator}
      containers:
      - name: operator
        image: sluiceway:0.3.0
        imagePullPolicy: IfNotPresent
        command: [sluiceway, run]
        args: [--config=/etc/sluiceway/config.yaml, --cert-dir=/run/sluiceway/certificate, --metrics-secure]
        ports:
        - {name: webhook, containerPort: 9443}
        - {name: metrics, containerPort: 8443}
        - {name: health, containerPort: 8081}
        startupProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 2
          timeoutSeconds: 2
          failureThreshold: 150
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 20
          timeoutSeconds: 10
        readinessProbe:
          httpGet: {path: /readyz, port: health}
          periodSeconds: 5
          timeoutSeconds: 5
        lifecycle:
          preStop:
            sleep: {seconds: 5}
        terminationMessagePolicy: FallbackToLogsOnError
        resources:
          requests: {cpu: 250m, memory: 256Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
          readOnlyRootFilesystem: true
        volumeMounts:
        - {name: config, mountPath: /etc/sluiceway, readOnly: true}
        - {name: certificate, mountPath: /run/sluiceway/certificate, readOnly: false}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - name: config
        configMap: {name: sluiceway}
      - name: certificate
        emptyDir: {medium: Memory, sizeLimit: 1Mi}
      - name: tmp
        emptyDir: {sizeLimit: 16Mi}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: sluiceway
  labels: {app.kubernetes.io/name: sluiceway, app.kubernetes.io/component: operator, app.kubernetes.io/version: 0.3.0}
  annotations: {admissions.enforcer/disabled: 'true'}
webhooks:
- admissionReviewVersions: [v1]
  clientConfig:
    service: {name: sluiceway, namespace: sluiceway-system, path: /queue, port: 9443}
  failurePolicy: Fail
  matchConditions:
  - {expression: 'request.operation == ''CREATE'' || object.?spec != oldObject.?spec || object.metadata.?labels != oldObject.metadata.?labels
      || object.metadata.?annotations != oldObject.metadata.?annotations || (has(object.metadata.ownerReferences) && object.metadata.?ownerReferences
      != oldObject.metadata.?ownerReferences)', name: matters}
  - {expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()',
    name: not-the-operator}
  name: jobs.sluiceway.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, sluiceway-system]
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: Exists}
  rules:
  - apiGroups: [batch]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [jobs]
    scope: Namespaced
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions: [v1]
  clientConfig:
    service: {name: sluiceway, namespace: sluiceway-system, path: /started-pod, port: 9443}
  failurePolicy: Fail
  matchConditions:
  - {expression: 'object.metadata.?labels[?''kueue.x-k8s.io/podset''] != oldObject.metadata.?labels[?''kueue.x-k8s.io/podset'']
      || object.metadata.?annotations[?''kueue.x-k8s.io/workload''] != oldObject.metadata.?annotations[?''kueue.x-k8s.io/workload'']
      || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''sluiceway.dev/quota'') && !object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''sluiceway.dev/quota'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''kueue.x-k8s.io/elastic-job'') && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name ==
      ''kueue.x-k8s.io/elastic-job'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/topology'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/topology'')) || object.spec.?resources
      != oldObject.spec.?resources || object.spec.?containers.orValue([]).map(c, c.?resources.?requests.orValue({})) != oldObject.spec.?containers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) || object.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({}))
      != oldObject.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({}))', name: matters}
  - {expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()',
    name: not-the-operator}
  name: started-pods.sluiceway.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, sluiceway-system]
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  rules:
  - apiGroups: ['']
    apiVersions: [v1]
    operations: [UPDATE]
    resources: [pods, pods/resize]
    scope: Namespaced
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions: [v1]
  clientConfig:
    service: {name: sluiceway, namespace: sluiceway-system, path: /extended-copy, port: 9443}
  failurePolicy: Fail
  matchConditions:
  - {expression: 'object.?spec.?maximumExecutionTimeSeconds.orValue(0) > oldObject.?spec.?maximumExecutionTimeSeconds.orValue(0)',
    name: matters}
  name: extended-copies.sluiceway.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, sluiceway-system]
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/multikueue-origin, operator: Exists}
  rules:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    operations: [UPDATE]
    resources: [workloads]
    scope: Namespaced
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions: [v1]
  clientConfig:
    service: {name: sluiceway, namespace: sluiceway-system, path: /submitter, port: 9443}
  failurePolicy: Fail
  matchConditions:
  - {expression: 'request.operation == ''UPDATE'' ? object.metadata.?annotations[?''sluiceway.dev/submitter''] != oldObject.metadata.?annotations[?''sluiceway.dev/submitter'']
      : object.metadata.?annotations[?''sluiceway.dev/submitter''].hasValue()', name: matters}
  - {expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()',
    name: not-the-operator}
  name: submitters.sluiceway.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, sluiceway-system]
  objectSelector:
    matchExpressions: []
  rules:
  - apiGroups: [batch]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [cronjobs]
    scope: Namespaced
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions: [v1]
  clientConfig:
    service: {name: sluiceway, namespace: sluiceway-system, path: /new-pod, port: 9443}
  failurePolicy: Fail
  matchConditions:
  - {expression: '!object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'') && !object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''kueue.x-k8s.io/elastic-job'') && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name ==
      ''kueue.x-k8s.io/topology'')', name: matters}
  - {expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()',
    name: not-the-operator}
  name: new-pods.sluiceway.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, sluiceway-system]
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  reinvocationPolicy: IfNeeded
  rules:
  - apiGroups: ['']
    apiVersions: [v1]
    operations: [CREATE]
    resources: [pods]
    scope: Namespaced
  sideEffects: None
  timeoutSeconds: 10
- admissionReviewVersions: [v1]
  clientConfig:
    service: {name: sluiceway, namespace: sluiceway-system, path: /default-queue, port: 9443}
  failurePolicy: Ignore
  matchConditions: []
  name: default-queue.sluiceway.dev
  namespaceSelector:
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, sluiceway-system]
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  rules:
  - apiGroups: [batch]
    apiVersions: [v1]
    operations: [CREATE]
    resources: [jobs]
    scope: Namespaced
  sideEffects: None
  timeoutSeconds: 2
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels: {app.kubernetes.io/component: operator, app.kubernetes.io/name: sluiceway, app.kubernetes.io/version: 0.3.0}
  name: default-queue.sluiceway.dev
spec:
  failurePolicy: Ignore
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values: [kube-system, sluiceway-system]
    objectSelector:
      matchExpressions:
      - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
    resourceRules:
    - apiGroups: [batch]
      apiVersions: [v1]
      operations: [CREATE]
      resources: [jobs]
      scope: Namespaced
  paramKind: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue}
  validations:
  - {expression: '(params.?spec.?stopPolicy.orValue(''None'') != ''None'') || (request.kind.kind == ''Pod'' && (object.spec.?nodeName.orValue('''')
      != '''' || object.metadata.?labels[?''kueue.x-k8s.io/managed''].hasValue())) || (object.metadata.?ownerReferences.orValue([]).exists(owner,
      owner.?controller.orValue(false) && (owner.kind in variables.jobKinds || !(request.kind.kind in variables.jobKinds))))',
    message: 'Sluiceway could not put this in the namespace''s default LocalQueue, and it would run without quota: try again'}
  variables:
  - {expression: '["Job"]', name: jobKinds}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  labels: {app.kubernetes.io/component: operator, app.kubernetes.io/name: sluiceway, app.kubernetes.io/version: 0.3.0}
  name: unqueued-kinds.sluiceway.dev
spec:
  failurePolicy: Ignore
  matchConstraints:
    namespaceSelector:
      matchExpressions:
      - key: kubernetes.io/metadata.name
        operator: NotIn
        values: [kube-system, sluiceway-system]
    objectSelector:
      matchExpressions:
      - {key: kueue.x-k8s.io/queue-name, operator: Exists}
    resourceRules:
    - apiGroups: [jobset.x-k8s.io]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [jobsets]
    - apiGroups: [ray.io]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [rayclusters]
    - apiGroups: [ray.io]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [rayjobs]
    - apiGroups: [ray.io]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [rayservices]
    - apiGroups: [trainer.kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [trainjobs]
    - apiGroups: [workload.codeflare.dev]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [appwrappers]
    - apiGroups: [sparkoperator.k8s.io]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [sparkapplications]
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [mpijobs]
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [pytorchjobs]
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [tfjobs]
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [xgboostjobs]
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [paddlejobs]
    - apiGroups: [kubeflow.org]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [jaxjobs]
    - apiGroups: ['']
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [pods]
    - apiGroups: [apps]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [deployments]
    - apiGroups: [apps]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [statefulsets]
    - apiGroups: [leaderworkerset.x-k8s.io]
      apiVersions: ['*']
      operations: [CREATE, UPDATE]
      resources: [leaderworkersets]
  validations:
  - {expression: '!(object.metadata.?labels[?''kueue.x-k8s.io/queue-name''].orValue('''') != '''' && (request.operation ==
      ''CREATE'' || object.metadata.?labels[?''kueue.x-k8s.io/queue-name''].orValue('''') != oldObject.metadata.?labels[?''kueue.x-k8s.io/queue-name''].orValue(''''))
      && !object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false)))', messageExpression: '''kueue.x-k8s.io/queue-name
      has no effect, and this '' + request.kind.kind + '' runs without quota: its kind is not in integrations.frameworks'''}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels: {app.kubernetes.io/component: operator, app.kubernetes.io/name: sluiceway, app.kubernetes.io/version: 0.3.0}
  name: default-queue.sluiceway.dev
spec:
  paramRef: {name: default, parameterNotFoundAction: Allow}
  policyName: default-queue.sluiceway.dev
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  labels: {app.kubernetes.io/component: operator, app.kubernetes.io/name: sluiceway, app.kubernetes.io/version: 0.3.0}
  name: unqueued-kinds.sluiceway.dev
spec:
  policyName: unqueued-kinds.sluiceway.dev
  validationActions: [Warn]
