{{- range $name := list "auth" "postgresql" "redis" "s3" }}
{{- $part := get $.Values $name }}
{{- if and (not $part.existingSecret) (or (eq $name "auth") $part.bundled) }}
{{- $password := randAlphaNum 40 }}
{{- $host := include "palmforge.host" (list $ $name) }}
{{- $drawn := get (dict
  "auth" (dict "apiKeys" (printf "default:%s" $password))
  "postgresql" (dict "password" $password "url" (printf "postgresql://palmforge:%s@%s:5432/palmforge" $password $host))
  "redis" (dict "password" $password "url" (printf "redis://:%s@%s:6379/0" $password $host))
  "s3" (dict "accessKey" "palmforge" "secretKey" $password)
) $name }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (include "palmforge.name" (list $ $name))).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "palmforge.metadata" (list $ $name) | nindent 2 }}
  annotations:
    # Volumes outlive an uninstall, and so must the passwords that open them.
    helm.sh/resource-policy: keep
data:
  {{- range $field, $value := $drawn }}
  {{- $key := get $part.secretKeys $field }}
  {{ $key | quote }}: {{ get $kept $key | default (b64enc $value) | quote }}
  {{- end }}
{{- end }}
{{- end }}
