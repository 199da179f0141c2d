{{- range $queue, $pool := .Values.workers }}
{{- $this := list $ $queue }}
---
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "palmforge.metadata" $this | nindent 2 }}
spec:
  {{- if not $.Values.keda.enabled }}
  replicas: {{ $pool.replicas }}
  {{- end }}
  strategy:
    # A new pod would wait for ever for the GPU that the old one holds.
    rollingUpdate: {maxSurge: 0, maxUnavailable: 25%}
  selector:
    matchLabels: {{- include "palmforge.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "palmforge.labels" $this | nindent 8 }}
      annotations: {{- toYaml $pool.podAnnotations | nindent 8 }}
    spec:
      {{- include "palmforge.pod" (list $ $pool) | nindent 6 }}
      terminationGracePeriodSeconds: {{ $pool.graceSeconds }}
      containers:
        - name: worker
          args: [worker, {{ $queue }}]
          {{- include "palmforge.worker" (list $ $queue $pool) | nindent 10 }}
          {{- /* The file is touched while the ledger answers. A restart waits out a ten-minute outage. */}}
          {{- range $probe, $failures := dict "readinessProbe" 1 "livenessProbe" 60 }}
          {{ $probe }}:
            exec:
              command: [sh, -c, 'find "$PALMFORGE_DATA_DIR/heartbeat" -mmin -1 | grep -q .']
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: {{ $failures }}
          {{- end }}
{{- end }}
