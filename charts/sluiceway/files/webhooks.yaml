# Generated from operator/sluiceway/jobs by `make generate`. Do not edit.
labelledJobs:
- name: jobs.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'request.operation == ''CREATE'' || object.?spec != oldObject.?spec || object.metadata.?labels
      != oldObject.metadata.?labels || object.metadata.?annotations != oldObject.metadata.?annotations || (has(object.metadata.ownerReferences)
      && object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences)'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: pod-parents.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'request.operation == ''CREATE'' || object.spec != oldObject.spec || object.metadata.?labels
      != oldObject.metadata.?labels || object.metadata.?labels.orValue({}).exists(key, key.startsWith(''sluiceway.dev/'')
      && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || oldObject.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || object.metadata.?annotations.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||
      oldObject.metadata.?annotations.orValue({}).exists(key, key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key]
      != oldObject.metadata.?annotations[?key])'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: managed-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: kueue.x-k8s.io/managed
      operator: In
      values: ['true']
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions: []
- name: pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: Exists}
  matchConditions: []
- name: pod-updates.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: kueue.x-k8s.io/managed
      operator: In
      values: ['true']
  matchConditions:
  - {name: matters, expression: 'object.spec.?schedulingGates != oldObject.spec.?schedulingGates || object.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || oldObject.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || object.metadata.?annotations.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||
      oldObject.metadata.?annotations.orValue({}).exists(key, key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key]
      != oldObject.metadata.?annotations[?key]) || object.spec.?resources != oldObject.spec.?resources || object.spec.?containers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) != oldObject.spec.?containers.orValue([]).map(c, c.?resources.?requests.orValue({}))
      || object.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({})) != oldObject.spec.?initContainers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) || object.metadata.?labels.orValue({}).exists(key, key.startsWith(''kueue.x-k8s.io/'')
      && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || oldObject.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''kueue.x-k8s.io/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || object.metadata.?annotations.orValue({}).exists(key,
      key.startsWith(''kueue.x-k8s.io/'') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
      || oldObject.metadata.?annotations.orValue({}).exists(key, key.startsWith(''kueue.x-k8s.io/'') && object.metadata.?annotations[?key]
      != oldObject.metadata.?annotations[?key])'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: adopted-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: statefulset.kubernetes.io/pod-name, operator: Exists}
    - key: kueue.x-k8s.io/managed
      operator: NotIn
      values: ['true']
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions:
  - {name: matters, expression: 'object.metadata.?annotations[?''kueue.x-k8s.io/pod-suspending-parent''].orValue('''') ==
      ''statefulset'''}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: started-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /started-pod}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'object.metadata.?labels[?''kueue.x-k8s.io/podset''] != oldObject.metadata.?labels[?''kueue.x-k8s.io/podset'']
      || object.metadata.?annotations[?''kueue.x-k8s.io/workload''] != oldObject.metadata.?annotations[?''kueue.x-k8s.io/workload'']
      || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''sluiceway.dev/quota'') && !object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''sluiceway.dev/quota'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''kueue.x-k8s.io/elastic-job'') && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name ==
      ''kueue.x-k8s.io/elastic-job'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/topology'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/topology'')) || object.spec.?resources
      != oldObject.spec.?resources || object.spec.?containers.orValue([]).map(c, c.?resources.?requests.orValue({})) != oldObject.spec.?containers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) || object.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({}))
      != oldObject.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({}))'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: resumed-jobs.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /resumed-job}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: jobset.sigs.k8s.io/replicatedjob-name, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'oldObject.spec.?suspend.orValue(false) && !object.spec.?suspend.orValue(false) && object.spec.template.?metadata.?labels[?''kueue.x-k8s.io/podset''].hasValue()
      && (oldObject.spec.template.?metadata.?labels[?''kueue.x-k8s.io/podset''].hasValue() || has(oldObject.spec.template.spec.nodeSelector)
      || has(oldObject.spec.template.spec.tolerations))'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: cleanup-jobs.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /cleanup-job}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: ray.io/node-type
      operator: In
      values: [redis-cleanup]
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  matchConditions: []
- name: extended-copies.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /extended-copy}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/multikueue-origin, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'object.?spec.?maximumExecutionTimeSeconds.orValue(0) > oldObject.?spec.?maximumExecutionTimeSeconds.orValue(0)'}
- name: runtimes.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /runtime}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions: []
- name: scale.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /scale}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: stateful-set-scale.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /scale}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'object.?spec.?replicas.orValue(0) > 0 && oldObject.?spec.?replicas.orValue(0) > 0 && object.spec.replicas
      != oldObject.spec.replicas'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: claim-templates.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /claim-template}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions: []
