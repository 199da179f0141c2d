{{- $this := list $ "gateway" }}
{{- $gateway := .Values.gateway }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "palmforge.metadata" $this | nindent 2 }}
spec:
  replicas: {{ $gateway.replicas }}
  selector:
    matchLabels: {{- include "palmforge.selector" $this | nindent 6 }}
  template:
    metadata:
      labels: {{- include "palmforge.labels" $this | nindent 8 }}
      {{- $scrape := dict "prometheus.io/scrape" "true" "prometheus.io/port" (toString $gateway.port) }}
      annotations: {{- mergeOverwrite $scrape $gateway.podAnnotations | toYaml | nindent 8 }}
    spec:
      {{- include "palmforge.pod" (list $ $gateway) | nindent 6 }}
      containers:
        - name: gateway
          args: [serve, --host, {{ $gateway.host | quote }}, --port, {{ $gateway.port | quote }}]
          {{- include "palmforge.container" $this | nindent 10 }}
            - name: PALMFORGE_API_KEYS
              {{ include "palmforge.fromSecret" (list $ "auth" "apiKeys") }}
            {{- with include "palmforge.publicUrl" $ }}
            - {name: PALMFORGE_PUBLIC_URL, value: {{ . | quote }}}
            {{- end }}
            {{- with .Values.s3.publicEndpoint }}
            - {name: PALMFORGE_S3_PUBLIC_ENDPOINT, value: {{ . | quote }}}
            {{- end }}
          ports:
            - {name: http, containerPort: {{ $gateway.port }}}
          {{- include "palmforge.resources" (list $ $gateway) | nindent 10 }}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          lifecycle:
            # Keeps answering until the Service has stopped sending requests.
            preStop: {sleep: {seconds: 5}}
---
apiVersion: v1
kind: Service
metadata: {{- include "palmforge.metadata" $this | nindent 2 }}
spec:
  type: {{ $gateway.serviceType }}
  selector: {{- include "palmforge.selector" $this | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "palmforge.metadata" $this | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "palmforge.selector" $this | nindent 6 }}
