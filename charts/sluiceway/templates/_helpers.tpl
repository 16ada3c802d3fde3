{{/* A cluster has one Sluiceway, so names are fixed and do not carry the release's. */}}

{{- define "sluiceway.selector" -}}
app.kubernetes.io/name: sluiceway
app.kubernetes.io/component: operator
{{- end }}

{{- define "sluiceway.labels" -}}
{{ include "sluiceway.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "sluiceway.image" -}}
{{- $image := .Values.image -}}
{{ $image.repository }}{{ with $image.digest }}@{{ . }}{{ else }}:{{ $image.tag | default $.Chart.AppVersion }}{{ end }}
{{- end }}

{{/* The operator's Configuration: the user's over the chart's. Every other template reads its settings from here. */}}
{{- define "sluiceway.config" -}}
{{- $config := include "sluiceway.configDefaults" . | fromYaml }}
{{- range $key, $value := deepCopy .Values.config }}
  {{- if and (kindIs "map" $value) (hasKey $config $key) }}
    {{- range $field, $setting := $value }}
      {{- if not (has (toJson $setting) (list "null" `""`)) }}{{ $_ := set (get $config $key) $field $setting }}{{ end }}
    {{- end }}
  {{- else if not (has (toJson $value) (list "null" `""`)) }}
    {{- $_ := set $config $key $value }}
  {{- end }}
{{- end }}
{{- range $key, $namespace := dict "namespace" $config.namespace "leaderElection.resourceNamespace" $config.leaderElection.resourceNamespace }}
  {{- if and $namespace (ne $namespace $.Release.Namespace) }}
    {{- fail (printf "config.%s is %s, but the release is in %s: remove the setting" $key $namespace $.Release.Namespace) }}
  {{- end }}
{{- end }}
{{- if eq $config.internalCertManagement.enable .Values.certManager.enabled }}
  {{- fail "config.internalCertManagement.enable contradicts certManager.enabled: remove the first, and choose with the second" }}
{{- end }}
{{- if and (not $config.leaderElection.leaderElect) (gt (int .Values.replicas) 1) }}
  {{- fail "config.leaderElection.leaderElect is false, so each replica would hand out the same quota: set replicas to 1" }}
{{- end }}
{{- if hasKey (dig "sluiceway" "metrics" dict $config) "secure" }}
  {{- fail "config.sluiceway.metrics.secure would not reach the ServiceMonitor: set metrics.secure instead" }}
{{- end }}
{{- if hasKey ((($config.sluiceway).history) | default dict) "enable" }}
  {{- fail "config.sluiceway.history.enable would not start or stop the recorder: set history.enabled instead" }}
{{- end }}
{{- if include "sluiceway.keepsHistory" . }}
  {{- $own := $config.sluiceway | default dict }}
  {{- $_ := set $own "history" (set ($own.history | default dict) "enable" true) }}
  {{- $_ := set $config "sluiceway" $own }}
{{- end }}
{{- $visibilityPort := (($config.visibilityServer).bindPort) }}
{{- $_ := unset $config "visibilityServer" }}
{{- if and .Values.visibility.enabled (ne (toJson ($config.featureGates).VisibilityOnDemand) "false") }}
  {{- $taken := list (toString $config.webhook.port) (splitList ":" $config.metrics.bindAddress | last) (splitList ":" $config.health.healthProbeBindAddress | last) }}
  {{- range list "8082" "8083" "8084" "8085" }}
    {{- if not (or $visibilityPort (has . $taken)) }}{{ $visibilityPort = . }}{{ end }}
  {{- end }}
  {{- $_ := set $config "visibilityServer" (dict "bindPort" (int $visibilityPort)) }}
{{- end }}
{{- toYaml $config }}
{{- end }}

{{/*
Empty without a history. A claim that nothing binds would fail `helm upgrade --wait` for the operator too, so none is made
on a cluster that is seen to have no default StorageClass. The verdict is kept, since each lookup is a request.
*/}}
{{- define "sluiceway.keepsHistory" -}}
{{- $history := .Values.history | default dict }}
{{- if and $history.enabled (not (hasKey $history "hasStorage")) }}
  {{- $storage := or $history.databaseSecret $history.volume.existingClaim $history.volume.storageClassName }}
  {{- $storage = or $storage (not (lookup "v1" "Namespace" "" "kube-system")) }}
  {{- $storage = or $storage (lookup "v1" "PersistentVolumeClaim" .Release.Namespace "sluiceway-history") }}
  {{- if not $storage }}
    {{- range (lookup "storage.k8s.io/v1" "StorageClass" "" "").items }}
      {{- $marks := .metadata.annotations | default dict }}
      {{- range list "storageclass.kubernetes.io" "storageclass.beta.kubernetes.io" }}
        {{- if eq (get $marks (print . "/is-default-class")) "true" }}{{ $storage = true }}{{ end }}
      {{- end }}
    {{- end }}
  {{- end }}
  {{- $_ := set $history "hasStorage" (not (not $storage)) }}
{{- end }}
{{- if and $history.enabled $history.hasStorage }}true{{ end }}
{{- end }}

{{/* The rules between fields that the operator checks and values.schema.json cannot express. */}}
{{- define "sluiceway.checkConfig" -}}
{{- $config := include "sluiceway.config" . | fromYaml }}
{{- $zero := toDate "2006" "2000" }}
{{- $shorter := $zero }}
{{- range list (list "retryPeriod" "2s") (list "renewDeadline" "10s") (list "leaseDuration" "15s") }}
  {{- $end := mustDateModify (get $config.leaderElection (first .) | default "0" | trim) $zero }}
  {{- if $end.Equal $zero }}{{ $end = mustDateModify (last .) $zero }}{{ end }}
  {{- if not ($end.After $shorter) }}{{ fail "config.leaderElection needs retryPeriod < renewDeadline < leaseDuration" }}{{ end }}
  {{- $shorter = $end }}
{{- end }}
{{- $inputs := list }}
{{- range dig "resources" "transformations" nil $config }}
  {{- if has .input $inputs }}{{ fail (printf "config.resources.transformations: %s is listed twice" .input) }}{{ end }}
  {{- $inputs = append $inputs .input }}
{{- end }}
{{- $labels := list }}
{{- $perKind := dict }}
{{- range $config.metrics.customLabels }}
  {{- if has .name $labels }}{{ fail (printf "config.metrics.customLabels: %s is listed twice" .name) }}{{ end }}
  {{- $labels = append $labels .name }}
  {{- $kind := .sourceKind | default "ClusterQueue" }}
  {{- $most := eq $kind "Workload" | ternary 2 6 }}
  {{- $_ := set $perKind $kind (add1 (get $perKind $kind | default 0)) }}
  {{- if gt (get $perKind $kind) $most }}
    {{- fail (printf "config.metrics.customLabels: at most %d labels can come from a %s" $most $kind) }}
  {{- end }}
{{- end }}
{{- $quotas := list }}
{{- $counters := dict }}
{{- range dig "resources" "deviceClassMappings" nil $config }}
  {{- if has .name $quotas }}{{ fail (printf "config.resources.deviceClassMappings: %s is listed twice" .name) }}{{ end }}
  {{- $quotas = append $quotas .name }}
  {{- $counter := "" }}
  {{- range .sources }}
    {{- $counter = $counter | default (.counter | default .capacity).name }}
    {{- if and .counter (not (dig "featureGates" "KueueDRAIntegrationPartitionableDevices" true $config)) }}
      {{- fail "config.resources.deviceClassMappings: a counter needs the gate KueueDRAIntegrationPartitionableDevices" }}
    {{- end }}
  {{- end }}
  {{- range .deviceClassNames }}
    {{- $earlier := get $counters . | default list }}
    {{- if and $earlier (or (not $counter) (has "" $earlier) (has $counter $earlier)) }}
      {{- fail (printf "config.resources.deviceClassMappings: %s is mapped twice, which it can be only to different counters or capacities" .) }}
    {{- end }}
    {{- $_ := set $counters . (append $earlier $counter) }}
  {{- end }}
{{- end }}
{{- $known := .Files.Get "files/job-kinds.yaml" | fromYaml }}
{{- $names := keys $known.builtIn }}
{{- $frameworks := dig "integrations" "frameworks" nil $config | default (list "batch/job") }}
{{- $enabled := list }}
{{- range $frameworks }}{{ if hasKey $known.builtIn . }}{{ $enabled = append $enabled . }}{{ end }}{{ end }}
{{- range dig "sluiceway" "jobKinds" nil $config }}
  {{- $name := printf "%s/%s" .group .kind | lower }}
  {{- if has $name $enabled }}{{ fail (printf "config.sluiceway.jobKinds: %s.%s is enabled already" .kind .group) }}{{ end }}
  {{- $enabled = append $enabled $name }}
  {{- $names = append $names (.name | default $name) }}
{{- end }}
{{- range $frameworks }}
  {{- if not (has . $names) }}
    {{- fail (printf "config.integrations.frameworks: %s is unknown; use any of %s" . (sortAlpha $names | join ", ")) }}
  {{- end }}
{{- end }}
{{- end }}

{{/* Where jobs are managed. As in the operator, that is never kube-system or its own namespace. */}}
{{- define "sluiceway.namespaceSelector" -}}
{{- $selector := (include "sluiceway.config" . | fromYaml).managedJobsNamespaceSelector | default dict }}
{{- $terms := $selector.matchExpressions | default list }}
{{- $spared := dict "key" "kubernetes.io/metadata.name" "operator" "NotIn" "values" (list "kube-system" .Release.Namespace | uniq) }}
{{- if not (has $spared $terms) }}{{ $_ := set $selector "matchExpressions" (append $terms $spared) }}{{ end }}
{{- toYaml $selector }}
{{- end }}

{{- define "sluiceway.configDefaults" -}}
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
namespace: {{ .Release.Namespace | quote }}
health:
  healthProbeBindAddress: ":8081"
metrics:
  bindAddress: ":8443"
webhook:
  port: 9443
leaderElection:
  leaderElect: true
  resourceName: sluiceway
internalCertManagement:
  enable: {{ not .Values.certManager.enabled }}
  webhookServiceName: sluiceway
  webhookSecretName: sluiceway-certificate
{{- end }}

{{- define "sluiceway.certificateSecret" -}}
{{- $name := (include "sluiceway.config" . | fromYaml).internalCertManagement.webhookSecretName }}
{{- ternary "sluiceway-cert-manager" $name .Values.certManager.enabled }}
{{- end }}

{{- define "sluiceway.service" -}}
{{ (include "sluiceway.config" . | fromYaml).internalCertManagement.webhookServiceName }}
{{- end }}

{{/* What the enabled job kinds need, each in the form of files/job-kinds.yaml. */}}
{{- define "sluiceway.jobKinds" -}}
{{- $config := include "sluiceway.config" . | fromYaml }}
{{- $known := .Files.Get "files/job-kinds.yaml" | fromYaml }}
{{- $kinds := list }}
{{- $frameworks := dig "integrations" "frameworks" nil $config | default (list "batch/job") }}
{{- range $frameworks }}
  {{- with get $known.builtIn . }}{{ $kinds = append $kinds . }}{{ end }}
{{- end }}
{{- if and (has "pod" $frameworks) (dig "sluiceway" "queueUnlabelledPods" false $config) }}
  {{- $kinds = append $kinds $known.unlabelledPods }}
{{- end }}
{{- range dig "sluiceway" "jobKinds" nil $config }}
  {{- $text := toJson $known.own | replace "own-group" .group | replace "own-version" .version | replace "own-plural" .plural }}
  {{- $kinds = append $kinds (fromJson $text) }}
  {{- range .children }}{{ with get $known.children . }}{{ $kinds = append $kinds . }}{{ end }}{{ end }}
{{- end }}
{{- if include "sluiceway.deviceRules" . }}{{ $kinds = append $kinds $known.devices }}{{ end }}
{{- if include "sluiceway.usageRules" . }}{{ $kinds = append $kinds $known.usage }}{{ end }}
{{- if include "sluiceway.keepsHistory" . }}{{ $kinds = append $kinds $known.history }}{{ end }}
{{- if or (include "sluiceway.usageRules" .) (include "sluiceway.keepsHistory" .) }}
  {{- range ($config.sluiceway.usage).ownerKinds }}
    {{- $text := toJson $known.owner | replace "own-group" .group | replace "own-version" .version | replace "own-plural" .plural }}
    {{- $kinds = append $kinds (fromJson $text) }}
  {{- end }}
{{- end }}
{{- toYaml $kinds }}
{{- end }}

{{/* The rule for reading what claims are charged by. Empty unless devices have quota. */}}
{{- define "sluiceway.deviceRules" -}}
{{- $config := include "sluiceway.config" . | fromYaml }}
{{- if and (dig "resources" "deviceClassMappings" nil $config) (dig "featureGates" "KueueDRAIntegration" true $config) -}}
- {apiGroups: [resource.k8s.io], resources: [deviceclasses, resourceclaimtemplates, resourceslices], verbs: [get, list, watch]}
{{- end }}
{{- end }}

{{/* The rule for reading the usage ledger. Empty unless there is one. */}}
{{- define "sluiceway.usageRules" -}}
{{- if (((include "sluiceway.config" . | fromYaml).sluiceway).usage).enable -}}
- {apiGroups: [sluiceway.dev], resources: [usagerecords], verbs: [get, list, watch]}
{{- end }}
{{- end }}

{{/* One list of rules from all enabled kinds. Takes the root context and the list's key. */}}
{{- define "sluiceway.jobRules" -}}
{{- $key := last . }}
{{- $rules := list }}
{{- range include "sluiceway.jobKinds" (first .) | fromYamlArray }}
  {{- $rules = concat $rules (get . $key | default list) }}
{{- end }}
{{- with $rules }}{{ uniq . | toYaml }}{{ end }}
{{- end }}
