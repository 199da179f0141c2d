{{- define "palmforge.migrationPod" -}}
{{- $small := set (deepCopy .Values.gateway) "scratch" "100Mi" -}}
metadata:
  labels: {{- include "palmforge.labels" (list $ "migration") | nindent 4 }}
spec:
  {{- include "palmforge.pod" (list $ $small) | nindent 2 }}
  restartPolicy: OnFailure
  containers:
    - name: migration
      args: [migrate]
      {{- include "palmforge.container" (list $ "gateway") | nindent 6 }}
      {{- include "palmforge.resources" (list $ $small) | nindent 6 }}
{{- end }}

{{- /*
Not a hook, which would run before a bundled PostgreSQL exists. A Job's pod cannot be changed, so the Job is
named after its pod.
*/}}
{{- $pod := include "palmforge.migrationPod" $ }}
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "palmforge.name" (list $ "migration") }}-{{ sha256sum $pod | trunc 8 }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "palmforge.labels" (list $ "migration") | nindent 4 }}
spec:
  backoffLimit: 20
  template: {{- $pod | nindent 4 }}
