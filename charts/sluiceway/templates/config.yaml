{{- include "sluiceway.checkConfig" . -}}
apiVersion: v1
kind: ConfigMap
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
data:
  config.yaml: |
    {{- include "sluiceway.config" . | nindent 4 }}
