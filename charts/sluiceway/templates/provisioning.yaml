{{- if .Values.provisioning.enabled }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-provisioning
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [kueue.x-k8s.io], resources: [provisioningrequestconfigs], verbs: [list, watch]}
  - {apiGroups: [autoscaling.x-k8s.io], resources: [provisioningrequests], verbs: [get, list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [podtemplates], verbs: [get, list, watch, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluiceway-provisioning
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway-provisioning}
subjects:
  - {kind: ServiceAccount, name: sluiceway, namespace: {{ .Release.Namespace | quote }}}
---
# A request of a tenant's own making could pass the check, and an edited template could get nodes beyond its quota.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: provisioning.sluiceway.dev
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - {apiGroups: [autoscaling.x-k8s.io], apiVersions: ["*"], resources: [provisioningrequests], operations: [CREATE, UPDATE]}
      - {apiGroups: [""], apiVersions: [v1], resources: [podtemplates], operations: [CREATE, UPDATE]}
  matchConditions:
    # By name too, or a template could be deleted and made again without the label.
    - name: made-for-a-workload
      expression: >-
        [object, oldObject].exists(o, o != null && (
          o.metadata.?labels[?'kueue.x-k8s.io/managed'].orValue('') == 'true'
          || request.resource.resource == 'podtemplates' && o.metadata.name.startsWith('ppt-')))
    - name: more-than-finalizers-and-annotations
      expression: >-
        oldObject == null
        || dyn(object).?template != dyn(oldObject).?template
        || dyn(object).?spec != dyn(oldObject).?spec
        || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
        || object.metadata.?labels[?'kueue.x-k8s.io/managed'] != oldObject.metadata.?labels[?'kueue.x-k8s.io/managed']
  validations:
    - expression: >-
        authorizer.group('kueue.x-k8s.io').resource('workloads').subresource('status')
        .namespace(request.namespace).check('patch').allowed()
      reason: Forbidden
      message: >-
        the label kueue.x-k8s.io/managed, and PodTemplate names that start with ppt-, are for the requests that
        Sluiceway makes. Writing them takes the right to patch workloads/status
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: provisioning.sluiceway.dev
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  policyName: provisioning.sluiceway.dev
  validationActions: [Deny]
{{- end }}
