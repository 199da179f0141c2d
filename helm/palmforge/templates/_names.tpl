{{/* Most templates take (list $ component). */}}

{{/* Short enough for the suffixes that Jobs and StatefulSets add. */}}
{{- define "palmforge.name" -}}
{{- $release := (first .).Release.Name -}}
{{- $base := ternary $release (printf "%s-palmforge" $release) (contains "palmforge" $release) -}}
{{- if gt (len $base) 40 -}}
{{- $base = printf "%s-%s" (trunc 33 $base) (sha256sum $base | trunc 6) -}}
{{- end -}}
{{ $base }}-{{ last . }}
{{- end }}

{{/* With its namespace, because KEDA connects from another. */}}
{{- define "palmforge.host" -}}
{{ include "palmforge.name" . }}.{{ (first .).Release.Namespace }}.svc
{{- end }}

{{- define "palmforge.release" -}}
app.kubernetes.io/name: palmforge
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "palmforge.selector" -}}
{{ include "palmforge.release" (first .) }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "palmforge.labels" -}}
{{ include "palmforge.selector" . }}
app.kubernetes.io/version: {{ (first .).Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{- define "palmforge.metadata" -}}
name: {{ include "palmforge.name" . }}
namespace: {{ (first .).Release.Namespace | quote }}
labels: {{- include "palmforge.labels" . | nindent 2 }}
{{- end }}

{{/* Takes (list $ part field), and gives the name and key of the Secret that holds the field. */}}
{{- define "palmforge.secretKey" -}}
{{- $part := get (first .).Values (index . 1) -}}
name: {{ $part.existingSecret | default (include "palmforge.name" (initial .)) | quote }}
key: {{ get $part.secretKeys (last .) | quote }}
{{- end }}

{{- define "palmforge.fromSecret" -}}
valueFrom: {secretKeyRef: {{ include "palmforge.secretKey" . | fromYaml | toJson }}}
{{- end }}

{{- define "palmforge.publicUrl" -}}
{{- if .Values.gateway.publicUrl -}}
{{ .Values.gateway.publicUrl }}
{{- else if .Values.ingress.enabled -}}
{{ ternary "https" "http" .Values.ingress.tls }}://{{ .Values.ingress.host }}
{{- end -}}
{{- end }}
