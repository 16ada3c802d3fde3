{{- if include "sluiceway.keepsHistory" . }}
{{- $history := .Values.history }}
{{- $volume := $history.volume }}
{{- $selector := dict "app.kubernetes.io/name" "sluiceway" "app.kubernetes.io/component" "history" }}
{{- $labels := merge (dict "app.kubernetes.io/version" .Chart.AppVersion) $selector }}
{{- $clusterWide := dict "name" "sluiceway-history" "labels" $labels }}
{{- $metadata := merge (dict "namespace" .Release.Namespace) $clusterWide }}
{{- $several := gt (int $history.replicas) 1 }}
{{- if and $several (not $history.databaseSecret) }}
  {{- fail "history.replicas is above 1, and SQLite has one writer: name a PostgreSQL in history.databaseSecret" }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- toYaml $clusterWide | nindent 2 }}
rules:
  # What it records. It can change no Workload, and so hold up none.
  - {apiGroups: [kueue.x-k8s.io], resources: [localqueues, workloads], verbs: [list, watch]}
  - {apiGroups: [sluiceway.dev], resources: [historybatches], verbs: [get, list, watch, delete]}
  - {apiGroups: [sluiceway.dev], resources: [runtimesummaries], resourceNames: [history], verbs: [create, patch]}
  # What people ask, and what they may see.
  - {apiGroups: [sluiceway.dev], resources: [questions], verbs: [get, list, watch, delete]}
  - {apiGroups: [sluiceway.dev], resources: [questions/status], verbs: [patch]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
  # Whose clock is right, if its node's and the API server's differ.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- toYaml $clusterWide | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: sluiceway-history}
subjects:
  - {kind: ServiceAccount, name: sluiceway-history, namespace: {{ .Release.Namespace | quote }}}
{{- if $several }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], resourceNames: [sluiceway-history], verbs: [get, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluiceway-history}
subjects:
  - {kind: ServiceAccount, name: sluiceway-history, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
{{- if not (or $history.databaseSecret $volume.existingClaim) }}
{{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false,Prune=false" }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {{- merge (dict "annotations" $keep) $metadata | toYaml | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $volume.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests: {storage: {{ quote $volume.size }}}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  replicas: {{ $history.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  # No old release may write while a new one migrates. Ended jobs wait in the API server meanwhile.
  strategy: {type: Recreate}
  template:
    metadata:
      labels: {{- merge (deepCopy $labels) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        sluiceway.dev/config-checksum: {{ include "sluiceway.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: sluiceway-history
      enableServiceLinks: false
      {{- /* The group that may write the volume. OpenShift chooses its own, and refuses any other. */}}
      {{- $group := .Capabilities.APIVersions.Has "security.openshift.io/v1" | ternary (dict) (dict "fsGroup" 65532) }}
      securityContext: {{- merge (deepCopy .Values.podSecurityContext) $group | toYaml | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" }}
      {{- with get $.Values $key }}{{ dict $key . | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      containers:
        - name: history
          image: {{ include "sluiceway.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [sluiceway, serve-history]
          args:
            - --config=/etc/sluiceway/config.yaml
            {{- if $several }}
            - --lease=sluiceway-history
            {{- end }}
          env:
            - name: SLUICEWAY_HISTORY_DATABASE
              {{- with $history.databaseSecret }}
              valueFrom:
                secretKeyRef: {name: {{ quote . }}, key: {{ quote $history.databaseSecretKey }}}
              {{- else }}
              value: /var/lib/sluiceway/history.db
              {{- end }}
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - {name: health, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml $history.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/sluiceway, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if $history.databaseSecret }}
            - {name: database, mountPath: /run/sluiceway/database, readOnly: true}
            {{- else }}
            - {name: database, mountPath: /var/lib/sluiceway}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: sluiceway}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
        - name: database
          {{- with $history.databaseSecret }}
          # So that the URL can name a CA's certificate from the same Secret.
          secret: {secretName: {{ quote . }}, defaultMode: 288}
          {{- else }}
          persistentVolumeClaim: {claimName: {{ $volume.existingClaim | default "sluiceway-history" | quote }}}
          {{- end }}
{{- end }}
