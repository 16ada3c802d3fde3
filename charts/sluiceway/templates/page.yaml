{{- if .Values.page.enabled }}
{{- $page := .Values.page }}
{{- $selector := dict "app.kubernetes.io/name" "sluiceway" "app.kubernetes.io/component" "page" }}
{{- $labels := merge (dict "app.kubernetes.io/version" .Chart.AppVersion) $selector }}
{{- $clusterWide := dict "name" "sluiceway-page" "labels" $labels }}
{{- $metadata := merge (dict "namespace" .Release.Namespace) $clusterWide }}
{{- $scheme := ternary "HTTPS" "HTTP" (not (empty $page.tlsSecret)) }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- toYaml $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{- toYaml $clusterWide | nindent 2 }}
rules:
  # Who is looking, and what they may see. Neither stores anything.
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
{{- range $name, $role := dict "sluiceway-page" "sluiceway-page" "sluiceway-page-reads" "sluiceway-viewer" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {{- dict "name" $name "labels" $labels | toYaml | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $role }}}
subjects:
  - {kind: ServiceAccount, name: sluiceway-page, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  replicas: {{ $page.replicas }}
  selector:
    matchLabels: {{- toYaml $selector | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (deepCopy $labels) .Values.podLabels | toYaml | nindent 8 }}
      annotations:
        sluiceway.dev/config-checksum: {{ include "sluiceway.config" . | sha256sum | quote }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: sluiceway-page
      enableServiceLinks: false
      securityContext: {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- range $key := list "imagePullSecrets" "nodeSelector" "tolerations" }}
      {{- with get $.Values $key }}{{ dict $key . | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      containers:
        - name: page
          image: {{ include "sluiceway.image" . | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          command: [sluiceway, serve-page]
          args:
            - --config=/etc/sluiceway/config.yaml
            - {{ ternary "--estimate" "--no-estimate" $page.estimates }}
            {{- if $page.tlsSecret }}
            - --cert-dir=/run/sluiceway/certificate
            {{- end }}
            {{- with $page.proxy }}{{ if .user }}
            - {{ print "--proxy-user=" .user | quote }}
            - {{ print "--user-header=" .userHeader | quote }}
            - {{ print "--groups-header=" .groupsHeader | quote }}
            - {{ print "--user-prefix=" .userPrefix | quote }}
            - {{ print "--groups-prefix=" .groupsPrefix | quote }}
            {{- end }}{{ end }}
          {{- with .Values.env }}
          env: {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - {name: page, containerPort: 8080}
          # It listens once it has read the cluster.
          startupProbe:
            httpGet: {path: /healthz, port: page, scheme: {{ $scheme }}}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: {path: /healthz, port: page, scheme: {{ $scheme }}}
            periodSeconds: 20
            timeoutSeconds: 10
          terminationMessagePolicy: FallbackToLogsOnError
          resources: {{- toYaml $page.resources | nindent 12 }}
          securityContext: {{- toYaml .Values.securityContext | nindent 12 }}
          volumeMounts:
            - {name: config, mountPath: /etc/sluiceway, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            {{- if $page.tlsSecret }}
            - {name: certificate, mountPath: /run/sluiceway/certificate, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: sluiceway}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
        {{- with $page.tlsSecret }}
        - name: certificate
          secret: {secretName: {{ quote . }}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  selector: {{- toYaml $selector | nindent 4 }}
  ports:
    - {name: page, port: 8080, targetPort: page, appProtocol: {{ lower $scheme }}}
{{- with $page.ingress }}{{ if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- merge (dict "annotations" .annotations) $metadata | toYaml | nindent 2 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  # Always, since people send their tokens. Without a Secret, the controller's own certificate is used.
  tls:
    - hosts: [{{ required "page.ingress.host must name the page's host" .host | quote }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: sluiceway-page, port: {name: page}}
{{- end }}{{ end }}
{{- end }}
