{{- if not .Values.standby }}
{{ .Files.Get "files/policies.yaml" }}
{{- end }}
