{{- if hasPrefix "system-" .Values.priorityClassName }}
# GKE allows a system priority outside kube-system only under a quota for it.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: sluiceway-critical-pods
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  hard: {pods: "1000"}
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [{{ .Values.priorityClassName | quote }}]}
{{- end }}
