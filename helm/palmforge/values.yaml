images:
  # Pods run <repository>-gateway, -synthesis and -training, built from docker/Dockerfile.
  repository: localhost/palmforge
  tag: ""  # By default, the chart's appVersion.
  pullPolicy: IfNotPresent
  pullSecrets: []  # Names.

# More settings for every Palmforge process, such as PALMFORGE_MAX_IMAGES: 20000000.
settings: {}

# Each of auth, postgresql, redis and s3 reads the Secret that `existingSecret` names, by the keys in
# `secretKeys`. With none named, the chart draws random values once and keeps them.
auth:
  existingSecret: ""
  secretKeys:
    apiKeys: api-keys  # project:key,project:key

gateway:
  replicas: 2
  host: 0.0.0.0  # "::" on an IPv6 cluster.
  port: 8000
  # The address in signed URLs. By default the ingress's, or else the one that each request came to.
  publicUrl: ""
  serviceType: ClusterIP
  scratch: 20Gi  # An upload is held here until it is stored.
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 2Gi}
  nodeSelector: {}
  tolerations: []
  affinity: {}
  podAnnotations: {}

# A pool serves the queue of its name. With GPUs it refuses to start without CUDA; with `gpus: 0` it uses the
# CPU. A task runs as many threads as its pod requests cores. KEDA scales from `replicas` to `maxReplicas`.
# Here and in `gateway`, `scratch` is both the limit of a pod's /data and its request of ephemeral storage.
workers:
  synthesis:
    replicas: 1
    maxReplicas: 8
    gpus: 1
    scratch: 20Gi
    graceSeconds: 60
    resources:
      requests: {cpu: 6, memory: 4Gi}
      limits: {memory: 8Gi}
    nodeSelector: {}
    tolerations: []
    affinity: {}
    podAnnotations: {}
  training:
    replicas: 1
    maxReplicas: 2
    gpus: 1
    scratch: 60Gi
    graceSeconds: 300  # Time to store a checkpoint.
    resources:
      requests: {cpu: 6, memory: 16Gi}
      limits: {memory: 32Gi}
    nodeSelector: {}
    tolerations: []
    affinity: {}
    podAnnotations: {}
  utility:
    replicas: 1
    maxReplicas: 4
    gpus: 0
    scratch: 40Gi
    graceSeconds: 60
    resources:
      requests: {cpu: 2, memory: 2Gi}
      limits: {memory: 8Gi}
    nodeSelector: {}
    tolerations: []
    affinity: {}
    podAnnotations: {}

gpu:
  # A pool with GPUs requests this resource, and tolerates the taint of the same name.
  resource: nvidia.com/gpu
  runtimeClassName: ""

keda:
  enabled: false
  namespace: keda  # Where its operator runs, which must reach PostgreSQL.
  pollingSeconds: 10
  cooldownSeconds: 300

ingress:
  enabled: false
  host: ""
  className: ""
  annotations: {}
  tls: true
  tlsSecret: ""  # By default, the controller's own certificate.

networkPolicy:
  enabled: true
  gatewayFrom: []  # Peers that may reach the gateway. Empty admits all.
  # Lets pods reach only DNS, one another and what the rules in `egress` allow.
  restrictEgress: false
  egress: []

serviceAccount:
  annotations: {}  # For workload identity.

postgresql:
  bundled: true
  existingSecret: ""
  secretKeys:
    url: url  # postgresql://user:password@host:5432/database
    password: password  # Bundled only.
  image: docker.io/library/postgres:18
  maxConnections: 500
  storage: 10Gi
  storageClass: ""
  resources:
    requests: {cpu: 500m, memory: 1Gi}

redis:
  bundled: true
  existingSecret: ""
  secretKeys:
    url: url  # redis://:password@host:6379/0, or rediss://
    password: password  # Bundled only.
  image: docker.io/library/redis:8
  resources:
    requests: {cpu: 100m, memory: 128Mi}

s3:
  bundled: true
  # An external store with no Secret is reached by workload identity.
  existingSecret: ""
  secretKeys:
    accessKey: access-key
    secretKey: secret-key
  endpoint: ""  # External only: https://s3.eu-west-1.amazonaws.com
  publicEndpoint: ""  # Clients then download from the store, not through the gateway.
  bucket: palmforge
  region: us-east-1
  caConfigMap: ""  # Holds a private authority as ca.crt.
  image: docker.io/pgsty/silo:RELEASE.2026-11-12T00-00-00Z
  storage: 500Gi
  storageClass: ""
  resources:
    requests: {cpu: 500m, memory: 1Gi}
