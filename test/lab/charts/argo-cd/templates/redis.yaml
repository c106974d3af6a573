{{- if index .Values "redis-ha" "enabled" }}
{{- fail "The lab's argo-cd chart has no highly available Redis: leave redis-ha.enabled off." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "argo-cd.prefix" . }}-redis
  namespace: {{ .Release.Namespace }}
  labels: {{ include "argo-cd.labels" (list $ "redis") }}
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: argocd-redis }
  template:
    metadata:
      labels: {{ include "argo-cd.labels" (list $ "redis") }}
    spec:
      {{- include "argo-cd.placement" . | nindent 6 }}
      containers:
        - name: redis
          image: {{ .Values.redis.image.repository }}:{{ .Values.redis.image.tag }}
          args: [--requirepass, $(REDIS_PASSWORD), --save, ""]
          env:
            - { name: REDIS_PASSWORD, valueFrom: { secretKeyRef: { name: argocd-redis, key: auth } } }
          securityContext: {{ include "argo-cd.securityContext" . }}
