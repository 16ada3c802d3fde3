{{- /* Templates, because Helm never upgrades a chart's crds/. Kept, because deleting a CRD deletes its objects. */}}
{{- if .Values.crds.install }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{- $crd := $.Files.Get $path | fromYaml }}
{{- /* A move from Kueue with release 0.1 left these as Kueue's. They work as they are, and Helm would refuse to replace them. */}}
{{- $kueues := false }}
{{- if has $crd.spec.names.kind (list "Topology" "ProvisioningRequestConfig" "MultiKueueConfig" "MultiKueueCluster") }}
{{- with lookup $crd.apiVersion $crd.kind "" $crd.metadata.name }}
{{- $kueues = ne (dig "metadata" "annotations" "meta.helm.sh/release-name" "" .) $.Release.Name }}
{{- end }}
{{- end }}
{{- if not (or $kueues (and $.Values.standby (contains "kueue.x-k8s.io" $path))) }}
---
{{ merge $crd (dict "metadata" (dict "annotations" $keep)) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
