{{- if .Values.page.enabled }}
{{- $page := .Values.page }}
{{- $selector := dict "app.kubernetes.io/name" "sluiceway" "app.kubernetes.io/component" "page" }}
{{- $labels := merge (dict "app.kubernetes.io/version" .Chart.AppVersion) $selector }}
{{- $clusterWide := dict "name" "sluiceway-page" "labels" $labels }}
{{- $metadata := merge (dict "namespace" .Release.Namespace) $clusterWide }}
{{- if and $page.plainHTTP $page.tlsSecret }}{{ fail "page.plainHTTP contradicts page.tlsSecret: remove one" }}{{ end }}
{{- $scheme := $page.plainHTTP | empty | ternary "HTTPS" "HTTP" }}
{{- $host := printf "sluiceway-page.%s.svc" .Release.Namespace }}
{{- /* The certificate is the administrator's, cert-manager's, or the page's own. */}}
{{- $issued := not (or $page.plainHTTP $page.tlsSecret) }}
{{- $ownCertificate := and $issued (not .Values.certManager.enabled) }}
{{- $secret := $page.tlsSecret | default (ternary "sluiceway-page-cert-manager" "sluiceway-page-certificate" .Values.certManager.enabled) }}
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
{{- if $ownCertificate }}
---
# The page fills it.
apiVersion: v1
kind: Secret
metadata: {{- merge (dict "name" $secret) $metadata | toYaml | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- toYaml $metadata | nindent 2 }}
rules:
  # Not create: whoever makes a Secret here can have it filled with the operator's token.
  - {apiGroups: [""], resources: [secrets], resourceNames: [{{ $secret }}], verbs: [get, list, watch, patch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- toYaml $metadata | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: sluiceway-page}
subjects:
  - {kind: ServiceAccount, name: sluiceway-page, namespace: {{ .Release.Namespace | quote }}}
{{- else if $issued }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {{- toYaml $metadata | nindent 2 }}
spec:
  secretName: {{ $secret }}
  commonName: sluiceway-page
  dnsNames: [{{ $host }}]
  issuerRef: {{- .Values.certManager.issuerRef | default (dict "name" "sluiceway-ca") | toYaml | nindent 4 }}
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
            - {{ $page.plainHTTP | empty | ternary "--cert-dir=/run/sluiceway/certificate" "--plain-http" }}
            {{- if $ownCertificate }}
            - --certificate-secret={{ $secret }}
            - --service=sluiceway-page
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
            {{- if not $page.plainHTTP }}
            - {name: certificate, mountPath: /run/sluiceway/certificate, readOnly: {{ not $ownCertificate }}}
            {{- end }}
      volumes:
        - name: config
          configMap: {name: sluiceway}
        - name: tmp
          emptyDir: {sizeLimit: 16Mi}
        {{- if $ownCertificate }}
        - name: certificate
          emptyDir: {medium: Memory, sizeLimit: 1Mi}
        {{- else if not $page.plainHTTP }}
        - name: certificate
          secret: {secretName: {{ quote $secret }}}
        {{- end }}
---
apiVersion: v1
kind: Service
metadata: {{- merge (dict "annotations" $page.serviceAnnotations) $metadata | toYaml | nindent 2 }}
spec:
  selector: {{- toYaml $selector | nindent 4 }}
  ports:
    - {name: page, port: 8080, targetPort: page, appProtocol: {{ lower $scheme }}}
{{- with $page.ingress }}{{ if .enabled }}
{{- /* An Ingress has no field for TLS to its backend. These are the words of ingress-nginx and of AWS's controller. */}}
{{- $annotations := dict "nginx.ingress.kubernetes.io/backend-protocol" $scheme "alb.ingress.kubernetes.io/backend-protocol" $scheme }}
{{- if $issued }}
  {{- $_ := set $annotations "nginx.ingress.kubernetes.io/proxy-ssl-verify" "on" }}
  {{- $_ := set $annotations "nginx.ingress.kubernetes.io/proxy-ssl-secret" (printf "%s/%s" $.Release.Namespace $secret) }}
  {{- $_ := set $annotations "nginx.ingress.kubernetes.io/proxy-ssl-name" $host }}
{{- end }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {{- merge (dict "annotations" (merge dict .annotations $annotations)) $metadata | toYaml | nindent 2 }}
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
