# docs/reference/chart.md describes each value.

# No image is published: build the Dockerfile, push it, and name it here.
image:
  repository: sluiceway
  tag: ""  # the chart's appVersion
  digest: ""  # wins over the tag
  pullPolicy: IfNotPresent
imagePullSecrets: []

# One leads. The others keep watching and serve the webhook.
replicas: 2

# The fields of Kueue's Configuration file, with Sluiceway's own under `sluiceway`.
# The webhook's rules, the RBAC rules and the ports follow from it.
config:
  integrations:
    frameworks: [batch/job]

# Start beside a running Kueue, without touching its CRDs or any job. See docs/start/migration.md.
standby: false

# Added to the MutatingWebhookConfiguration.
webhookAnnotations: {}

# Kueue's visibility API. While its APIServices are unavailable, no namespace can be deleted. See docs/reference/visibility.md.
visibility:
  enabled: false

crds:
  install: true

# Lets the operator create ProvisioningRequests and PodTemplates. See docs/guides/provisioning.md.
provisioning:
  enabled: false

# Lets the operator read the Secrets in its namespace, and send jobs to worker clusters. See docs/guides/multikueue.md.
multiKueue:
  enabled: false

certManager:
  enabled: false
  issuerRef: {}  # without one, the chart makes a CA of its own

metrics:
  secure: true  # false: plain HTTP, open to anyone who reaches the port
  readers: []  # RBAC subjects that scrape without the ServiceMonitor, such as {kind: Group, name: monitoring}
  serviceMonitor:
    enabled: false
    interval: 30s
    labels: {}
  prometheusRule:
    enabled: false
    labels: {}
  dashboards:
    enabled: false
    namespace: ""  # the release's
    labels:
      grafana_dashboard: "1"

# The record of every job. See docs/operate/history.md. What is kept, and for how long, is in config.sluiceway.history.
history:
  enabled: true  # it stays off where Helm sees that the cluster could give it no volume
  volume:
    size: 10Gi
    storageClassName: ""  # the cluster's default
    existingClaim: ""
  databaseSecret: ""  # a Secret with the URL of a PostgreSQL, in place of SQLite on the volume
  databaseSecretKey: url
  replicas: 1  # more only with PostgreSQL
  resources:
    requests:
      cpu: 100m
      memory: 256Mi

# The page of `sluiceway ui`, for everyone who signs in. See docs/operate/page.md.
page:
  enabled: false
  replicas: 1
  estimates: true
  tlsSecret: ""  # without one, the page or cert-manager makes the Pod's certificate
  plainHTTP: false  # only where a service mesh encrypts the network
  serviceAnnotations: {}
  ingress:
    enabled: false
    host: ""
    className: ""
    tlsSecret: ""
    annotations: {}
  proxy:
    user: ""  # whose token the proxy sends, such as system:serviceaccount:auth:page-proxy
    userHeader: X-Forwarded-User
    groupsHeader: X-Forwarded-Groups
    userPrefix: ""
    groupsPrefix: ""
  resources:
    requests:
      cpu: 100m
      memory: 256Mi

# No limits: memory grows with the number of Workloads, and a throttled webhook holds up every queued Job.
resources:
  requests:
    cpu: 250m
    memory: 256Mi

podDisruptionBudget:
  enabled: true

# The restricted Pod Security Standard.
podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]

# With a lower one, the jobs that it admits could preempt the operator on a full cluster.
priorityClassName: system-cluster-critical
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []  # without any, replicas prefer different nodes
podLabels: {}
podAnnotations: {}
env: []