- name: submitters.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /submitter}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'request.operation == ''UPDATE'' ? object.metadata.?annotations[?''sluiceway.dev/submitter'']
      != oldObject.metadata.?annotations[?''sluiceway.dev/submitter''] : object.metadata.?annotations[?''sluiceway.dev/submitter''].hasValue()'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: owners.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /owner}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'object.?spec.?jobTemplate.?metadata.?labels[?''kueue.x-k8s.io/queue-name''].hasValue()'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: other-owners.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /owner}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions: []
- name: unlabelled-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /default-queue}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: kueue.x-k8s.io/managed
      operator: NotIn
      values: ['true']
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions:
  - {name: matters, expression: '!(''system:nodes'' in request.userInfo.?groups.orValue([]))'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: new-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /new-pod}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  matchConditions:
  - {name: matters, expression: '!object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/elastic-job'') && !object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''kueue.x-k8s.io/topology'')'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
  reinvocationPolicy: IfNeeded
- name: default-queue.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /default-queue}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions: []
everyJob:
- name: jobs.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'request.operation == ''CREATE'' || object.?spec != oldObject.?spec || object.metadata.?labels
      != oldObject.metadata.?labels || object.metadata.?annotations != oldObject.metadata.?annotations || (has(object.metadata.ownerReferences)
      && object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences)'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: pod-parents.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'request.operation == ''CREATE'' || object.spec != oldObject.spec || object.metadata.?labels
      != oldObject.metadata.?labels || object.metadata.?labels.orValue({}).exists(key, key.startsWith(''sluiceway.dev/'')
      && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || oldObject.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || object.metadata.?annotations.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||
      oldObject.metadata.?annotations.orValue({}).exists(key, key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key]
      != oldObject.metadata.?annotations[?key])'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: managed-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: kueue.x-k8s.io/managed
      operator: In
      values: ['true']
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions: []
- name: pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/queue-name, operator: Exists}
  matchConditions: []
- name: pod-updates.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: kueue.x-k8s.io/managed
      operator: In
      values: ['true']
  matchConditions:
  - {name: matters, expression: 'object.spec.?schedulingGates != oldObject.spec.?schedulingGates || object.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || oldObject.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || object.metadata.?annotations.orValue({}).exists(key,
      key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key]) ||
      oldObject.metadata.?annotations.orValue({}).exists(key, key.startsWith(''sluiceway.dev/'') && object.metadata.?annotations[?key]
      != oldObject.metadata.?annotations[?key]) || object.spec.?resources != oldObject.spec.?resources || object.spec.?containers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) != oldObject.spec.?containers.orValue([]).map(c, c.?resources.?requests.orValue({}))
      || object.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({})) != oldObject.spec.?initContainers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) || object.metadata.?labels.orValue({}).exists(key, key.startsWith(''kueue.x-k8s.io/'')
      && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || oldObject.metadata.?labels.orValue({}).exists(key,
      key.startsWith(''kueue.x-k8s.io/'') && object.metadata.?labels[?key] != oldObject.metadata.?labels[?key]) || object.metadata.?annotations.orValue({}).exists(key,
      key.startsWith(''kueue.x-k8s.io/'') && object.metadata.?annotations[?key] != oldObject.metadata.?annotations[?key])
      || oldObject.metadata.?annotations.orValue({}).exists(key, key.startsWith(''kueue.x-k8s.io/'') && object.metadata.?annotations[?key]
      != oldObject.metadata.?annotations[?key])'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: adopted-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: statefulset.kubernetes.io/pod-name, operator: Exists}
    - key: kueue.x-k8s.io/managed
      operator: NotIn
      values: ['true']
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions:
  - {name: matters, expression: 'object.metadata.?annotations[?''kueue.x-k8s.io/pod-suspending-parent''].orValue('''') ==
      ''statefulset'''}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: started-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /started-pod}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'object.metadata.?labels[?''kueue.x-k8s.io/podset''] != oldObject.metadata.?labels[?''kueue.x-k8s.io/podset'']
      || object.metadata.?annotations[?''kueue.x-k8s.io/workload''] != oldObject.metadata.?annotations[?''kueue.x-k8s.io/workload'']
      || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''sluiceway.dev/quota'') && !object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''sluiceway.dev/quota'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''kueue.x-k8s.io/elastic-job'') && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name ==
      ''kueue.x-k8s.io/elastic-job'')) || (oldObject.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/topology'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/topology'')) || object.spec.?resources
      != oldObject.spec.?resources || object.spec.?containers.orValue([]).map(c, c.?resources.?requests.orValue({})) != oldObject.spec.?containers.orValue([]).map(c,
      c.?resources.?requests.orValue({})) || object.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({}))
      != oldObject.spec.?initContainers.orValue([]).map(c, c.?resources.?requests.orValue({}))'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: resumed-jobs.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /resumed-job}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: jobset.sigs.k8s.io/replicatedjob-name, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'oldObject.spec.?suspend.orValue(false) && !object.spec.?suspend.orValue(false) && object.spec.template.?metadata.?labels[?''kueue.x-k8s.io/podset''].hasValue()
      && (oldObject.spec.template.?metadata.?labels[?''kueue.x-k8s.io/podset''].hasValue() || has(oldObject.spec.template.spec.nodeSelector)
      || has(oldObject.spec.template.spec.tolerations))'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: cleanup-jobs.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /cleanup-job}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: ray.io/node-type
      operator: In
      values: [redis-cleanup]
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  matchConditions: []
- name: extended-copies.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /extended-copy}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/multikueue-origin, operator: Exists}
  matchConditions:
  - {name: matters, expression: 'object.?spec.?maximumExecutionTimeSeconds.orValue(0) > oldObject.?spec.?maximumExecutionTimeSeconds.orValue(0)'}
