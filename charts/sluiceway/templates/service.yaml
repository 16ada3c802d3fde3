apiVersion: v1
kind: Service
metadata:
  name: {{ include "sluiceway.service" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  selector: {{- include "sluiceway.selector" . | nindent 4 }}
  ports:
    - {name: webhook, port: 9443, targetPort: webhook}
    - {name: metrics, port: 8443, targetPort: metrics}
    {{- if (include "sluiceway.config" . | fromYaml).visibilityServer }}
    - {name: visibility, port: 8082, targetPort: visibility}
    {{- end }}
