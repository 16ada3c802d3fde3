# One CPU is freed. Queue a spends its turn on `large`, which does not fit, so `newer` in b starts before `older` in a.
ignore: [LocalQueue]
steps:
- do:
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: $f}, spec: {}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: $lender}, spec: {namespaceSelector: {}, cohortName: $all, resourceGroups: [{coveredResources: [cpu], flavors: [{name: $f, resources: [{name: cpu, nominalQuota: 2}]}]}]}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lender}, spec: {clusterQueue: $lender}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: $a}, spec: {namespaceSelector: {}, cohortName: $all, resourceGroups: [{coveredResources: [cpu], flavors: [{name: $f, resources: [{name: cpu, nominalQuota: 0}]}]}]}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: a}, spec: {clusterQueue: $a}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: $b}, spec: {namespaceSelector: {}, cohortName: $all, resourceGroups: [{coveredResources: [cpu], flavors: [{name: $f, resources: [{name: cpu, nominalQuota: 0}]}]}]}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: b}, spec: {clusterQueue: $b}}}
  expect:
    ClusterQueue/$a: active pending=0 reserving=0 admitted=0
    ClusterQueue/$b: active pending=0 reserving=0 admitted=0
    ClusterQueue/$lender: active pending=0 reserving=0 admitted=0
- do:
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: first}, spec: {queueName: lender, podSets: [{name: main, count: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, resources: {requests: {cpu: 1}}}]}}}]}}}
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: second}, spec: {queueName: lender, podSets: [{name: main, count: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, resources: {requests: {cpu: 1}}}]}}}]}}}
  expect:
    ClusterQueue/$lender: active pending=0 reserving=2 admitted=2 cpu=2@$f
    Workload/first: admitted in $lender (main x1 cpu=1@$f)
    Workload/second: admitted in $lender (main x1 cpu=1@$f)
- do:
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: large}, spec: {queueName: a, podSets: [{name: main, count: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, resources: {requests: {cpu: 2}}}]}}}]}}}
  expect:
    ClusterQueue/$a: active pending=1 reserving=0 admitted=0
    Workload/large: pending
- do:
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: older}, spec: {queueName: a, podSets: [{name: main, count: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, resources: {requests: {cpu: 1}}}]}}}]}}}
  expect:
    ClusterQueue/$a: active pending=2 reserving=0 admitted=0
    Workload/older: pending
- do:
  - {create: {apiVersion: kueue.x-k8s.io/v1beta2, kind: Workload, metadata: {name: newer}, spec: {queueName: b, podSets: [{name: main, count: 1, template: {spec: {restartPolicy: Never, containers: [{name: c, image: busybox, resources: {requests: {cpu: 1}}}]}}}]}}}
  expect:
    ClusterQueue/$b: active pending=1 reserving=0 admitted=0
    Workload/newer: pending
- do:
  - {status: Workload/first, set: [Finished]}
  expect:
    ClusterQueue/$b: active pending=0 reserving=1 admitted=1 cpu=1@$f(borrowed 1)
    ClusterQueue/$lender: active pending=0 reserving=1 admitted=1 cpu=1@$f
    Workload/first: finished
    Workload/newer: admitted in $b (main x1 cpu=1@$f)
