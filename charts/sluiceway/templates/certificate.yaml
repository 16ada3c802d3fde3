{{- if not .Values.certManager.enabled }}
# The operator fills it. It is here so that it goes when the release does.
apiVersion: v1
kind: Secret
metadata:
  name: {{ include "sluiceway.certificateSecret" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
{{- else }}
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  secretName: {{ include "sluiceway.certificateSecret" . }}
  commonName: sluiceway
  dnsNames: [{{ include "sluiceway.service" . }}.{{ .Release.Namespace }}.svc]
  issuerRef: {{- .Values.certManager.issuerRef | default (dict "name" "sluiceway-ca") | toYaml | nindent 4 }}
{{- if not .Values.certManager.issuerRef }}
---
# A lasting CA, so that renewing the serving certificate does not change what the API server has to trust.
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: sluiceway-ca
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  isCA: true
  commonName: sluiceway-ca
  secretName: sluiceway-ca
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: sluiceway-self-signed}
{{- range $name, $spec := dict "sluiceway-self-signed" "selfSigned: {}" "sluiceway-ca" "ca: {secretName: sluiceway-ca}" }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: {{ $name }}
  namespace: {{ $.Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" $ | nindent 4 }}
spec:
  {{ $spec }}
{{- end }}
{{- end }}
{{- end }}
