{{- /* `helm test` runs one of these at a time. Each needs a GPU that no worker holds. */}}
{{- range $queue, $pool := .Values.workers }}
{{- if or $pool.replicas $.Values.keda.enabled }}
---
apiVersion: v1
kind: Pod
metadata:
  {{- include "palmforge.metadata" (list $ (printf "%s-doctor" $queue)) | nindent 2 }}
  {{- $hook := dict "helm.sh/hook" "test" "helm.sh/hook-delete-policy" "before-hook-creation" }}
  annotations: {{- merge $hook $pool.podAnnotations | toYaml | nindent 4 }}
spec:
  {{- $small := set (deepCopy $pool) "scratch" "1Gi" }}
  {{- include "palmforge.pod" (list $ $small) | nindent 2 }}
  restartPolicy: Never
  containers:
    - name: doctor
      args: [doctor, --queue, {{ $queue }}]
      {{- include "palmforge.worker" (list $ $queue $small) | nindent 6 }}
{{- end }}
{{- end }}
