{{- $ports := dict
  "server" (list (dict "name" "http" "port" 80 "targetPort" 8080) (dict "name" "https" "port" 443 "targetPort" 8080))
  "repo-server" (list (dict "name" "tcp-repo-server" "port" 8081))
  "applicationset-controller" (list (dict "name" "http-webhook" "port" 7000))
  "redis" (list (dict "name" "redis" "port" 6379))
}}
{{- range $component, $list := $ports }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ include "argo-cd.prefix" $ }}-{{ $component }}
  namespace: {{ $.Release.Namespace }}
  labels: {{ include "argo-cd.labels" (list $ $component) }}
spec:
  selector: { {{ include "argo-cd.selector" (list $ $component) }} }
  ports: {{ toJson $list }}
{{- end }}
