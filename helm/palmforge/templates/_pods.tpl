{{/* What the restricted pod standard asks of a pod. Takes the user's id. */}}
{{- define "palmforge.restrictedPod" -}}
automountServiceAccountToken: false
# A Service's variables would begin with PALMFORGE_, and could be read as settings.
enableServiceLinks: false
securityContext:
  runAsNonRoot: true
  runAsUser: {{ . }}
  runAsGroup: {{ . }}
  fsGroup: {{ . }}
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile: {type: RuntimeDefault}
{{- end }}

{{- define "palmforge.restrictedContainer" -}}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end }}

{{- define "palmforge.pullSecrets" -}}
{{- with .Values.images.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ . | quote }}
  {{- end }}
{{- end }}
{{- end }}

{{/* The pod of a Palmforge process, but for its container. Takes (list $ pool). */}}
{{- define "palmforge.pod" -}}
{{- $ := first . -}}
{{- $pool := last . -}}
{{- $tolerations := $pool.tolerations -}}
{{ include "palmforge.restrictedPod" 10001 }}
serviceAccountName: {{ include "palmforge.name" (list $ "app") }}
{{- include "palmforge.pullSecrets" $ }}
{{- if $pool.gpus }}
{{- $tolerations = append $tolerations (dict "key" $.Values.gpu.resource "operator" "Exists" "effect" "NoSchedule") }}
{{- with $.Values.gpu.runtimeClassName }}
runtimeClassName: {{ . | quote }}
{{- end }}
{{- end }}
{{- range $field, $value := dict "tolerations" $tolerations "nodeSelector" $pool.nodeSelector "affinity" $pool.affinity }}
{{- if $value }}
{{ $field }}: {{- toYaml $value | nindent 2 }}
{{- end }}
{{- end }}
volumes:
  - {name: scratch, emptyDir: {sizeLimit: {{ $pool.scratch }}}}
  - {name: tmp, emptyDir: {}}
  - {name: shm, emptyDir: {medium: Memory}}
  {{- with $.Values.s3.caConfigMap }}
  - {name: s3-ca, configMap: {name: {{ . | quote }}}}
  {{- end }}
{{- end }}

{{/* The container of a Palmforge process. It ends in `env`, which the caller may add to. Takes (list $ image). */}}
{{- define "palmforge.container" -}}
{{- $ := first . -}}
{{- $s3 := $.Values.s3 -}}
{{- if and $s3.bundled $s3.endpoint -}}
{{- fail "s3.endpoint names an external store, so set s3.bundled=false." -}}
{{- end -}}
image: {{ printf "%s-%s:%s" $.Values.images.repository (last .) ($.Values.images.tag | default $.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $.Values.images.pullPolicy }}
{{ include "palmforge.restrictedContainer" . }}
volumeMounts:
  - {name: scratch, mountPath: /data}
  - {name: tmp, mountPath: /tmp}
  - {name: shm, mountPath: /dev/shm}
  {{- if $s3.caConfigMap }}
  - {name: s3-ca, mountPath: /etc/s3-ca, readOnly: true}
  {{- end }}
env:
  - {name: PALMFORGE_DATA_DIR, value: /data}
  - name: PALMFORGE_DATABASE_URL
    {{ include "palmforge.fromSecret" (list $ "postgresql" "url") }}
  - name: PALMFORGE_BROKER_URL
    {{ include "palmforge.fromSecret" (list $ "redis" "url") }}
  - name: PALMFORGE_S3_ENDPOINT
    value: {{ $s3.endpoint | default (printf "http://%s:9000" (include "palmforge.host" (list $ "s3"))) | quote }}
  - {name: PALMFORGE_S3_BUCKET, value: {{ $s3.bucket | quote }}}
  - {name: PALMFORGE_S3_REGION, value: {{ $s3.region | quote }}}
  {{- if or $s3.bundled $s3.existingSecret }}
  - name: PALMFORGE_S3_ACCESS_KEY
    {{ include "palmforge.fromSecret" (list $ "s3" "accessKey") }}
  - name: PALMFORGE_S3_SECRET_KEY
    {{ include "palmforge.fromSecret" (list $ "s3" "secretKey") }}
  {{- end }}
  {{- if $s3.caConfigMap }}
  - {name: PALMFORGE_S3_CA_FILE, value: /etc/s3-ca/ca.crt}
  {{- end }}
  {{- range $name, $value := $.Values.settings }}
  {{- /* Through JSON, or Helm would write 20000000 as 2e+07. */}}
  - {name: {{ $name }}, value: {{ toJson $value | trimAll "\"" | quote }}}
  {{- end }}
{{- end }}

{{/* Scratch space is requested, or the pod would be the first that a node short of disk evicts. Takes (list $ pool). */}}
{{- define "palmforge.resources" -}}
{{- $pool := last . -}}
{{- $resources := mergeOverwrite (dict "requests" (dict "ephemeral-storage" $pool.scratch)) (deepCopy $pool.resources) -}}
{{- if $pool.gpus -}}
{{- $resources = mergeOverwrite $resources (dict "limits" (dict (first .).Values.gpu.resource $pool.gpus)) -}}
{{- end -}}
resources: {{- toYaml $resources | nindent 2 }}
{{- end }}

{{/* The container of a pool's worker, but for its arguments and probes. Takes (list $ queue pool). */}}
{{- define "palmforge.worker" -}}
{{- $pool := last . -}}
{{- $image := index . 1 -}}
{{- if eq $image "utility" -}}
{{- $image = ternary "synthesis" "gateway" (gt (int $pool.gpus) 0) -}}
{{- end -}}
{{ include "palmforge.container" (list (first .) $image) }}
  - {name: PALMFORGE_DEVICE, value: {{ if $pool.gpus }}cuda{{ else }}cpu{{ end }}}
  - name: PALMFORGE_THREADS
    valueFrom: {resourceFieldRef: {resource: requests.cpu, divisor: "1"}}
{{ include "palmforge.resources" (list (first .) $pool) }}
{{- end }}
