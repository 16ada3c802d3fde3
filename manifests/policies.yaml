# Generated from operator/sluiceway/api by `make generate`. Do not edit.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: resourceflavors.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - resourceflavors
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: object.?spec.?nodeLabels.orValue({}).all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && key.indexOf('/') <= 253)
    message: 'spec.nodeLabels: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .'
    messageExpression: 'object.?spec.?nodeLabels.orValue({}).map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "spec.nodeLabels: ''" + key + "'' is not a valid key: an optional domain/, then up to
      63 letters, digits, - _ or .")[0]'
  - expression: object.?spec.?nodeTaints.orValue([]).all(t, object.spec.nodeTaints.exists_one(other, other.key == t.key &&
      other.effect == t.effect))
    message: 'spec.nodeTaints: * appears twice with the effect *'
    messageExpression: 'object.?spec.?nodeTaints.orValue([]).map(t, !(object.spec.nodeTaints.exists_one(other, other.key ==
      t.key && other.effect == t.effect)), "spec.nodeTaints: " + t.key + " appears twice with the effect " + t.effect)[0]'
  - expression: object.?spec.?tolerations.orValue([]).all(t, t.?key.orValue('') != '' || t.?operator.orValue('') == 'Exists')
    message: 'spec.tolerations: operator must be Exists when key is empty'
  - expression: object.?spec.?tolerations.orValue([]).all(t, t.?operator.orValue('') != 'Exists' || t.?value.orValue('') ==
      '')
    message: 'spec.tolerations: value must be empty when operator is Exists'
  - expression: object.?spec.?tolerations.orValue([]).all(t, !has(t.tolerationSeconds) || t.?effect.orValue('') == 'NoExecute')
    message: 'spec.tolerations: effect must be NoExecute when tolerationSeconds is set'
  - expression: object.?spec.?tolerations.orValue([]).all(t, !(t.?key.orValue('') != '') || t.key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && t.key.indexOf('/') <= 253)
    message: 'spec.tolerations: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .'
    messageExpression: 'object.?spec.?tolerations.orValue([]).map(t, !(!(t.?key.orValue('''') != '''') || t.key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && t.key.indexOf(''/'') <= 253), "spec.tolerations: ''" + t.key + "'' is not a valid key: an optional domain/, then
      up to 63 letters, digits, - _ or .")[0]'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: resourceflavors.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: resourceflavors.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: clusterqueues.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - clusterqueues
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).map(g, size(g.flavors)).sum() <= 256
    message: 'spec.resourceGroups: more than 256 flavors in all'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).map(g, size(g.coveredResources)).sum() <= 256
    message: 'spec.resourceGroups: more than 256 resources in all'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, size(g.flavors) * size(g.coveredResources) <= 512)
    message: 'spec.resourceGroups: more than 512 pairs of a flavor and a resource in one group'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.map(r, r.name) == g.coveredResources))
    message: 'spec.resourceGroups[].flavors[*].resources: must list each of coveredResources once, in the same order'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.map(r, r.name)
      == g.coveredResources)), g.flavors.map(f, !(f.resources.map(r, r.name) == g.coveredResources), "spec.resourceGroups[].flavors["
      + f.name + "].resources: must list each of coveredResources once, in the same order")[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.coveredResources.all(name, dyn(object).?spec.?resourceGroups.orValue([]).exists_one(other,
      name in other.coveredResources)))
    message: 'spec.resourceGroups[].coveredResources: * is in more than one group'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.coveredResources.all(name, dyn(object).?spec.?resourceGroups.orValue([]).exists_one(other,
      name in other.coveredResources))), g.coveredResources.map(name, !(dyn(object).?spec.?resourceGroups.orValue([]).exists_one(other,
      name in other.coveredResources)), "spec.resourceGroups[].coveredResources: " + name + " is in more than one group")[0])[0]'
  - expression: '[dyn(object).?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))].all(groups, groups.all(group,
      group.all(name, groups.exists_one(other, name in other))))'
    message: 'spec.resourceGroups[].flavors: * is in more than one group'
    messageExpression: '[dyn(object).?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))].map(groups, !(groups.all(group,
      group.all(name, groups.exists_one(other, name in other)))), groups.map(group, !(group.all(name, groups.exists_one(other,
      name in other))), group.map(name, !(groups.exists_one(other, name in other)), "spec.resourceGroups[].flavors: " + name
      + " is in more than one group")[0])[0])[0]'
  - expression: 'dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, (type(r.nominalQuota)
      == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0))))'
    message: 'spec.resourceGroups[].flavors[*].resources[*].nominalQuota: must be a quantity that is not negative, such as
      2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, (type(r.nominalQuota)
      == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0)))), g.flavors.map(f, !(f.resources.all(r,
      (type(r.nominalQuota) == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0))), f.resources.map(r, !((type(r.nominalQuota)
      == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0)), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].nominalQuota: must be a quantity that is not negative, such as 2, 0.5, 500m
      or 4Gi")[0])[0])[0]'
  - expression: 'dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0))))'
    message: 'spec.resourceGroups[].flavors[*].resources[*].borrowingLimit: must be a quantity that is not negative, such
      as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0)))), g.flavors.map(f,
      !(f.resources.all(r, !(has(r.borrowingLimit)) || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0))), f.resources.map(r,
      !(!(has(r.borrowingLimit)) || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0)), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].borrowingLimit: must be a quantity that is not negative, such as 2, 0.5, 500m
      or 4Gi")[0])[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || has(object.spec.cohortName) || has(object.spec.cohort))))
    message: 'spec.resourceGroups[].flavors[*].resources[*].borrowingLimit: needs spec.cohortName to be set'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || has(object.spec.cohortName) || has(object.spec.cohort)))), g.flavors.map(f, !(f.resources.all(r, !(has(r.borrowingLimit))
      || has(object.spec.cohortName) || has(object.spec.cohort))), f.resources.map(r, !(!(has(r.borrowingLimit)) || has(object.spec.cohortName)
      || has(object.spec.cohort)), "spec.resourceGroups[].flavors[" + f.name + "].resources[" + r.name + "].borrowingLimit:
      needs spec.cohortName to be set")[0])[0])[0]'
  - expression: 'dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0))))'
    message: 'spec.resourceGroups[].flavors[*].resources[*].lendingLimit: must be a quantity that is not negative, such as
      2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0)))), g.flavors.map(f, !(f.resources.all(r,
      !(has(r.lendingLimit)) || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0))), f.resources.map(r, !(!(has(r.lendingLimit))
      || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0)), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].lendingLimit: must be a quantity that is not negative, such as 2, 0.5, 500m
      or 4Gi")[0])[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || has(object.spec.cohortName) || has(object.spec.cohort))))
    message: 'spec.resourceGroups[].flavors[*].resources[*].lendingLimit: needs spec.cohortName to be set'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || has(object.spec.cohortName) || has(object.spec.cohort)))), g.flavors.map(f, !(f.resources.all(r, !(has(r.lendingLimit))
      || has(object.spec.cohortName) || has(object.spec.cohort))), f.resources.map(r, !(!(has(r.lendingLimit)) || has(object.spec.cohortName)
      || has(object.spec.cohort)), "spec.resourceGroups[].flavors[" + f.name + "].resources[" + r.name + "].lendingLimit:
      needs spec.cohortName to be set")[0])[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !has(r.lendingLimit)
      || !quantity(string(r.nominalQuota)).isLessThan(quantity(string(r.lendingLimit))))))
    message: 'spec.resourceGroups[].flavors[*].resources[*].lendingLimit: must not exceed nominalQuota'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !has(r.lendingLimit)
      || !quantity(string(r.nominalQuota)).isLessThan(quantity(string(r.lendingLimit)))))), g.flavors.map(f, !(f.resources.all(r,
      !has(r.lendingLimit) || !quantity(string(r.nominalQuota)).isLessThan(quantity(string(r.lendingLimit))))), f.resources.map(r,
      !(!has(r.lendingLimit) || !quantity(string(r.nominalQuota)).isLessThan(quantity(string(r.lendingLimit)))), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].lendingLimit: must not exceed nominalQuota")[0])[0])[0]'
  - expression: '!(dyn(object).?spec.?fairSharing.?weight.hasValue()) || (type(dyn(object).spec.fairSharing.weight) == string
      ? dyn(object).spec.fairSharing.weight.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.fairSharing.weight) == int || type(dyn(object).spec.fairSharing.weight) == double) && dyn(object).spec.fairSharing.weight
      >= 0)'
    message: 'spec.fairSharing.weight: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
  - expression: '!(dyn(object).?spec.?fairSharing.?weight.hasValue()) || quantity(string(dyn(object).spec.fairSharing.weight))
      == quantity(''0'') || quantity(string(dyn(object).spec.fairSharing.weight)).isGreaterThan(quantity(''1n''))'
    message: 'spec.fairSharing.weight: must be 0, or more than 1e-9'
  - expression: object.?spec.?namespaceSelector.?matchLabels.orValue({}).all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && key.indexOf('/') <= 253)
    message: 'spec.namespaceSelector.matchLabels: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits,
      - _ or .'
    messageExpression: 'object.?spec.?namespaceSelector.?matchLabels.orValue({}).map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "spec.namespaceSelector.matchLabels: ''" + key + "'' is not a valid key: an optional
      domain/, then up to 63 letters, digits, - _ or .")[0]'
  - expression: object.?spec.?namespaceSelector.?matchExpressions.orValue([]).all(e, (e.operator in ['In', 'NotIn']) == (size(e.?values.orValue([]))
      > 0))
    message: 'spec.namespaceSelector.matchExpressions[*].values: In and NotIn need values, and no other takes any'
    messageExpression: 'object.?spec.?namespaceSelector.?matchExpressions.orValue([]).map(e, !((e.operator in [''In'', ''NotIn''])
      == (size(e.?values.orValue([])) > 0)), "spec.namespaceSelector.matchExpressions[" + e.key + "].values: In and NotIn
      need values, and no other takes any")[0]'
  - expression: '!(size(object.?spec.?admissionChecks.orValue([])) > 0 && has(object.spec.admissionChecksStrategy)) || sets.equivalent(object.spec.admissionChecks,
      object.?spec.?admissionChecksStrategy.?admissionChecks.orValue([]).map(c, c.name)) && object.?spec.?admissionChecksStrategy.?admissionChecks.orValue([]).all(c,
      size(c.?onFlavors.orValue([])) == 0)'
    message: 'spec.admissionChecks: disagrees with admissionChecksStrategy, which replaces it in v1beta2: remove one'
  - expression: '[object.?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))].all(groups, object.?spec.?admissionChecksStrategy.?admissionChecks.orValue([]).all(c,
      !(oldObject == null || !(c in oldObject.?spec.?admissionChecksStrategy.?admissionChecks.orValue([])) || groups != oldObject.?spec.?resourceGroups.orValue([]).map(g,
      g.flavors.map(f, f.name))) || c.?onFlavors.orValue([]).all(name, groups.exists(group, name in group))))'
    message: 'spec.admissionChecksStrategy.admissionChecks[*].onFlavors: * is not a flavor of this queue'
    messageExpression: '[object.?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))].map(groups, !(object.?spec.?admissionChecksStrategy.?admissionChecks.orValue([]).all(c,
      !(oldObject == null || !(c in oldObject.?spec.?admissionChecksStrategy.?admissionChecks.orValue([])) || groups != oldObject.?spec.?resourceGroups.orValue([]).map(g,
      g.flavors.map(f, f.name))) || c.?onFlavors.orValue([]).all(name, groups.exists(group, name in group)))), object.?spec.?admissionChecksStrategy.?admissionChecks.orValue([]).map(c,
      !(!(oldObject == null || !(c in oldObject.?spec.?admissionChecksStrategy.?admissionChecks.orValue([])) || groups !=
      oldObject.?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))) || c.?onFlavors.orValue([]).all(name,
      groups.exists(group, name in group))), c.?onFlavors.orValue([]).map(name, !(groups.exists(group, name in group)), "spec.admissionChecksStrategy.admissionChecks["
      + c.name + "].onFlavors: " + name + " is not a flavor of this queue")[0])[0])[0]'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: clusterqueues.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: clusterqueues.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: cohorts.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - cohorts
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.map(r, r.name) == g.coveredResources))
    message: 'spec.resourceGroups[].flavors[*].resources: must list each of coveredResources once, in the same order'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.map(r, r.name)
      == g.coveredResources)), g.flavors.map(f, !(f.resources.map(r, r.name) == g.coveredResources), "spec.resourceGroups[].flavors["
      + f.name + "].resources: must list each of coveredResources once, in the same order")[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.coveredResources.all(name, dyn(object).?spec.?resourceGroups.orValue([]).exists_one(other,
      name in other.coveredResources)))
    message: 'spec.resourceGroups[].coveredResources: * is in more than one group'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.coveredResources.all(name, dyn(object).?spec.?resourceGroups.orValue([]).exists_one(other,
      name in other.coveredResources))), g.coveredResources.map(name, !(dyn(object).?spec.?resourceGroups.orValue([]).exists_one(other,
      name in other.coveredResources)), "spec.resourceGroups[].coveredResources: " + name + " is in more than one group")[0])[0]'
  - expression: '[dyn(object).?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))].all(groups, groups.all(group,
      group.all(name, groups.exists_one(other, name in other))))'
    message: 'spec.resourceGroups[].flavors: * is in more than one group'
    messageExpression: '[dyn(object).?spec.?resourceGroups.orValue([]).map(g, g.flavors.map(f, f.name))].map(groups, !(groups.all(group,
      group.all(name, groups.exists_one(other, name in other)))), groups.map(group, !(group.all(name, groups.exists_one(other,
      name in other))), group.map(name, !(groups.exists_one(other, name in other)), "spec.resourceGroups[].flavors: " + name
      + " is in more than one group")[0])[0])[0]'
  - expression: 'dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, (type(r.nominalQuota)
      == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0))))'
    message: 'spec.resourceGroups[].flavors[*].resources[*].nominalQuota: must be a quantity that is not negative, such as
      2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, (type(r.nominalQuota)
      == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0)))), g.flavors.map(f, !(f.resources.all(r,
      (type(r.nominalQuota) == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0))), f.resources.map(r, !((type(r.nominalQuota)
      == string ? r.nominalQuota.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.nominalQuota) == int || type(r.nominalQuota) == double) && r.nominalQuota >= 0)), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].nominalQuota: must be a quantity that is not negative, such as 2, 0.5, 500m
      or 4Gi")[0])[0])[0]'
  - expression: 'dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0))))'
    message: 'spec.resourceGroups[].flavors[*].resources[*].borrowingLimit: must be a quantity that is not negative, such
      as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0)))), g.flavors.map(f,
      !(f.resources.all(r, !(has(r.borrowingLimit)) || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0))), f.resources.map(r,
      !(!(has(r.borrowingLimit)) || (type(r.borrowingLimit) == string ? r.borrowingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.borrowingLimit) == int || type(r.borrowingLimit) == double) && r.borrowingLimit >= 0)), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].borrowingLimit: must be a quantity that is not negative, such as 2, 0.5, 500m
      or 4Gi")[0])[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || has(object.spec.parentName))))
    message: 'spec.resourceGroups[].flavors[*].resources[*].borrowingLimit: needs spec.parentName to be set'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.borrowingLimit))
      || has(object.spec.parentName)))), g.flavors.map(f, !(f.resources.all(r, !(has(r.borrowingLimit)) || has(object.spec.parentName))),
      f.resources.map(r, !(!(has(r.borrowingLimit)) || has(object.spec.parentName)), "spec.resourceGroups[].flavors[" + f.name
      + "].resources[" + r.name + "].borrowingLimit: needs spec.parentName to be set")[0])[0])[0]'
  - expression: 'dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0))))'
    message: 'spec.resourceGroups[].flavors[*].resources[*].lendingLimit: must be a quantity that is not negative, such as
      2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0)))), g.flavors.map(f, !(f.resources.all(r,
      !(has(r.lendingLimit)) || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0))), f.resources.map(r, !(!(has(r.lendingLimit))
      || (type(r.lendingLimit) == string ? r.lendingLimit.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(r.lendingLimit) == int || type(r.lendingLimit) == double) && r.lendingLimit >= 0)), "spec.resourceGroups[].flavors["
      + f.name + "].resources[" + r.name + "].lendingLimit: must be a quantity that is not negative, such as 2, 0.5, 500m
      or 4Gi")[0])[0])[0]'
  - expression: dyn(object).?spec.?resourceGroups.orValue([]).all(g, g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || has(object.spec.parentName))))
    message: 'spec.resourceGroups[].flavors[*].resources[*].lendingLimit: needs spec.parentName to be set'
    messageExpression: 'dyn(object).?spec.?resourceGroups.orValue([]).map(g, !(g.flavors.all(f, f.resources.all(r, !(has(r.lendingLimit))
      || has(object.spec.parentName)))), g.flavors.map(f, !(f.resources.all(r, !(has(r.lendingLimit)) || has(object.spec.parentName))),
      f.resources.map(r, !(!(has(r.lendingLimit)) || has(object.spec.parentName)), "spec.resourceGroups[].flavors[" + f.name
      + "].resources[" + r.name + "].lendingLimit: needs spec.parentName to be set")[0])[0])[0]'
  - expression: '!(dyn(object).?spec.?fairSharing.?weight.hasValue()) || (type(dyn(object).spec.fairSharing.weight) == string
      ? dyn(object).spec.fairSharing.weight.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.fairSharing.weight) == int || type(dyn(object).spec.fairSharing.weight) == double) && dyn(object).spec.fairSharing.weight
      >= 0)'
    message: 'spec.fairSharing.weight: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
  - expression: '!(dyn(object).?spec.?fairSharing.?weight.hasValue()) || quantity(string(dyn(object).spec.fairSharing.weight))
      == quantity(''0'') || quantity(string(dyn(object).spec.fairSharing.weight)).isGreaterThan(quantity(''1n''))'
    message: 'spec.fairSharing.weight: must be 0, or more than 1e-9'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: cohorts.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: cohorts.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: localqueues.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - localqueues
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: '!(dyn(object).?spec.?fairSharing.?weight.hasValue()) || (type(dyn(object).spec.fairSharing.weight) == string
      ? dyn(object).spec.fairSharing.weight.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.fairSharing.weight) == int || type(dyn(object).spec.fairSharing.weight) == double) && dyn(object).spec.fairSharing.weight
      >= 0)'
    message: 'spec.fairSharing.weight: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: localqueues.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: localqueues.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: queuepolicies.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - sluiceway.dev
      apiVersions:
      - '*'
      resources:
      - queuepolicies
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: object.?spec.?clusterQueueSelector.?matchLabels.orValue({}).all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && key.indexOf('/') <= 253)
    message: 'spec.clusterQueueSelector.matchLabels: ''*'' is not a valid key: an optional domain/, then up to 63 letters,
      digits, - _ or .'
    messageExpression: 'object.?spec.?clusterQueueSelector.?matchLabels.orValue({}).map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "spec.clusterQueueSelector.matchLabels: ''" + key + "'' is not a valid key: an optional
      domain/, then up to 63 letters, digits, - _ or .")[0]'
  - expression: object.?spec.?clusterQueueSelector.?matchExpressions.orValue([]).all(e, (e.operator in ['In', 'NotIn']) ==
      (size(e.?values.orValue([])) > 0))
    message: 'spec.clusterQueueSelector.matchExpressions[*].values: In and NotIn need values, and no other takes any'
    messageExpression: 'object.?spec.?clusterQueueSelector.?matchExpressions.orValue([]).map(e, !((e.operator in [''In'',
      ''NotIn'']) == (size(e.?values.orValue([])) > 0)), "spec.clusterQueueSelector.matchExpressions[" + e.key + "].values:
      In and NotIn need values, and no other takes any")[0]'
  - expression: dyn(object).?spec.?limits.?queue.?resources.orValue({}).all(name, name.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && name.indexOf('/') <= 253)
    message: 'spec.limits.queue.resources: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits, -
      _ or .'
    messageExpression: 'dyn(object).?spec.?limits.?queue.?resources.orValue({}).map(name, !(name.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && name.indexOf(''/'') <= 253), "spec.limits.queue.resources: ''" + name + "'' is not a valid key: an optional domain/,
      then up to 63 letters, digits, - _ or .")[0]'
  - expression: 'dyn(object).?spec.?limits.?queue.?resources.orValue({}).all(name, (type(dyn(object).spec.limits.queue.resources[name])
      == string ? dyn(object).spec.limits.queue.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.limits.queue.resources[name]) == int || type(dyn(object).spec.limits.queue.resources[name])
      == double) && dyn(object).spec.limits.queue.resources[name] >= 0))'
    message: 'spec.limits.queue.resources[*]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?limits.?queue.?resources.orValue({}).map(name, !((type(dyn(object).spec.limits.queue.resources[name])
      == string ? dyn(object).spec.limits.queue.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.limits.queue.resources[name]) == int || type(dyn(object).spec.limits.queue.resources[name])
      == double) && dyn(object).spec.limits.queue.resources[name] >= 0)), "spec.limits.queue.resources[" + name + "]: must
      be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0]'
  - expression: dyn(object).?spec.?limits.?perLocalQueue.?resources.orValue({}).all(name, name.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && name.indexOf('/') <= 253)
    message: 'spec.limits.perLocalQueue.resources: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits,
      - _ or .'
    messageExpression: 'dyn(object).?spec.?limits.?perLocalQueue.?resources.orValue({}).map(name, !(name.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && name.indexOf(''/'') <= 253), "spec.limits.perLocalQueue.resources: ''" + name + "'' is not a valid key: an optional
      domain/, then up to 63 letters, digits, - _ or .")[0]'
  - expression: 'dyn(object).?spec.?limits.?perLocalQueue.?resources.orValue({}).all(name, (type(dyn(object).spec.limits.perLocalQueue.resources[name])
      == string ? dyn(object).spec.limits.perLocalQueue.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.limits.perLocalQueue.resources[name]) == int || type(dyn(object).spec.limits.perLocalQueue.resources[name])
      == double) && dyn(object).spec.limits.perLocalQueue.resources[name] >= 0))'
    message: 'spec.limits.perLocalQueue.resources[*]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?limits.?perLocalQueue.?resources.orValue({}).map(name, !((type(dyn(object).spec.limits.perLocalQueue.resources[name])
      == string ? dyn(object).spec.limits.perLocalQueue.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.limits.perLocalQueue.resources[name]) == int || type(dyn(object).spec.limits.perLocalQueue.resources[name])
      == double) && dyn(object).spec.limits.perLocalQueue.resources[name] >= 0)), "spec.limits.perLocalQueue.resources[" +
      name + "]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0]'
  - expression: dyn(object).?spec.?limits.?perUser.?resources.orValue({}).all(name, name.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && name.indexOf('/') <= 253)
    message: 'spec.limits.perUser.resources: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits,
      - _ or .'
    messageExpression: 'dyn(object).?spec.?limits.?perUser.?resources.orValue({}).map(name, !(name.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && name.indexOf(''/'') <= 253), "spec.limits.perUser.resources: ''" + name + "'' is not a valid key: an optional domain/,
      then up to 63 letters, digits, - _ or .")[0]'
  - expression: 'dyn(object).?spec.?limits.?perUser.?resources.orValue({}).all(name, (type(dyn(object).spec.limits.perUser.resources[name])
      == string ? dyn(object).spec.limits.perUser.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.limits.perUser.resources[name]) == int || type(dyn(object).spec.limits.perUser.resources[name])
      == double) && dyn(object).spec.limits.perUser.resources[name] >= 0))'
    message: 'spec.limits.perUser.resources[*]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?limits.?perUser.?resources.orValue({}).map(name, !((type(dyn(object).spec.limits.perUser.resources[name])
      == string ? dyn(object).spec.limits.perUser.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.limits.perUser.resources[name]) == int || type(dyn(object).spec.limits.perUser.resources[name])
      == double) && dyn(object).spec.limits.perUser.resources[name] >= 0)), "spec.limits.perUser.resources[" + name + "]:
      must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0]'
  - expression: 'dyn(object).?spec.?budgets.orValue([]).all(b, (type(b.hours) == string ? b.hours.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(b.hours) == int || type(b.hours) == double) && b.hours >= 0))'
    message: 'spec.budgets[*].hours: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).?spec.?budgets.orValue([]).map(b, !((type(b.hours) == string ? b.hours.matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(b.hours) == int || type(b.hours) == double) && b.hours >= 0)), "spec.budgets[" + b.name + "].hours: must be
      a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0]'
  - expression: dyn(object).?spec.?budgets.orValue([]).all(b, !has(b.period) || !has(b.rollingDays))
    message: 'spec.budgets[*].rollingDays: cannot be set beside period'
    messageExpression: 'dyn(object).?spec.?budgets.orValue([]).map(b, !(!has(b.period) || !has(b.rollingDays)), "spec.budgets["
      + b.name + "].rollingDays: cannot be set beside period")[0]'
  - expression: dyn(object).?spec.?budgets.orValue([]).all(b, b.?scope.orValue('ClusterQueue') != 'ClusterQueue' || size(b.?names.orValue([]))
      == 0)
    message: 'spec.budgets[*].names: needs the scope LocalQueue or User'
    messageExpression: 'dyn(object).?spec.?budgets.orValue([]).map(b, !(b.?scope.orValue(''ClusterQueue'') != ''ClusterQueue''
      || size(b.?names.orValue([])) == 0), "spec.budgets[" + b.name + "].names: needs the scope LocalQueue or User")[0]'
  - expression: dyn(object).?spec.?budgets.orValue([]).all(b, b.?scope.orValue('') != 'LocalQueue' || b.?names.orValue([]).all(n,
      n.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$')))
    message: 'spec.budgets[*].names: write each LocalQueue as namespace/name'
    messageExpression: 'dyn(object).?spec.?budgets.orValue([]).map(b, !(b.?scope.orValue('''') != ''LocalQueue'' || b.?names.orValue([]).all(n,
      n.matches(r''^[a-z0-9]([-a-z0-9]*[a-z0-9])?/[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$''))), "spec.budgets["
      + b.name + "].names: write each LocalQueue as namespace/name")[0]'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: queuepolicies.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: queuepolicies.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: reservations.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - sluiceway.dev
      apiVersions:
      - '*'
      resources:
      - reservations
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: (size(dyn(object).spec.?resources.orValue({})) > 0) != (size(object.spec.?nodeSelector.orValue({})) > 0)
    message: 'spec.resources: exactly one of resources and nodeSelector must be set'
  - expression: has(object.spec.flavor) || !(size(dyn(object).spec.?resources.orValue({})) > 0)
    message: 'spec.flavor: is needed beside resources'
  - expression: dyn(object).spec.?resources.orValue({}).all(name, name.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && name.indexOf('/') <= 253)
    message: 'spec.resources: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .'
    messageExpression: 'dyn(object).spec.?resources.orValue({}).map(name, !(name.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && name.indexOf(''/'') <= 253), "spec.resources: ''" + name + "'' is not a valid key: an optional domain/, then up to
      63 letters, digits, - _ or .")[0]'
  - expression: 'dyn(object).spec.?resources.orValue({}).all(name, (type(dyn(object).spec.resources[name]) == string ? dyn(object).spec.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.resources[name]) == int || type(dyn(object).spec.resources[name]) == double) && dyn(object).spec.resources[name]
      >= 0))'
    message: 'spec.resources[*]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object).spec.?resources.orValue({}).map(name, !((type(dyn(object).spec.resources[name]) == string
      ? dyn(object).spec.resources[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(dyn(object).spec.resources[name]) == int || type(dyn(object).spec.resources[name]) == double) && dyn(object).spec.resources[name]
      >= 0)), "spec.resources[" + name + "]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0]'
  - expression: object.spec.?nodeSelector.orValue({}).all(key, key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')
      && key.indexOf('/') <= 253)
    message: 'spec.nodeSelector: ''*'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .'
    messageExpression: 'object.spec.?nodeSelector.orValue({}).map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "spec.nodeSelector: ''" + key + "'' is not a valid key: an optional domain/, then up
      to 63 letters, digits, - _ or .")[0]'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: reservations.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: reservations.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: questions.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - sluiceway.dev
      apiVersions:
      - '*'
      resources:
      - questions
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation
  validations:
  - expression: '!(oldObject == null) || object.spec.user.?username.orValue('''') == request.userInfo.?username.orValue('''')
      && object.spec.user.?uid.orValue('''') == request.userInfo.?uid.orValue('''') && object.spec.user.?groups.orValue([])
      == request.userInfo.?groups.orValue([]) && object.spec.user.?extra.orValue({}) == request.userInfo.?extra.orValue({})'
    message: 'spec.user: must be you, as a SelfSubjectReview gives you'
  - expression: '!(oldObject != null) || object.spec == oldObject.spec'
    message: 'spec: cannot be changed'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: questions.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: questions.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: workloads.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - workloads
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: "!((oldObject != null || has(object.spec) && has(object.spec.podSets) || request.requestKind.version != 'v1beta1')\
      \ && (!(has(object.spec)) || (!(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))\
      \ || dyn(object.spec.podSets).all(p, (!(has(p.minCount)) || (p.minCount <= p.count) && (object.spec.podSets.exists_one(s,\
      \ has(s.minCount))) && (object.metadata.?annotations[?'kueue.x-k8s.io/elastic-job'].orValue('') != 'true')) && (!has(p.topologyRequest)\
      \ || has(p.topologyRequest.podSetSliceSize) == has(p.topologyRequest.podSetSliceRequiredTopology)) && (!(has(p.template.metadata)\
      \ && p.template.metadata != null) || (type(p.template.metadata) == map) && (!(has(p.template.metadata.labels) && p.template.metadata.labels\
      \ != null) || (type(p.template.metadata.labels) == map) && (p.template.metadata.labels.all(key, (key.matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\\
      .[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$') && key.indexOf('/') <= 253) && (type(p.template.metadata.labels[key])\
      \ == string && p.template.metadata.labels[key].matches(r'^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'))))) &&\
      \ (!(has(p.template.metadata.annotations) && p.template.metadata.annotations != null) || (type(p.template.metadata.annotations)\
      \ == map) && (p.template.metadata.annotations.all(key, (key.lowerAscii().matches(r'^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\\\
      .[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$')) && (type(p.template.metadata.annotations[key])\
      \ == string))))) && (!(has(p.template.spec) && p.template.spec != null) || (type(p.template.spec) == map) && (has(p.template.spec.containers))\
      \ && (!(has(p.template.spec.containers) && p.template.spec.containers != null) || (type(p.template.spec.containers)\
      \ == list) && (p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null) || (type(c.resources) ==\
      \ map) && (!(has(c.resources.requests) && c.resources.requests != null) || (type(c.resources.requests) == map) && (size(c.resources.requests)\
      \ <= 256) && (!has(c.resources.requests.pods)) && (c.resources.requests.all(name, (type(c.resources.requests[name])\
      \ == string ? c.resources.requests[name].matches(r'^(\\+?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$')\
      \ : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]\
      \ >= 0)))) && (!(has(c.resources.limits) && c.resources.limits != null) || (type(c.resources.limits) == map) && (size(c.resources.limits)\
      \ <= 256) && (!has(c.resources.limits.pods)) && (c.resources.limits.all(name, (type(c.resources.limits[name]) == string\
      \ ? c.resources.limits[name].matches(r'^(\\+?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$')\
      \ : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name]\
      \ >= 0))))))) && (!(has(p.template.spec.initContainers) && p.template.spec.initContainers != null) || (type(p.template.spec.initContainers)\
      \ == list) && (p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources != null) || (type(c.resources)\
      \ == map) && (!(has(c.resources.requests) && c.resources.requests != null) || (type(c.resources.requests) == map) &&\
      \ (size(c.resources.requests) <= 256) && (!has(c.resources.requests.pods)) && (c.resources.requests.all(name, (type(c.resources.requests[name])\
      \ == string ? c.resources.requests[name].matches(r'^(\\+?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$')\
      \ : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]\
      \ >= 0)))) && (!(has(c.resources.limits) && c.resources.limits != null) || (type(c.resources.limits) == map) && (size(c.resources.limits)\
      \ <= 256) && (!has(c.resources.limits.pods)) && (c.resources.limits.all(name, (type(c.resources.limits[name]) == string\
      \ ? c.resources.limits[name].matches(r'^(\\+?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$')\
      \ : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name]\
      \ >= 0))))))) && (!(has(p.template.spec.resources) && p.template.spec.resources != null) || (type(p.template.spec.resources)\
      \ == map) && (!(has(p.template.spec.resources.requests) && p.template.spec.resources.requests != null) || (type(p.template.spec.resources.requests)\
      \ == map) && (size(p.template.spec.resources.requests) <= 256) && (!has(p.template.spec.resources.requests.pods)) &&\
      \ (p.template.spec.resources.requests.all(name, (type(p.template.spec.resources.requests[name]) == string ? p.template.spec.resources.requests[name].matches(r'^(\\\
      +?([0-9]+(\\.[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$') : (type(p.template.spec.resources.requests[name])\
      \ == int || type(p.template.spec.resources.requests[name]) == double) && p.template.spec.resources.requests[name] >=\
      \ 0)))) && (!(has(p.template.spec.resources.limits) && p.template.spec.resources.limits != null) || (type(p.template.spec.resources.limits)\
      \ == map) && (size(p.template.spec.resources.limits) <= 256) && (!has(p.template.spec.resources.limits.pods)) && (p.template.spec.resources.limits.all(name,\
      \ (type(p.template.spec.resources.limits[name]) == string ? p.template.spec.resources.limits[name].matches(r'^(\\+?([0-9]+(\\\
      .[0-9]*)?|\\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$') : (type(p.template.spec.resources.limits[name])\
      \ == int || type(p.template.spec.resources.limits[name]) == double) && p.template.spec.resources.limits[name] >= 0))))))))\
      \ && (!(has(object.spec.priorityClassRef)) || (has(object.spec.priority)) && ((object.spec.priorityClassRef.group ==\
      \ 'scheduling.k8s.io') == (object.spec.priorityClassRef.kind == 'PriorityClass')) && (!has(object.spec.priorityClassName)\
      \ || object.spec.priorityClassName == object.spec.priorityClassRef.name && object.spec.?priorityClassSource.orValue('').split('/')[0]\
      \ in ['', string(object.spec.priorityClassRef.group)])) && (has(object.spec.priority) || !has(object.spec.priorityClassName)))\
      \ && (!(oldObject != null && object.metadata.generation != oldObject.metadata.generation && oldObject.?status.?conditions.orValue([]).exists(c,\
      \ c.type == 'QuotaReserved' && c.status == 'True')) || (object.?spec.?queueName == oldObject.?spec.?queueName) && (object.?spec.?podSets.orValue([]).map(p,\
      \ p.name) == oldObject.?spec.?podSets.orValue([]).map(p, p.name)) && (object.spec.?podSets.orValue([]).all(p, oldObject.spec.podSets.exists(o,\
      \ o.name == p.name && p.count <= o.count && o.template == p.template && o.?minCount == p.?minCount && o.?topologyRequest\
      \ == p.?topologyRequest))) && ((has(object.spec.priorityClassRef) ? object.spec.priorityClassRef.group : has(object.spec.priorityClassName)\
      \ ? object.spec.?priorityClassSource.orValue('').split('/')[0] : '') == (has(oldObject.spec.priorityClassRef) ? oldObject.spec.priorityClassRef.group\
      \ : has(oldObject.spec.priorityClassName) ? oldObject.spec.?priorityClassSource.orValue('').split('/')[0] : '') && ((has(object.spec.priorityClassRef)\
      \ ? object.spec.priorityClassRef.group : has(object.spec.priorityClassName) ? object.spec.?priorityClassSource.orValue('').split('/')[0]\
      \ : '') != 'scheduling.k8s.io' || object.spec.?priorityClassRef.?name.or(object.spec.?priorityClassName) == oldObject.spec.?priorityClassRef.?name.or(oldObject.spec.?priorityClassName)))\
      \ && (object.?spec.?maximumExecutionTimeSeconds == oldObject.?spec.?maximumExecutionTimeSeconds || !oldObject.?status.?conditions.orValue([]).exists(c,\
      \ c.type == 'Admitted' && c.status == 'True') || object.spec.?maximumExecutionTimeSeconds.orValue(0) > oldObject.spec.?maximumExecutionTimeSeconds.orValue(0)))\
      \ && (!(object.metadata.?annotations[?'kueue.x-k8s.io/admission-gated-by'].orValue('') != '' && (oldObject == null ||\
      \ object.metadata.?annotations[?'kueue.x-k8s.io/admission-gated-by'].orValue('') != oldObject.metadata.?annotations[?'kueue.x-k8s.io/admission-gated-by'].orValue('')))\
      \ || [object.metadata.?annotations[?'kueue.x-k8s.io/admission-gated-by'].orValue('').split(',').map(gate, gate.trim())].all(gates,\
      \ gates.all(gate, (size(gate) <= 63 && gate.matches(r'^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&\\\
      x27()*+;=:]+$')) && (gates.indexOf(gate) == gates.lastIndexOf(gate)) && (oldObject == null || oldObject.metadata.?annotations[?'kueue.x-k8s.io/admission-gated-by'].orValue('').split(',').exists(old,\
      \ old.trim() == gate))))) && (!(object.metadata.?annotations[?'sluiceway.dev/checkpoint'].hasValue() && (oldObject ==\
      \ null || object.metadata.?annotations[?'sluiceway.dev/checkpoint'] != oldObject.metadata.?annotations[?'sluiceway.dev/checkpoint']))\
      \ || size(object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value()) <= 64 && (object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value()\
      \ == 'OnSIGTERM' || object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value().matches(r'^\\s*\\+?(?:0|(?:([0-9]{1,18}(?:\\\
      .[0-9]*)?|\\.[0-9]+)(ns|us|\xB5s|\u03BCs|ms|s|m|h))+)\\s*$') && object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value().matches(r'[1-9]')))\
      \ && (!(object.metadata.?annotations[?'sluiceway.dev/restart'].hasValue() && (oldObject == null || object.metadata.?annotations[?'sluiceway.dev/restart']\
      \ != oldObject.metadata.?annotations[?'sluiceway.dev/restart'])) || size(object.metadata.?annotations[?'sluiceway.dev/restart'].value())\
      \ <= 64 && object.metadata.?annotations[?'sluiceway.dev/restart'].value().matches(r'^\\s*\\+?(?:0|(?:([0-9]{1,18}(?:\\\
      .[0-9]*)?|\\.[0-9]+)(ns|us|\xB5s|\u03BCs|ms|s|m|h))+)\\s*$')) && (!(object.metadata.?annotations[?'sluiceway.dev/at-own-risk'].hasValue()\
      \ && (oldObject == null || object.metadata.?annotations[?'sluiceway.dev/at-own-risk'] != oldObject.metadata.?annotations[?'sluiceway.dev/at-own-risk']))\
      \ || size(object.metadata.?annotations[?'sluiceway.dev/at-own-risk'].value()) <= 64 && object.metadata.?annotations[?'sluiceway.dev/at-own-risk'].value()\
      \ in ['true', 'false']) && (oldObject != null ? object.metadata.?annotations[?'sluiceway.dev/submitter'] == oldObject.metadata.?annotations[?'sluiceway.dev/submitter']\
      \ : object.metadata.?annotations[?'sluiceway.dev/submitter'].orValue(request.userInfo.username) == request.userInfo.username\
      \ || authorizer.group('kueue.x-k8s.io').resource('workloads').check('create').allowed()))"
  validations:
  - expression: oldObject != null || has(object.spec) && has(object.spec.podSets) || request.requestKind.version != 'v1beta1'
    message: 'spec.podSets: is required'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.minCount)) || p.minCount <= p.count)'
    message: 'spec.podSets[*].minCount: must not exceed count'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.minCount)) || p.minCount <= p.count), "spec.podSets[" +
      p.name + "].minCount: must not exceed count")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.minCount)) || object.spec.podSets.exists_one(s, has(s.minCount)))'
    message: 'spec.podSets: only one pod set may have minCount'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.minCount)) || object.metadata.?annotations[?''kueue.x-k8s.io/elastic-job''].orValue('''')
      != ''true'')'
    message: 'spec.podSets[*].minCount: cannot be set on an elastic workload'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.minCount)) || object.metadata.?annotations[?''kueue.x-k8s.io/elastic-job''].orValue('''')
      != ''true''), "spec.podSets[" + p.name + "].minCount: cannot be set on an elastic workload")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !has(p.topologyRequest) || has(p.topologyRequest.podSetSliceSize) == has(p.topologyRequest.podSetSliceRequiredTopology))'
    message: 'spec.podSets[*].topologyRequest: podSetSliceSize and podSetSliceRequiredTopology must be set together'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!has(p.topologyRequest) || has(p.topologyRequest.podSetSliceSize)
      == has(p.topologyRequest.podSetSliceRequiredTopology)), "spec.podSets[" + p.name + "].topologyRequest: podSetSliceSize
      and podSetSliceRequiredTopology must be set together")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || type(p.template.metadata)
      == map)'
    message: 'spec.podSets[*].template.metadata: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || type(p.template.metadata)
      == map), "spec.podSets[" + p.name + "].template.metadata: must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.labels)
      && p.template.metadata.labels != null) || type(p.template.metadata.labels) == map)'
    message: 'spec.podSets[*].template.metadata.labels: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.labels)
      && p.template.metadata.labels != null) || type(p.template.metadata.labels) == map), "spec.podSets[" + p.name + "].template.metadata.labels:
      must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.labels)
      && p.template.metadata.labels != null) || p.template.metadata.labels.all(key, key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253))'
    message: 'spec.podSets[*].template.metadata.labels: ''*'' is not a valid key: an optional domain/, then up to 63 letters,
      digits, - _ or .'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.labels)
      && p.template.metadata.labels != null) || p.template.metadata.labels.all(key, key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253)), p.template.metadata.labels.map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "spec.podSets[" + p.name + "].template.metadata.labels: ''" + key + "'' is not a valid
      key: an optional domain/, then up to 63 letters, digits, - _ or .")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.labels)
      && p.template.metadata.labels != null) || p.template.metadata.labels.all(key, type(p.template.metadata.labels[key])
      == string && p.template.metadata.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'')))'
    message: 'spec.podSets[*].template.metadata.labels[*]: must be a string of up to 63 letters, digits, - _ or .'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.labels)
      && p.template.metadata.labels != null) || p.template.metadata.labels.all(key, type(p.template.metadata.labels[key])
      == string && p.template.metadata.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))), p.template.metadata.labels.map(key,
      !(type(p.template.metadata.labels[key]) == string && p.template.metadata.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'')),
      "spec.podSets[" + p.name + "].template.metadata.labels[" + key + "]: must be a string of up to 63 letters, digits, -
      _ or .")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.annotations)
      && p.template.metadata.annotations != null) || type(p.template.metadata.annotations) == map)'
    message: 'spec.podSets[*].template.metadata.annotations: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.annotations)
      && p.template.metadata.annotations != null) || type(p.template.metadata.annotations) == map), "spec.podSets[" + p.name
      + "].template.metadata.annotations: must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.annotations)
      && p.template.metadata.annotations != null) || p.template.metadata.annotations.all(key, key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')))'
    message: 'spec.podSets[*].template.metadata.annotations: ''*'' is not a valid key'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.annotations)
      && p.template.metadata.annotations != null) || p.template.metadata.annotations.all(key, key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$''))),
      p.template.metadata.annotations.map(key, !(key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')),
      "spec.podSets[" + p.name + "].template.metadata.annotations: ''" + key + "'' is not a valid key")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.annotations)
      && p.template.metadata.annotations != null) || p.template.metadata.annotations.all(key, type(p.template.metadata.annotations[key])
      == string))'
    message: 'spec.podSets[*].template.metadata.annotations[*]: must be a string: put it in quotes'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.metadata) && p.template.metadata != null) || !(has(p.template.metadata.annotations)
      && p.template.metadata.annotations != null) || p.template.metadata.annotations.all(key, type(p.template.metadata.annotations[key])
      == string)), p.template.metadata.annotations.map(key, !(type(p.template.metadata.annotations[key]) == string), "spec.podSets["
      + p.name + "].template.metadata.annotations[" + key + "]: must be a string: put it in quotes")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || type(p.template.spec) == map)'
    message: 'spec.podSets[*].template.spec: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || type(p.template.spec)
      == map), "spec.podSets[" + p.name + "].template.spec: must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || has(p.template.spec.containers))'
    message: 'spec.podSets[*].template.spec.containers: is required'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || has(p.template.spec.containers)),
      "spec.podSets[" + p.name + "].template.spec.containers: is required")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || type(p.template.spec.containers) == list)'
    message: 'spec.podSets[*].template.spec.containers: must be a list'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || type(p.template.spec.containers) == list), "spec.podSets[" + p.name + "].template.spec.containers:
      must be a list")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || type(c.resources) == map))'
    message: 'spec.podSets[*].template.spec.containers[*].resources: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || type(c.resources) == map)), p.template.spec.containers.map(c, !(!(has(c.resources) && c.resources != null) || type(c.resources)
      == map), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources: must be a map")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || type(c.resources.requests) == map))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.requests: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || type(c.resources.requests) == map)), p.template.spec.containers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests) && c.resources.requests != null) || type(c.resources.requests)
      == map), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.requests: must be a map")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || size(c.resources.requests) <= 256))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.requests: more than 256 resources'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || size(c.resources.requests) <= 256)), p.template.spec.containers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests) && c.resources.requests != null) || size(c.resources.requests)
      <= 256), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.requests: more than 256 resources")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || !has(c.resources.requests.pods)))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.requests: pods cannot be requested: each pod is counted
      as one'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || !has(c.resources.requests.pods))), p.template.spec.containers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests) && c.resources.requests != null) || !has(c.resources.requests.pods)),
      "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.requests: pods cannot be requested:
      each pod is counted as one")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || c.resources.requests.all(name, (type(c.resources.requests[name])
      == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0))))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.requests[*]: must be a quantity that is not negative,
      such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.requests) && c.resources.requests != null) || c.resources.requests.all(name, (type(c.resources.requests[name])
      == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0)))), p.template.spec.containers.map(c, !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests)
      && c.resources.requests != null) || c.resources.requests.all(name, (type(c.resources.requests[name]) == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0))), c.resources.requests.map(name, !((type(c.resources.requests[name]) == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0)), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.requests[" + name + "]: must
      be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0])[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || type(c.resources.limits) == map))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.limits: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || type(c.resources.limits) == map)), p.template.spec.containers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) && c.resources.limits != null) || type(c.resources.limits)
      == map), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.limits: must be a map")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || size(c.resources.limits) <= 256))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.limits: more than 256 resources'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || size(c.resources.limits) <= 256)), p.template.spec.containers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) && c.resources.limits != null) || size(c.resources.limits)
      <= 256), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.limits: more than 256 resources")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || !has(c.resources.limits.pods)))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.limits: pods cannot be requested: each pod is counted
      as one'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || !has(c.resources.limits.pods))), p.template.spec.containers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) && c.resources.limits != null) || !has(c.resources.limits.pods)),
      "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.limits: pods cannot be requested: each
      pod is counted as one")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || c.resources.limits.all(name, (type(c.resources.limits[name])
      == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0))))'
    message: 'spec.podSets[*].template.spec.containers[*].resources.limits[*]: must be a quantity that is not negative, such
      as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.containers)
      && p.template.spec.containers != null) || p.template.spec.containers.all(c, !(has(c.resources) && c.resources != null)
      || !(has(c.resources.limits) && c.resources.limits != null) || c.resources.limits.all(name, (type(c.resources.limits[name])
      == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0)))), p.template.spec.containers.map(c, !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) &&
      c.resources.limits != null) || c.resources.limits.all(name, (type(c.resources.limits[name]) == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0))), c.resources.limits.map(name, !((type(c.resources.limits[name]) == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0)), "spec.podSets[" + p.name + "].template.spec.containers[" + c.name + "].resources.limits[" + name + "]: must be
      a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0])[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || type(p.template.spec.initContainers) == list)'
    message: 'spec.podSets[*].template.spec.initContainers: must be a list'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || type(p.template.spec.initContainers) == list), "spec.podSets[" + p.name
      + "].template.spec.initContainers: must be a list")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || type(c.resources) == map))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || type(c.resources) == map)), p.template.spec.initContainers.map(c, !(!(has(c.resources) && c.resources !=
      null) || type(c.resources) == map), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources:
      must be a map")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || type(c.resources.requests) == map))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.requests: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || type(c.resources.requests) == map)), p.template.spec.initContainers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests) && c.resources.requests != null) || type(c.resources.requests)
      == map), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.requests: must be a map")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || size(c.resources.requests) <= 256))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.requests: more than 256 resources'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || size(c.resources.requests) <= 256)), p.template.spec.initContainers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests) && c.resources.requests != null) || size(c.resources.requests)
      <= 256), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.requests: more than 256
      resources")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || !has(c.resources.requests.pods)))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.requests: pods cannot be requested: each pod is counted
      as one'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || !has(c.resources.requests.pods))), p.template.spec.initContainers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests) && c.resources.requests != null) || !has(c.resources.requests.pods)),
      "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.requests: pods cannot be requested:
      each pod is counted as one")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || c.resources.requests.all(name, (type(c.resources.requests[name])
      == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0))))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.requests[*]: must be a quantity that is not negative,
      such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.requests) && c.resources.requests != null) || c.resources.requests.all(name, (type(c.resources.requests[name])
      == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0)))), p.template.spec.initContainers.map(c, !(!(has(c.resources) && c.resources != null) || !(has(c.resources.requests)
      && c.resources.requests != null) || c.resources.requests.all(name, (type(c.resources.requests[name]) == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0))), c.resources.requests.map(name, !((type(c.resources.requests[name]) == string ? c.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.requests[name]) == int || type(c.resources.requests[name]) == double) && c.resources.requests[name]
      >= 0)), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.requests[" + name + "]:
      must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0])[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || type(c.resources.limits) == map))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.limits: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || type(c.resources.limits) == map)), p.template.spec.initContainers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) && c.resources.limits != null) || type(c.resources.limits)
      == map), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.limits: must be a map")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || size(c.resources.limits) <= 256))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.limits: more than 256 resources'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || size(c.resources.limits) <= 256)), p.template.spec.initContainers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) && c.resources.limits != null) || size(c.resources.limits)
      <= 256), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.limits: more than 256
      resources")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || !has(c.resources.limits.pods)))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.limits: pods cannot be requested: each pod is counted
      as one'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || !has(c.resources.limits.pods))), p.template.spec.initContainers.map(c,
      !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits) && c.resources.limits != null) || !has(c.resources.limits.pods)),
      "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.limits: pods cannot be requested:
      each pod is counted as one")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || c.resources.limits.all(name, (type(c.resources.limits[name])
      == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0))))'
    message: 'spec.podSets[*].template.spec.initContainers[*].resources.limits[*]: must be a quantity that is not negative,
      such as 2, 0.5, 500m or 4Gi'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.initContainers)
      && p.template.spec.initContainers != null) || p.template.spec.initContainers.all(c, !(has(c.resources) && c.resources
      != null) || !(has(c.resources.limits) && c.resources.limits != null) || c.resources.limits.all(name, (type(c.resources.limits[name])
      == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0)))), p.template.spec.initContainers.map(c, !(!(has(c.resources) && c.resources != null) || !(has(c.resources.limits)
      && c.resources.limits != null) || c.resources.limits.all(name, (type(c.resources.limits[name]) == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0))), c.resources.limits.map(name, !((type(c.resources.limits[name]) == string ? c.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(c.resources.limits[name]) == int || type(c.resources.limits[name]) == double) && c.resources.limits[name] >=
      0)), "spec.podSets[" + p.name + "].template.spec.initContainers[" + c.name + "].resources.limits[" + name + "]: must
      be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0])[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || type(p.template.spec.resources) == map)'
    message: 'spec.podSets[*].template.spec.resources: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || type(p.template.spec.resources) == map), "spec.podSets[" + p.name + "].template.spec.resources:
      must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || type(p.template.spec.resources.requests) == map)'
    message: 'spec.podSets[*].template.spec.resources.requests: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || type(p.template.spec.resources.requests) == map), "spec.podSets[" + p.name + "].template.spec.resources.requests:
      must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || size(p.template.spec.resources.requests) <= 256)'
    message: 'spec.podSets[*].template.spec.resources.requests: more than 256 resources'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || size(p.template.spec.resources.requests) <= 256), "spec.podSets[" + p.name + "].template.spec.resources.requests:
      more than 256 resources")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || !has(p.template.spec.resources.requests.pods))'
    message: 'spec.podSets[*].template.spec.resources.requests: pods cannot be requested: each pod is counted as one'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || !has(p.template.spec.resources.requests.pods)), "spec.podSets[" + p.name + "].template.spec.resources.requests:
      pods cannot be requested: each pod is counted as one")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || p.template.spec.resources.requests.all(name, (type(p.template.spec.resources.requests[name]) == string ?
      p.template.spec.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(p.template.spec.resources.requests[name]) == int || type(p.template.spec.resources.requests[name]) == double)
      && p.template.spec.resources.requests[name] >= 0)))'
    message: 'spec.podSets[*].template.spec.resources.requests[*]: must be a quantity that is not negative, such as 2, 0.5,
      500m or 4Gi'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.requests) && p.template.spec.resources.requests
      != null) || p.template.spec.resources.requests.all(name, (type(p.template.spec.resources.requests[name]) == string ?
      p.template.spec.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(p.template.spec.resources.requests[name]) == int || type(p.template.spec.resources.requests[name]) == double)
      && p.template.spec.resources.requests[name] >= 0))), p.template.spec.resources.requests.map(name, !((type(p.template.spec.resources.requests[name])
      == string ? p.template.spec.resources.requests[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(p.template.spec.resources.requests[name]) == int || type(p.template.spec.resources.requests[name]) == double)
      && p.template.spec.resources.requests[name] >= 0)), "spec.podSets[" + p.name + "].template.spec.resources.requests["
      + name + "]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || type(p.template.spec.resources.limits) == map)'
    message: 'spec.podSets[*].template.spec.resources.limits: must be a map'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || type(p.template.spec.resources.limits) == map), "spec.podSets[" + p.name + "].template.spec.resources.limits:
      must be a map")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || size(p.template.spec.resources.limits) <= 256)'
    message: 'spec.podSets[*].template.spec.resources.limits: more than 256 resources'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || size(p.template.spec.resources.limits) <= 256), "spec.podSets[" + p.name + "].template.spec.resources.limits:
      more than 256 resources")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || !has(p.template.spec.resources.limits.pods))'
    message: 'spec.podSets[*].template.spec.resources.limits: pods cannot be requested: each pod is counted as one'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || !has(p.template.spec.resources.limits.pods)), "spec.podSets[" + p.name + "].template.spec.resources.limits:
      pods cannot be requested: each pod is counted as one")[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.podSets) && (oldObject == null || !(object.?spec.?podSets == oldObject.?spec.?podSets)))
      || dyn(object.spec.podSets).all(p, !(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || p.template.spec.resources.limits.all(name, (type(p.template.spec.resources.limits[name]) == string ? p.template.spec.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(p.template.spec.resources.limits[name]) == int || type(p.template.spec.resources.limits[name]) == double) &&
      p.template.spec.resources.limits[name] >= 0)))'
    message: 'spec.podSets[*].template.spec.resources.limits[*]: must be a quantity that is not negative, such as 2, 0.5,
      500m or 4Gi'
    messageExpression: 'dyn(object.spec.podSets).map(p, !(!(has(p.template.spec) && p.template.spec != null) || !(has(p.template.spec.resources)
      && p.template.spec.resources != null) || !(has(p.template.spec.resources.limits) && p.template.spec.resources.limits
      != null) || p.template.spec.resources.limits.all(name, (type(p.template.spec.resources.limits[name]) == string ? p.template.spec.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(p.template.spec.resources.limits[name]) == int || type(p.template.spec.resources.limits[name]) == double) &&
      p.template.spec.resources.limits[name] >= 0))), p.template.spec.resources.limits.map(name, !((type(p.template.spec.resources.limits[name])
      == string ? p.template.spec.resources.limits[name].matches(r''^(\+?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?|-0+)$'')
      : (type(p.template.spec.resources.limits[name]) == int || type(p.template.spec.resources.limits[name]) == double) &&
      p.template.spec.resources.limits[name] >= 0)), "spec.podSets[" + p.name + "].template.spec.resources.limits[" + name
      + "]: must be a quantity that is not negative, such as 2, 0.5, 500m or 4Gi")[0])[0]'
  - expression: '!(has(object.spec)) || !(has(object.spec.priorityClassRef)) || has(object.spec.priority)'
    message: 'spec.priority: is required with priorityClassRef'
  - expression: '!(has(object.spec)) || !(has(object.spec.priorityClassRef)) || (object.spec.priorityClassRef.group == ''scheduling.k8s.io'')
      == (object.spec.priorityClassRef.kind == ''PriorityClass'')'
    message: 'spec.priorityClassRef: WorkloadPriorityClass is in kueue.x-k8s.io, and PriorityClass in scheduling.k8s.io'
  - expression: '!(has(object.spec)) || !(has(object.spec.priorityClassRef)) || !has(object.spec.priorityClassName) || object.spec.priorityClassName
      == object.spec.priorityClassRef.name && object.spec.?priorityClassSource.orValue('''').split(''/'')[0] in ['''', string(object.spec.priorityClassRef.group)]'
    message: 'spec.priorityClassName: disagrees with priorityClassRef, which replaces it in v1beta2: remove one'
  - expression: '!(has(object.spec)) || has(object.spec.priority) || !has(object.spec.priorityClassName)'
    message: 'spec.priority: is required with priorityClassName'
  - expression: '!(oldObject != null && object.metadata.generation != oldObject.metadata.generation && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || object.?spec.?queueName == oldObject.?spec.?queueName'
    message: 'spec.queueName: cannot be changed while the workload holds quota'
  - expression: '!(oldObject != null && object.metadata.generation != oldObject.metadata.generation && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || object.?spec.?podSets.orValue([]).map(p, p.name) == oldObject.?spec.?podSets.orValue([]).map(p,
      p.name)'
    message: 'spec.podSets: cannot be changed while the workload holds quota'
  - expression: '!(oldObject != null && object.metadata.generation != oldObject.metadata.generation && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || object.spec.?podSets.orValue([]).all(p, oldObject.spec.podSets.exists(o,
      o.name == p.name && p.count <= o.count && o.template == p.template && o.?minCount == p.?minCount && o.?topologyRequest
      == p.?topologyRequest))'
    message: 'spec.podSets[*]: cannot be changed while the workload holds quota, except to lower count'
    messageExpression: 'object.spec.?podSets.orValue([]).map(p, !(oldObject.spec.podSets.exists(o, o.name == p.name && p.count
      <= o.count && o.template == p.template && o.?minCount == p.?minCount && o.?topologyRequest == p.?topologyRequest)),
      "spec.podSets[" + p.name + "]: cannot be changed while the workload holds quota, except to lower count")[0]'
  - expression: '!(oldObject != null && object.metadata.generation != oldObject.metadata.generation && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || (has(object.spec.priorityClassRef) ? object.spec.priorityClassRef.group
      : has(object.spec.priorityClassName) ? object.spec.?priorityClassSource.orValue('''').split(''/'')[0] : '''') == (has(oldObject.spec.priorityClassRef)
      ? oldObject.spec.priorityClassRef.group : has(oldObject.spec.priorityClassName) ? oldObject.spec.?priorityClassSource.orValue('''').split(''/'')[0]
      : '''') && ((has(object.spec.priorityClassRef) ? object.spec.priorityClassRef.group : has(object.spec.priorityClassName)
      ? object.spec.?priorityClassSource.orValue('''').split(''/'')[0] : '''') != ''scheduling.k8s.io'' || object.spec.?priorityClassRef.?name.or(object.spec.?priorityClassName)
      == oldObject.spec.?priorityClassRef.?name.or(oldObject.spec.?priorityClassName))'
    message: 'spec.priorityClassRef: cannot be changed while the workload holds quota, except from one WorkloadPriorityClass
      to another'
  - expression: '!(oldObject != null && object.metadata.generation != oldObject.metadata.generation && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || object.?spec.?maximumExecutionTimeSeconds == oldObject.?spec.?maximumExecutionTimeSeconds
      || !oldObject.?status.?conditions.orValue([]).exists(c, c.type == ''Admitted'' && c.status == ''True'') || object.spec.?maximumExecutionTimeSeconds.orValue(0)
      > oldObject.spec.?maximumExecutionTimeSeconds.orValue(0)'
    message: 'spec.maximumExecutionTimeSeconds: cannot be lowered or removed while the workload is admitted'
  - expression: '!(object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''') != '''' && (oldObject
      == null || object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''') != oldObject.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''')))
      || [object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').map(gate, gate.trim())].all(gates,
      gates.all(gate, size(gate) <= 63 && gate.matches(r''^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&\x27()*+;=:]+$'')))'
    message: 'metadata.annotations[kueue.x-k8s.io/admission-gated-by]: ''*'' must be a name like example.com/gate, of up to
      63 characters'
    messageExpression: '[object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').map(gate,
      gate.trim())].map(gates, !(gates.all(gate, size(gate) <= 63 && gate.matches(r''^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&\x27()*+;=:]+$''))),
      gates.map(gate, !(size(gate) <= 63 && gate.matches(r''^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&\x27()*+;=:]+$'')),
      "metadata.annotations[kueue.x-k8s.io/admission-gated-by]: ''" + gate + "'' must be a name like example.com/gate, of
      up to 63 characters")[0])[0]'
  - expression: '!(object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''') != '''' && (oldObject
      == null || object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''') != oldObject.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''')))
      || [object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').map(gate, gate.trim())].all(gates,
      gates.all(gate, gates.indexOf(gate) == gates.lastIndexOf(gate)))'
    message: 'metadata.annotations[kueue.x-k8s.io/admission-gated-by]: * appears twice'
    messageExpression: '[object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').map(gate,
      gate.trim())].map(gates, !(gates.all(gate, gates.indexOf(gate) == gates.lastIndexOf(gate))), gates.map(gate, !(gates.indexOf(gate)
      == gates.lastIndexOf(gate)), "metadata.annotations[kueue.x-k8s.io/admission-gated-by]: " + gate + " appears twice")[0])[0]'
  - expression: '!(object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''') != '''' && (oldObject
      == null || object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''') != oldObject.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''')))
      || [object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').map(gate, gate.trim())].all(gates,
      gates.all(gate, oldObject == null || oldObject.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').exists(old,
      old.trim() == gate)))'
    message: 'metadata.annotations[kueue.x-k8s.io/admission-gated-by]: * cannot be added after creation; gates can only be
      removed'
    messageExpression: '[object.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').map(gate,
      gate.trim())].map(gates, !(gates.all(gate, oldObject == null || oldObject.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').exists(old,
      old.trim() == gate))), gates.map(gate, !(oldObject == null || oldObject.metadata.?annotations[?''kueue.x-k8s.io/admission-gated-by''].orValue('''').split('','').exists(old,
      old.trim() == gate)), "metadata.annotations[kueue.x-k8s.io/admission-gated-by]: " + gate + " cannot be added after creation;
      gates can only be removed")[0])[0]'
  - expression: "!(object.metadata.?annotations[?'sluiceway.dev/checkpoint'].hasValue() && (oldObject == null || object.metadata.?annotations[?'sluiceway.dev/checkpoint']\
      \ != oldObject.metadata.?annotations[?'sluiceway.dev/checkpoint'])) || size(object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value())\
      \ <= 64 && (object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value() == 'OnSIGTERM' || object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value().matches(r'^\\\
      s*\\+?(?:0|(?:([0-9]{1,18}(?:\\.[0-9]*)?|\\.[0-9]+)(ns|us|\xB5s|\u03BCs|ms|s|m|h))+)\\s*$') && object.metadata.?annotations[?'sluiceway.dev/checkpoint'].value().matches(r'[1-9]'))"
    message: 'metadata.annotations[sluiceway.dev/checkpoint]: must be OnSIGTERM, or a duration longer than 0s such as 30m
      or 1h30m'
  - expression: "!(object.metadata.?annotations[?'sluiceway.dev/restart'].hasValue() && (oldObject == null || object.metadata.?annotations[?'sluiceway.dev/restart']\
      \ != oldObject.metadata.?annotations[?'sluiceway.dev/restart'])) || size(object.metadata.?annotations[?'sluiceway.dev/restart'].value())\
      \ <= 64 && object.metadata.?annotations[?'sluiceway.dev/restart'].value().matches(r'^\\s*\\+?(?:0|(?:([0-9]{1,18}(?:\\\
      .[0-9]*)?|\\.[0-9]+)(ns|us|\xB5s|\u03BCs|ms|s|m|h))+)\\s*$')"
    message: 'metadata.annotations[sluiceway.dev/restart]: must be a duration such as 90s or 2m'
  - expression: '!(object.metadata.?annotations[?''sluiceway.dev/at-own-risk''].hasValue() && (oldObject == null || object.metadata.?annotations[?''sluiceway.dev/at-own-risk'']
      != oldObject.metadata.?annotations[?''sluiceway.dev/at-own-risk''])) || size(object.metadata.?annotations[?''sluiceway.dev/at-own-risk''].value())
      <= 64 && object.metadata.?annotations[?''sluiceway.dev/at-own-risk''].value() in [''true'', ''false'']'
    message: 'metadata.annotations[sluiceway.dev/at-own-risk]: must be true or false'
  - expression: 'oldObject != null ? object.metadata.?annotations[?''sluiceway.dev/submitter''] == oldObject.metadata.?annotations[?''sluiceway.dev/submitter'']
      : object.metadata.?annotations[?''sluiceway.dev/submitter''].orValue(request.userInfo.username) == request.userInfo.username
      || authorizer.group(''kueue.x-k8s.io'').resource(''workloads'').check(''create'').allowed()'
    message: 'metadata.annotations[sluiceway.dev/submitter]: can only be your own name, and cannot be changed'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: workloads.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: workloads.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: workloads-status.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - workloads/status
      operations:
      - UPDATE
  matchConditions:
  - name: needs-checking
    expression: 'request.options.?fieldManager.orValue('''') != ''kueue-admission'' && !(!(has(object.status)) || (has(object.status.admission)
      || !object.?status.?conditions.orValue([]).exists(c, c.type == ''QuotaReserved'' && c.status == ''True'') || oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'') && !oldObject.?status.?admission.hasValue()) && (!(has(object.status.admission))
      || (!(oldObject.?status.?admission.hasValue() && object.status.admission != oldObject.status.admission) || object.status.admission.clusterQueue
      == oldObject.status.admission.clusterQueue && size(object.status.admission.?podSetAssignments.orValue([])) == size(oldObject.status.admission.?podSetAssignments.orValue([]))
      && object.status.admission.?podSetAssignments.orValue([]).all(a, oldObject.status.admission.?podSetAssignments.orValue([]).exists(o,
      o.name == a.name && o.?count == a.?count && o.?flavors.orValue({}) == a.?flavors.orValue({}) && size(o.?resourceUsage.orValue({}))
      == size(a.?resourceUsage.orValue({})) && a.?resourceUsage.orValue({}).all(name, name in o.resourceUsage && quantity(string(a.resourceUsage[name]))
      == quantity(string(o.resourceUsage[name])))))) && (!(!(oldObject.?status.?admission.hasValue() && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) && object.?status.?conditions.orValue([]).exists(c, c.type ==
      ''QuotaReserved'' && c.status == ''True'')) || (size(object.status.admission.?podSetAssignments.orValue([])) == size(object.?spec.?podSets.orValue([])))
      && (object.status.admission.?podSetAssignments.orValue([]).all(a, (object.?spec.?podSets.orValue([]).exists(p, p.name
      == a.name)) && (!(a.?count.orValue(0) > 0) || a.?resourceUsage.orValue({}).all(name, (name == ''cpu'' ? int(quantity(string(a.resourceUsage[name])).asApproximateFloat()
      * 1000.0 + 0.5) : quantity(string(a.resourceUsage[name])).isInteger() ? quantity(string(a.resourceUsage[name])).asInteger()
      : int(quantity(string(a.resourceUsage[name])).asApproximateFloat() + 0.5)) % a.count == 0)))))) && (!(object.?status.?reclaimablePods.orValue([])
      != oldObject.?status.?reclaimablePods.orValue([])) || (object.?status.?reclaimablePods.orValue([]).all(r, (object.?spec.?podSets.orValue([]).exists(p,
      p.name == r.name)) && (object.?spec.?podSets.orValue([]).all(p, p.name != r.name || r.count <= p.count)))) && (!(object.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'') && oldObject.?status.?conditions.orValue([]).exists(c, c.type ==
      ''QuotaReserved'' && c.status == ''True'')) || oldObject.?status.?reclaimablePods.orValue([]).all(o, object.?status.?reclaimablePods.orValue([]).exists(r,
      r.name == o.name && r.count >= o.count) || object.?spec.?podSets.orValue([]).exists(p, p.name == o.name && p.count <
      o.count)))) && (!(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, (check.?podSetUpdates.orValue([]).all(u, (object.?spec.?podSets.orValue([]).exists(p,
      p.name == u.name)) && (!(has(u.labels)) || u.labels.all(key, (key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253) && (type(u.labels[key]) == string && u.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))))
      && (!(has(u.nodeSelector)) || u.nodeSelector.all(key, (key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253) && (type(u.nodeSelector[key]) == string && u.nodeSelector[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))))
      && (!(has(u.annotations)) || u.annotations.all(key, (key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$''))
      && (type(u.annotations[key]) == string))) && (u.?tolerations.orValue([]).all(t, (t.?key.orValue('''') != '''' || t.?operator.orValue('''')
      == ''Exists'') && (t.?operator.orValue('''') != ''Exists'' || t.?value.orValue('''') == '''') && (!has(t.tolerationSeconds)
      || t.?effect.orValue('''') == ''NoExecute'') && (!(t.?key.orValue('''') != '''') || t.key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && t.key.indexOf(''/'') <= 253))))) && (check.state != ''Ready'' || oldObject.?status.?admissionChecks.orValue([]).all(o,
      o.name != check.name || o.state != ''Ready'' || o.?podSetUpdates.orValue([]) == check.?podSetUpdates.orValue([])))))
      && (!(has(object.status.clusterName)) || (size(object.status.?nominatedClusterNames.orValue([])) == 0) && (!oldObject.?status.?clusterName.hasValue()
      || object.?status.?clusterName == oldObject.?status.?clusterName) && (oldObject.?status.?clusterName.hasValue() || object.status.clusterName
      in oldObject.?status.?nominatedClusterNames.orValue([]))))'
  validations:
  - expression: '!(has(object.status)) || has(object.status.admission) || !object.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'') || oldObject.?status.?conditions.orValue([]).exists(c, c.type ==
      ''QuotaReserved'' && c.status == ''True'') && !oldObject.?status.?admission.hasValue()'
    message: 'status.admission: is required while QuotaReserved is True'
  - expression: '!(has(object.status)) || !(has(object.status.admission)) || !(oldObject.?status.?admission.hasValue() &&
      object.status.admission != oldObject.status.admission) || object.status.admission.clusterQueue == oldObject.status.admission.clusterQueue
      && size(object.status.admission.?podSetAssignments.orValue([])) == size(oldObject.status.admission.?podSetAssignments.orValue([]))
      && object.status.admission.?podSetAssignments.orValue([]).all(a, oldObject.status.admission.?podSetAssignments.orValue([]).exists(o,
      o.name == a.name && o.?count == a.?count && o.?flavors.orValue({}) == a.?flavors.orValue({}) && size(o.?resourceUsage.orValue({}))
      == size(a.?resourceUsage.orValue({})) && a.?resourceUsage.orValue({}).all(name, name in o.resourceUsage && quantity(string(a.resourceUsage[name]))
      == quantity(string(o.resourceUsage[name])))))'
    message: 'status.admission: can be set or cleared, but not edited'
  - expression: '!(has(object.status)) || !(has(object.status.admission)) || !(!(oldObject.?status.?admission.hasValue() &&
      oldObject.?status.?conditions.orValue([]).exists(c, c.type == ''QuotaReserved'' && c.status == ''True'')) && object.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || size(object.status.admission.?podSetAssignments.orValue([]))
      == size(object.?spec.?podSets.orValue([]))'
    message: 'status.admission.podSetAssignments: must have one entry for each pod set'
  - expression: '!(has(object.status)) || !(has(object.status.admission)) || !(!(oldObject.?status.?admission.hasValue() &&
      oldObject.?status.?conditions.orValue([]).exists(c, c.type == ''QuotaReserved'' && c.status == ''True'')) && object.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || object.status.admission.?podSetAssignments.orValue([]).all(a,
      object.?spec.?podSets.orValue([]).exists(p, p.name == a.name))'
    message: 'status.admission.podSetAssignments[*]: there is no such pod set'
    messageExpression: 'object.status.admission.?podSetAssignments.orValue([]).map(a, !(object.?spec.?podSets.orValue([]).exists(p,
      p.name == a.name)), "status.admission.podSetAssignments[" + a.name + "]: there is no such pod set")[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admission)) || !(!(oldObject.?status.?admission.hasValue() &&
      oldObject.?status.?conditions.orValue([]).exists(c, c.type == ''QuotaReserved'' && c.status == ''True'')) && object.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || object.status.admission.?podSetAssignments.orValue([]).all(a,
      !(a.?count.orValue(0) > 0) || a.?resourceUsage.orValue({}).all(name, (name == ''cpu'' ? int(quantity(string(a.resourceUsage[name])).asApproximateFloat()
      * 1000.0 + 0.5) : quantity(string(a.resourceUsage[name])).isInteger() ? quantity(string(a.resourceUsage[name])).asInteger()
      : int(quantity(string(a.resourceUsage[name])).asApproximateFloat() + 0.5)) % a.count == 0))'
    message: 'status.admission.podSetAssignments[*].resourceUsage[*]: must divide evenly by count'
    messageExpression: 'object.status.admission.?podSetAssignments.orValue([]).map(a, !(!(a.?count.orValue(0) > 0) || a.?resourceUsage.orValue({}).all(name,
      (name == ''cpu'' ? int(quantity(string(a.resourceUsage[name])).asApproximateFloat() * 1000.0 + 0.5) : quantity(string(a.resourceUsage[name])).isInteger()
      ? quantity(string(a.resourceUsage[name])).asInteger() : int(quantity(string(a.resourceUsage[name])).asApproximateFloat()
      + 0.5)) % a.count == 0)), a.?resourceUsage.orValue({}).map(name, !((name == ''cpu'' ? int(quantity(string(a.resourceUsage[name])).asApproximateFloat()
      * 1000.0 + 0.5) : quantity(string(a.resourceUsage[name])).isInteger() ? quantity(string(a.resourceUsage[name])).asInteger()
      : int(quantity(string(a.resourceUsage[name])).asApproximateFloat() + 0.5)) % a.count == 0), "status.admission.podSetAssignments["
      + a.name + "].resourceUsage[" + name + "]: must divide evenly by count")[0])[0]'
  - expression: '!(has(object.status)) || !(object.?status.?reclaimablePods.orValue([]) != oldObject.?status.?reclaimablePods.orValue([]))
      || object.?status.?reclaimablePods.orValue([]).all(r, object.?spec.?podSets.orValue([]).exists(p, p.name == r.name))'
    message: 'status.reclaimablePods[*]: there is no such pod set'
    messageExpression: 'object.?status.?reclaimablePods.orValue([]).map(r, !(object.?spec.?podSets.orValue([]).exists(p, p.name
      == r.name)), "status.reclaimablePods[" + r.name + "]: there is no such pod set")[0]'
  - expression: '!(has(object.status)) || !(object.?status.?reclaimablePods.orValue([]) != oldObject.?status.?reclaimablePods.orValue([]))
      || object.?status.?reclaimablePods.orValue([]).all(r, object.?spec.?podSets.orValue([]).all(p, p.name != r.name || r.count
      <= p.count))'
    message: 'status.reclaimablePods[*].count: must not exceed the pod set''s count'
    messageExpression: 'object.?status.?reclaimablePods.orValue([]).map(r, !(object.?spec.?podSets.orValue([]).all(p, p.name
      != r.name || r.count <= p.count)), "status.reclaimablePods[" + r.name + "].count: must not exceed the pod set''s count")[0]'
  - expression: '!(has(object.status)) || !(object.?status.?reclaimablePods.orValue([]) != oldObject.?status.?reclaimablePods.orValue([]))
      || !(object.?status.?conditions.orValue([]).exists(c, c.type == ''QuotaReserved'' && c.status == ''True'') && oldObject.?status.?conditions.orValue([]).exists(c,
      c.type == ''QuotaReserved'' && c.status == ''True'')) || oldObject.?status.?reclaimablePods.orValue([]).all(o, object.?status.?reclaimablePods.orValue([]).exists(r,
      r.name == o.name && r.count >= o.count) || object.?spec.?podSets.orValue([]).exists(p, p.name == o.name && p.count <
      o.count))'
    message: 'status.reclaimablePods[*]: cannot be lowered or removed while the workload holds quota'
    messageExpression: 'oldObject.?status.?reclaimablePods.orValue([]).map(o, !(object.?status.?reclaimablePods.orValue([]).exists(r,
      r.name == o.name && r.count >= o.count) || object.?spec.?podSets.orValue([]).exists(p, p.name == o.name && p.count <
      o.count)), "status.reclaimablePods[" + o.name + "]: cannot be lowered or removed while the workload holds quota")[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, object.?spec.?podSets.orValue([]).exists(p,
      p.name == u.name)))'
    message: 'status.admissionChecks[*].podSetUpdates[*]: there is no such pod set'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, object.?spec.?podSets.orValue([]).exists(p,
      p.name == u.name))), check.?podSetUpdates.orValue([]).map(u, !(object.?spec.?podSets.orValue([]).exists(p, p.name ==
      u.name)), "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "]: there is no such pod set")[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, !(has(u.labels)) || u.labels.all(key,
      key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253)))'
    message: 'status.admissionChecks[*].podSetUpdates[*].labels: ''*'' is not a valid key: an optional domain/, then up to
      63 letters, digits, - _ or .'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, !(has(u.labels))
      || u.labels.all(key, key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253))), check.?podSetUpdates.orValue([]).map(u, !(!(has(u.labels)) || u.labels.all(key, key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253)), u.labels.map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].labels: ''"
      + key + "'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, !(has(u.labels)) || u.labels.all(key,
      type(u.labels[key]) == string && u.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))))'
    message: 'status.admissionChecks[*].podSetUpdates[*].labels[*]: must be a string of up to 63 letters, digits, - _ or .'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, !(has(u.labels))
      || u.labels.all(key, type(u.labels[key]) == string && u.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'')))),
      check.?podSetUpdates.orValue([]).map(u, !(!(has(u.labels)) || u.labels.all(key, type(u.labels[key]) == string && u.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))),
      u.labels.map(key, !(type(u.labels[key]) == string && u.labels[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'')),
      "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].labels[" + key + "]: must be a string of up
      to 63 letters, digits, - _ or .")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, !(has(u.nodeSelector)) || u.nodeSelector.all(key,
      key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253)))'
    message: 'status.admissionChecks[*].podSetUpdates[*].nodeSelector: ''*'' is not a valid key: an optional domain/, then
      up to 63 letters, digits, - _ or .'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, !(has(u.nodeSelector))
      || u.nodeSelector.all(key, key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253))), check.?podSetUpdates.orValue([]).map(u, !(!(has(u.nodeSelector)) || u.nodeSelector.all(key,
      key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253)), u.nodeSelector.map(key, !(key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && key.indexOf(''/'') <= 253), "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].nodeSelector:
      ''" + key + "'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, !(has(u.nodeSelector)) || u.nodeSelector.all(key,
      type(u.nodeSelector[key]) == string && u.nodeSelector[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))))'
    message: 'status.admissionChecks[*].podSetUpdates[*].nodeSelector[*]: must be a string of up to 63 letters, digits, -
      _ or .'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, !(has(u.nodeSelector))
      || u.nodeSelector.all(key, type(u.nodeSelector[key]) == string && u.nodeSelector[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'')))),
      check.?podSetUpdates.orValue([]).map(u, !(!(has(u.nodeSelector)) || u.nodeSelector.all(key, type(u.nodeSelector[key])
      == string && u.nodeSelector[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$''))), u.nodeSelector.map(key,
      !(type(u.nodeSelector[key]) == string && u.nodeSelector[key].matches(r''^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'')),
      "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].nodeSelector[" + key + "]: must be a string
      of up to 63 letters, digits, - _ or .")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, !(has(u.annotations)) || u.annotations.all(key,
      key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$''))))'
    message: 'status.admissionChecks[*].podSetUpdates[*].annotations: ''*'' is not a valid key'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, !(has(u.annotations))
      || u.annotations.all(key, key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')))),
      check.?podSetUpdates.orValue([]).map(u, !(!(has(u.annotations)) || u.annotations.all(key, key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$''))),
      u.annotations.map(key, !(key.lowerAscii().matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')),
      "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].annotations: ''" + key + "'' is not a valid
      key")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, !(has(u.annotations)) || u.annotations.all(key,
      type(u.annotations[key]) == string)))'
    message: 'status.admissionChecks[*].podSetUpdates[*].annotations[*]: must be a string: put it in quotes'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, !(has(u.annotations))
      || u.annotations.all(key, type(u.annotations[key]) == string))), check.?podSetUpdates.orValue([]).map(u, !(!(has(u.annotations))
      || u.annotations.all(key, type(u.annotations[key]) == string)), u.annotations.map(key, !(type(u.annotations[key]) ==
      string), "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].annotations[" + key + "]: must be
      a string: put it in quotes")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      t.?key.orValue('''') != '''' || t.?operator.orValue('''') == ''Exists'')))'
    message: 'status.admissionChecks[*].podSetUpdates[*].tolerations: operator must be Exists when key is empty'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      t.?key.orValue('''') != '''' || t.?operator.orValue('''') == ''Exists''))), check.?podSetUpdates.orValue([]).map(u,
      !(u.?tolerations.orValue([]).all(t, t.?key.orValue('''') != '''' || t.?operator.orValue('''') == ''Exists'')), u.?tolerations.orValue([]).map(t,
      !(t.?key.orValue('''') != '''' || t.?operator.orValue('''') == ''Exists''), "status.admissionChecks[" + check.name +
      "].podSetUpdates[" + u.name + "].tolerations: operator must be Exists when key is empty")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      t.?operator.orValue('''') != ''Exists'' || t.?value.orValue('''') == '''')))'
    message: 'status.admissionChecks[*].podSetUpdates[*].tolerations: value must be empty when operator is Exists'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      t.?operator.orValue('''') != ''Exists'' || t.?value.orValue('''') == ''''))), check.?podSetUpdates.orValue([]).map(u,
      !(u.?tolerations.orValue([]).all(t, t.?operator.orValue('''') != ''Exists'' || t.?value.orValue('''') == '''')), u.?tolerations.orValue([]).map(t,
      !(t.?operator.orValue('''') != ''Exists'' || t.?value.orValue('''') == ''''), "status.admissionChecks[" + check.name
      + "].podSetUpdates[" + u.name + "].tolerations: value must be empty when operator is Exists")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      !has(t.tolerationSeconds) || t.?effect.orValue('''') == ''NoExecute'')))'
    message: 'status.admissionChecks[*].podSetUpdates[*].tolerations: effect must be NoExecute when tolerationSeconds is set'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      !has(t.tolerationSeconds) || t.?effect.orValue('''') == ''NoExecute''))), check.?podSetUpdates.orValue([]).map(u, !(u.?tolerations.orValue([]).all(t,
      !has(t.tolerationSeconds) || t.?effect.orValue('''') == ''NoExecute'')), u.?tolerations.orValue([]).map(t, !(!has(t.tolerationSeconds)
      || t.?effect.orValue('''') == ''NoExecute''), "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name +
      "].tolerations: effect must be NoExecute when tolerationSeconds is set")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      !(t.?key.orValue('''') != '''') || t.key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && t.key.indexOf(''/'') <= 253)))'
    message: 'status.admissionChecks[*].podSetUpdates[*].tolerations: ''*'' is not a valid key: an optional domain/, then
      up to 63 letters, digits, - _ or .'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.?podSetUpdates.orValue([]).all(u, u.?tolerations.orValue([]).all(t,
      !(t.?key.orValue('''') != '''') || t.key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && t.key.indexOf(''/'') <= 253))), check.?podSetUpdates.orValue([]).map(u, !(u.?tolerations.orValue([]).all(t, !(t.?key.orValue('''')
      != '''') || t.key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && t.key.indexOf(''/'') <= 253)), u.?tolerations.orValue([]).map(t, !(!(t.?key.orValue('''') != '''') || t.key.matches(r''^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'')
      && t.key.indexOf(''/'') <= 253), "status.admissionChecks[" + check.name + "].podSetUpdates[" + u.name + "].tolerations:
      ''" + t.key + "'' is not a valid key: an optional domain/, then up to 63 letters, digits, - _ or .")[0])[0])[0]'
  - expression: '!(has(object.status)) || !(has(object.status.admissionChecks) && !(object.?status.?admissionChecks == oldObject.?status.?admissionChecks))
      || object.status.admissionChecks.all(check, check.state != ''Ready'' || oldObject.?status.?admissionChecks.orValue([]).all(o,
      o.name != check.name || o.state != ''Ready'' || o.?podSetUpdates.orValue([]) == check.?podSetUpdates.orValue([])))'
    message: 'status.admissionChecks[*].podSetUpdates: cannot be changed while the check is Ready'
    messageExpression: 'object.status.admissionChecks.map(check, !(check.state != ''Ready'' || oldObject.?status.?admissionChecks.orValue([]).all(o,
      o.name != check.name || o.state != ''Ready'' || o.?podSetUpdates.orValue([]) == check.?podSetUpdates.orValue([]))),
      "status.admissionChecks[" + check.name + "].podSetUpdates: cannot be changed while the check is Ready")[0]'
  - expression: '!(has(object.status)) || !(has(object.status.clusterName)) || size(object.status.?nominatedClusterNames.orValue([]))
      == 0'
    message: 'status.clusterName: cannot be set together with nominatedClusterNames'
  - expression: '!(has(object.status)) || !(has(object.status.clusterName)) || !oldObject.?status.?clusterName.hasValue()
      || object.?status.?clusterName == oldObject.?status.?clusterName'
    message: 'status.clusterName: cannot be changed once set'
  - expression: '!(has(object.status)) || !(has(object.status.clusterName)) || oldObject.?status.?clusterName.hasValue() ||
      object.status.clusterName in oldObject.?status.?nominatedClusterNames.orValue([])'
    message: 'status.clusterName: must have been one of nominatedClusterNames'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: workloads-status.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: workloads-status.sluiceway.dev
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: alpha-features.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
    - apiGroups:
      - kueue.x-k8s.io
      apiVersions:
      - '*'
      resources:
      - preemptionconfigs
      - dynamicquotaorchestrators
      - capacityproviders
      - clusterqueues
      - workloads
      - multikueueconfigs
      operations:
      - CREATE
      - UPDATE
  matchConditions:
  - name: uses-one
    expression: request.options.?fieldManager.orValue('') != 'kueue-admission' && !((!(request.resource.resource == 'preemptionconfigs')
      || false) && (!(request.resource.resource == 'dynamicquotaorchestrators') || false) && (!(request.resource.resource
      == 'capacityproviders') || false) && (!(request.resource.resource == 'clusterqueues') || !object.metadata.?annotations[?'kueue.x-k8s.io/preemption-config-name'].hasValue())
      && (!(request.resource.resource == 'workloads') || !object.metadata.?annotations[?'kueue.x-k8s.io/priority-boost'].hasValue())
      && (!(request.resource.resource == 'multikueueconfigs') || dyn(object).?spec.?quotaManagement.orValue('') != 'Automated'))
  validations:
  - expression: '!(request.resource.resource == ''preemptionconfigs'') || false'
    message: 'A PreemptionConfig has no effect: Sluiceway preempts by a ClusterQueue''s spec.preemption. To clear nodes for
      large jobs, set resumable.makeRoom in a QueuePolicy'
  - expression: '!(request.resource.resource == ''dynamicquotaorchestrators'') || false'
    message: 'A DynamicQuotaOrchestrator has no effect: quotas are those of spec.resourceGroups, or follow the nodes with
      a QueuePolicy''s nodeShares'
  - expression: '!(request.resource.resource == ''capacityproviders'') || false'
    message: 'A CapacityProvider has no effect: quotas are those of spec.resourceGroups, or follow the nodes with a QueuePolicy''s
      nodeShares'
  - expression: '!(request.resource.resource == ''clusterqueues'') || !object.metadata.?annotations[?''kueue.x-k8s.io/preemption-config-name''].hasValue()'
    message: 'kueue.x-k8s.io/preemption-config-name has no effect: Sluiceway preempts by a ClusterQueue''s spec.preemption.
      To clear nodes for large jobs, set resumable.makeRoom in a QueuePolicy'
  - expression: '!(request.resource.resource == ''workloads'') || !object.metadata.?annotations[?''kueue.x-k8s.io/priority-boost''].hasValue()'
    message: 'kueue.x-k8s.io/priority-boost has no effect: change the priority class, or set aging in a QueuePolicy'
  - expression: '!(request.resource.resource == ''multikueueconfigs'') || dyn(object).?spec.?quotaManagement.orValue('''')
      != ''Automated'''
    message: 'spec.quotaManagement has no effect: you set the manager''s quotas'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: alpha-features.sluiceway.dev
  labels:
    app.kubernetes.io/name: sluiceway
spec:
  policyName: alpha-features.sluiceway.dev
  validationActions:
  - Warn
