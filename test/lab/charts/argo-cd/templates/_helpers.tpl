{{/* What every object's name begins with. */}}
{{- define "argo-cd.prefix" -}}
{{- $joined := printf "%s-%s" .Release.Name .Values.nameOverride -}}
{{- .Values.fullnameOverride | default (ternary .Release.Name $joined (contains .Values.nameOverride .Release.Name)) -}}
{{- end }}

{{/* Takes (list $ COMPONENT). */}}
{{- define "argo-cd.selector" -}}
{{- $ := index . 0 -}}
app.kubernetes.io/name: argocd-{{ index . 1 }}, app.kubernetes.io/instance: {{ $.Release.Name }}
{{- end }}

{{/* Takes (list $ COMPONENT). Argo CD sees only the settings that are labelled as part of it. */}}
{{- define "argo-cd.labels" -}}
{ {{ include "argo-cd.selector" . }}, app.kubernetes.io/component: {{ index . 1 }}, app.kubernetes.io/part-of: argocd }
{{- end }}

{{- define "argo-cd.placement" -}}
tolerations: {{ toJson .Values.global.tolerations }}
nodeSelector: {{ toJson .Values.global.nodeSelector }}
{{- end }}

{{- define "argo-cd.image" -}}
{{ .Values.global.image.repository }}:{{ .Values.global.image.tag | default .Chart.AppVersion }}
{{- end }}

{{/* As strict as upstream's, so that a pod security level admits both or neither. */}}
{{- define "argo-cd.securityContext" -}}
{ runAsUser: 999, runAsNonRoot: true, readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, capabilities: { drop: [ALL] }, seccompProfile: { type: RuntimeDefault } }
{{- end }}

{{/* Takes a map, and gives it with every value as a string. */}}
{{- define "argo-cd.strings" -}}
{{- $strings := dict -}}
{{- range $key, $value := . }}{{ $_ := set $strings $key (toString $value) }}{{ end -}}
{{- toJson $strings -}}
{{- end }}

{{/*
Takes (list $ SECTION VARIABLE_PREFIX), and gives that section of configs.params as environment variables.
Most of Argo CD's variables are named after their key: server.insecure is ARGOCD_SERVER_INSECURE.
*/}}
{{- define "argo-cd.params" -}}
{{- $section := printf "%s." (index . 1) -}}
{{- $prefix := index . 2 -}}
{{- range $key, $value := (index . 0).Values.configs.params }}
{{- if hasPrefix $section $key }}
- { name: {{ $prefix }}_{{ trimPrefix $section $key | replace "." "_" | upper }}, value: {{ toString $value | quote }} }
{{- end }}
{{- end }}
{{- end }}