- name: runtimes.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /runtime}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions: []
- name: scale.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /scale}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'object.?spec.?replicas.orValue(0) > oldObject.?spec.?replicas.orValue(0)'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: stateful-set-scale.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /scale}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'object.?spec.?replicas.orValue(0) > 0 && oldObject.?spec.?replicas.orValue(0) > 0 && object.spec.replicas
      != oldObject.spec.replicas'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: claim-templates.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /claim-template}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions: []
- name: submitters.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /submitter}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'request.operation == ''UPDATE'' ? object.metadata.?annotations[?''sluiceway.dev/submitter'']
      != oldObject.metadata.?annotations[?''sluiceway.dev/submitter''] : object.metadata.?annotations[?''sluiceway.dev/submitter''].hasValue()'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: owners.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /owner}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions:
  - {name: matters, expression: 'object.?spec.?jobTemplate.?metadata.?labels[?''kueue.x-k8s.io/queue-name''].hasValue()'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: other-owners.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /owner}
  failurePolicy: Ignore
  timeoutSeconds: 2
  sideEffects: None
  objectSelector:
    matchExpressions: []
  matchConditions: []
- name: unlabelled-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /queue}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - key: kueue.x-k8s.io/managed
      operator: NotIn
      values: ['true']
    - {key: kueue.x-k8s.io/queue-name, operator: DoesNotExist}
  matchConditions:
  - {name: matters, expression: '!(''system:nodes'' in request.userInfo.?groups.orValue([]))'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
- name: new-pods.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /new-pod}
  failurePolicy: Fail
  timeoutSeconds: 10
  sideEffects: None
  objectSelector:
    matchExpressions:
    - {key: kueue.x-k8s.io/podset, operator: Exists}
  matchConditions:
  - {name: matters, expression: '!object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/admission'')
      && !object.spec.?schedulingGates.orValue([]).exists(gate, gate.name == ''kueue.x-k8s.io/elastic-job'') && !object.spec.?schedulingGates.orValue([]).exists(gate,
      gate.name == ''kueue.x-k8s.io/topology'')'}
  - {name: not-the-operator, expression: 'request.?options.?fieldManager.orValue('''') != ''kueue-admission'' || !authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').subresource(''status'').namespace(request.namespace).check(''patch'').allowed()'}
  reinvocationPolicy: IfNeeded
standby:
  name: probe.sluiceway.dev
  admissionReviewVersions: [v1]
  clientConfig:
    service: {path: /probe}
  failurePolicy: Fail
  sideEffects: None
  objectSelector:
    matchLabels: {sluiceway.dev/probe: 'true'}
  rules:
  - apiGroups: [kueue.x-k8s.io]
    apiVersions: [v1beta2]
    resources: [workloadpriorityclasses]
    operations: [CREATE]
