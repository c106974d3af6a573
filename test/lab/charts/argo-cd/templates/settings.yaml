{{- $configs := .Values.configs }}
{{- $maps := dict "cm" $configs.cm "cmd-params-cm" $configs.params "rbac-cm" dict "tls-certs-cm" dict "gpg-keys-cm" dict }}
{{- $_ := set $maps "ssh-known-hosts-cm" (dict "ssh_known_hosts" $configs.ssh.extraHosts) }}
{{- range $name, $data := $maps }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-{{ $name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{ include "argo-cd.labels" (list $ $name) }}
{{- with $data }}
data: {{ include "argo-cd.strings" . }}
{{- end }}
{{- end }}
---
# The server fills it in when it first starts, and then makes argocd-initial-admin-secret.
apiVersion: v1
kind: Secret
metadata:
  name: argocd-secret
  namespace: {{ .Release.Namespace }}
  labels: {{ include "argo-cd.labels" (list $ "secret") }}
