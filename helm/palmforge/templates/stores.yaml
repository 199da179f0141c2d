{{- /* The bundled PostgreSQL, Redis and S3: one pod each. First, what differs between them. */}}

{{- define "palmforge.store.postgresql" -}}
user: 999
port: 5432
mounts: {data: /var/lib/postgresql, run: /var/run/postgresql, tmp: /tmp}
container:
  args: [postgres, -c, max_connections={{ .Values.postgresql.maxConnections }}]
  env:
    - {name: POSTGRES_USER, value: palmforge}
    - {name: PGDATA, value: /var/lib/postgresql/ledger}
    - name: POSTGRES_PASSWORD
      {{ include "palmforge.fromSecret" (list $ "postgresql" "password") }}
  readinessProbe:
    exec: {command: [pg_isready, -h, 127.0.0.1, -U, palmforge]}
    timeoutSeconds: 5
{{- end }}

{{- define "palmforge.store.redis" -}}
user: 999
port: 6379
mounts: {tmp: /data}  # Its messages are only hints, so it stores nothing.
container:
  args: [redis-server, --save, "", --requirepass, $(REDIS_PASSWORD)]
  env:
    - name: REDIS_PASSWORD
      {{ include "palmforge.fromSecret" (list $ "redis" "password") }}
  readinessProbe:
    tcpSocket: {port: server}
{{- end }}

{{- define "palmforge.store.s3" -}}
user: 1000
port: 9000
mounts: {data: /data, tmp: /tmp}
container:
  args: [server, /data/s3]  # Not the volume's root, whose lost+found it could not read.
  env:
    - {name: HOME, value: /tmp}
    - {name: MINIO_BROWSER, value: "off"}
    - {name: MINIO_UPDATE, value: "off"}
    - name: MINIO_ROOT_USER
      {{ include "palmforge.fromSecret" (list $ "s3" "accessKey") }}
    - name: MINIO_ROOT_PASSWORD
      {{ include "palmforge.fromSecret" (list $ "s3" "secretKey") }}
  readinessProbe:
    httpGet: {path: /minio/health/ready, port: server}
    timeoutSeconds: 5
{{- end }}

{{- range $name := list "postgresql" "redis" "s3" }}
{{- $values := get $.Values $name }}
{{- if $values.bundled }}
{{- $this := list $ $name }}
{{- $store := include (print "palmforge.store." $name) $ | fromYaml }}
---
apiVersion: v1
kind: Service
metadata: {{- include "palmforge.metadata" $this | nindent 2 }}
spec:
  selector: {{- include "palmforge.selector" $this | nindent 4 }}
  ports:
    - {name: server, port: {{ $store.port }}, targetPort: server}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "palmforge.metadata" $this | nindent 2 }}
spec:
  serviceName: {{ include "palmforge.name" $this }}
  selector:
    matchLabels: {{- include "palmforge.selector" $this | nindent 6 }}
  template:
    metadata:
      {{- /* No version label, so that a new Palmforge does not restart it. */}}
      labels: {{- include "palmforge.selector" $this | nindent 8 }}
    spec:
      {{- include "palmforge.restrictedPod" $store.user | nindent 6 }}
      {{- include "palmforge.pullSecrets" $ | nindent 6 }}
      containers:
        - name: {{ $name }}
          image: {{ $values.image | quote }}
          {{- toYaml $store.container | nindent 10 }}
          {{- include "palmforge.restrictedContainer" $ | nindent 10 }}
          resources: {{- toYaml $values.resources | nindent 12 }}
          ports:
            - {name: server, containerPort: {{ $store.port }}}
          volumeMounts:
            {{- range $volume, $path := $store.mounts }}
            - {name: {{ $volume }}, mountPath: {{ $path }}}
            {{- end }}
      volumes:
        {{- range $volume, $_ := omit $store.mounts "data" }}
        - {name: {{ $volume }}, emptyDir: {}}
        {{- end }}
  {{- if $store.mounts.data }}
  volumeClaimTemplates:
    - apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        {{- with $values.storageClass }}
        storageClassName: {{ . | quote }}
        {{- end }}
        resources: {requests: {storage: {{ $values.storage }}}}
  {{- end }}
{{- end }}
{{- end }}
