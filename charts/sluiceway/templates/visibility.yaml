{{- $config := include "sluiceway.config" . | fromYaml }}
{{- if $config.visibilityServer }}
{{- $names := list "v1beta2.visibility.kueue.x-k8s.io" "v1beta1.visibility.kueue.x-k8s.io" "v1alpha1.answers.sluiceway.dev" }}
{{- /* On standby, Kueue's own APIServices still have two of these names. */}}
{{- range ternary list $names .Values.standby }}
---
# No caBundle: the operator or cert-manager fills it in, and an upgrade leaves it alone.
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata:
  name: {{ . }}
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
  {{- if $.Values.certManager.enabled }}
  annotations:
    cert-manager.io/inject-ca-from: {{ $.Release.Namespace }}/sluiceway
  {{- end }}
spec:
  group: {{ splitList "." . | rest | join "." }}
  version: {{ splitList "." . | first }}
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: {{ $.Release.Namespace | quote }}, name: {{ include "sluiceway.service" $ }}, port: 8082}
{{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: sluiceway-visibility-server
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
rules:
  # Who asks, and what they may see.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  {{- if not .Values.certManager.enabled }}
  # The CA bundle.
  - apiGroups: [apiregistration.k8s.io]
    resources: [apiservices]
    resourceNames: {{ toJson $names }}
    verbs: [get, list, watch, patch]
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: sluiceway-visibility-server
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway-visibility-server}
subjects:
  - {kind: ServiceAccount, name: sluiceway, namespace: {{ .Release.Namespace | quote }}}
---
# The CA of the API server's front proxy.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: sluiceway-visibility-server
  namespace: kube-system
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: extension-apiserver-authentication-reader}
subjects:
  - {kind: ServiceAccount, name: sluiceway, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
