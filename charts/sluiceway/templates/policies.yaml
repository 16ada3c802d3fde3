{{- /* On standby, Kueue checks its own kinds. Questions are answered even then, so their policy is always there. */}}
{{- range .Files.Get "files/policies.yaml" | splitList "\n---\n" }}
{{- if or (not $.Values.standby) (eq (fromYaml .).metadata.name "questions.sluiceway.dev") }}
---
{{ . }}
{{- end }}
{{- end }}
