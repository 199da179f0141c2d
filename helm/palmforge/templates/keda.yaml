{{- if .Values.keda.enabled }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata: {{- include "palmforge.metadata" (list $ "ledger") | nindent 2 }}
spec:
  secretTargetRef:
    - parameter: connection
      {{- include "palmforge.secretKey" (list $ "postgresql" "url") | nindent 6 }}
{{- range $queue, $pool := .Values.workers }}
{{- if gt (int $pool.replicas) (int $pool.maxReplicas) }}
{{- fail (printf "workers.%s.replicas is above its maxReplicas." $queue) }}
{{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{- include "palmforge.metadata" (list $ $queue) | nindent 2 }}
spec:
  scaleTargetRef:
    name: {{ include "palmforge.name" (list $ $queue) }}
  minReplicaCount: {{ $pool.replicas }}
  maxReplicaCount: {{ $pool.maxReplicas }}
  pollingInterval: {{ $.Values.keda.pollingSeconds }}
  cooldownPeriod: {{ $.Values.keda.cooldownSeconds }}
  advanced:
    horizontalPodAutoscalerConfig:
      name: {{ include "palmforge.name" (list $ $queue) }}
      behavior:
        scaleDown: {stabilizationWindowSeconds: {{ min $.Values.keda.cooldownSeconds 3600 }}}
  triggers:
    # A worker for each task that waits or runs. Redis's queue length would leave out busy workers.
    - type: postgresql
      authenticationRef:
        name: {{ include "palmforge.name" (list $ "ledger") }}
      metadata:
        targetQueryValue: "1"
        query: >-
          SELECT count(*) FROM tasks JOIN jobs ON jobs.id = tasks.job_id
          WHERE jobs.queue = '{{ $queue }}' AND jobs.status IN ('queued', 'running')
          AND tasks.state IN ('ready', 'running')
{{- end }}
{{- end }}
