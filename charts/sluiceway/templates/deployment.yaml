{{- $config := include "sluiceway.config" . | fromYaml }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "sluiceway.selector" . | nindent 6 }}
  strategy:
    {{- if $config.leaderElection.leaderElect }}
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
    {{- else }}
    type: Recreate
    {{- end }}
  template:
    metadata:
      labels: {{- merge (include "sluiceway.labels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        sluiceway.dev/config-checksum: {{ toJson $config | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: sluiceway
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" }}
      {{- with get $.Values $key }}{{ dict $key . | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels: {{- include "sluiceway.selector" . | nindent 14 }}
      {{- end }}
      containers:
        - name: operator
          image: {{ include "sluiceway.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [sluiceway, run]
          args:
            - --config=/etc/sluiceway/config.yaml
            - --cert-dir=/run/sluiceway/certificate
            - {{ ternary "--metrics-secure" "--no-metrics-secure" .Values.metrics.secure }}
          {{- with .Values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: webhook, containerPort: {{ $config.webhook.port }}}
            - {name: metrics, containerPort: {{ splitList ":" $config.metrics.bindAddress | last }}}
            - {name: health, containerPort: {{ splitList ":" $config.health.healthProbeBindAddress | last }}}
            {{- with $config.visibilityServer }}
            - {name: visibility, containerPort: {{ .bindPort }}}
            {{- end }}
          {{- $alive := printf "/%s" ($config.health.livenessEndpointName | default "healthz" | trimPrefix "/") }}
          {{- $ready := printf "/%s" ($config.health.readinessEndpointName | default "readyz" | trimPrefix "/") }}
          startupProbe:
            httpGet: {path: {{ $alive | quote }}, port: health}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: {{ $alive | quote }}, port: health}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: {{ $ready | quote }}, port: health}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # The webhook fails closed, so keep answering until the Service has dropped this Pod.
            preStop:
              sleep: {seconds: 5}
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/sluiceway, readOnly: true}
            - {name: certificate, mountPath: /run/sluiceway/certificate, readOnly: {{ .Values.certManager.enabled }}}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: sluiceway}
        - name: certificate
          {{- if .Values.certManager.enabled }}
          secret: {secretName: {{ include "sluiceway.certificateSecret" . }}}
          {{- else }}
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
          {{- end }}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: sluiceway
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "sluiceway.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "sluiceway.selector" . | nindent 6 }}
{{- end }}
