{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $own := dict "podSelector" (dict "matchLabels" (include "palmforge.release" $ | fromYaml)) }}
# Nothing reaches a pod of this release unless a policy below admits it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "palmforge.metadata" (list $ "default") | nindent 2 }}
spec:
  {{- toYaml $own | nindent 2 }}
  policyTypes: [Ingress{{ if .restrictEgress }}, Egress{{ end }}]
  {{- if .restrictEgress }}
  egress:
    - to: [{{ toJson $own }}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    {{- range .egress }}
    - {{ toJson . }}
    {{- end }}
  {{- end }}
{{- $callers := dict "gateway" .gatewayFrom }}
{{- range $name := list "postgresql" "redis" "s3" }}
{{- if (get $.Values $name).bundled }}
{{- $peers := list $own }}
{{- if and (eq $name "postgresql") $.Values.keda.enabled }}
{{- $keda := dict "kubernetes.io/metadata.name" $.Values.keda.namespace }}
{{- $peers = append $peers (dict "namespaceSelector" (dict "matchLabels" $keda)) }}
{{- end }}
{{- if and (eq $name "s3") $.Values.s3.publicEndpoint }}
{{- /* Clients download from it, so it admits those that the gateway does. */}}
{{- $peers = ternary list (concat $peers $callers.gateway) (empty $callers.gateway) }}
{{- end }}
{{- $_ := set $callers $name $peers }}
{{- end }}
{{- end }}
{{- range $name, $peers := $callers }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "palmforge.metadata" (list $ $name) | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "palmforge.selector" (list $ $name) | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: {{ ternary "http" "server" (eq $name "gateway") }}}]
      {{- with $peers }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
{{- end }}
{{- end }}
