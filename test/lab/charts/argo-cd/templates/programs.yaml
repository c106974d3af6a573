{{- /* Argo CD's four programs, which differ in little but their name. */}}
{{- $prefix := include "argo-cd.prefix" . }}
{{- range list
  (dict "name" "application-controller" "values" .Values.controller "params" "controller" "port" 8082)
  (dict "name" "applicationset-controller" "values" .Values.applicationSet "params" "applicationsetcontroller" "port" 8081)
  (dict "name" "repo-server" "values" .Values.repoServer "params" "reposerver" "port" 8081)
  (dict "name" "server" "values" .Values.server "params" "server" "port" 8080)
}}
{{- $stateful := eq .name "application-controller" }}
{{- $variables := printf "ARGOCD_%s" (.name | replace "-" "_" | upper) }}
---
apiVersion: apps/v1
kind: {{ ternary "StatefulSet" "Deployment" $stateful }}
metadata:
  name: {{ $prefix }}-{{ .name }}
  namespace: {{ $.Release.Namespace }}
  labels: {{ include "argo-cd.labels" (list $ .name) }}
spec:
  replicas: {{ .values.replicas }}
  {{- if $stateful }}
  serviceName: {{ $prefix }}-{{ .name }}
  {{- end }}
  selector:
    matchLabels: { {{ include "argo-cd.selector" (list $ .name) }} }
  template:
    metadata:
      labels: {{ include "argo-cd.labels" (list $ .name) }}
      annotations:
        checksum/cm: {{ toJson $.Values.configs.cm | sha256sum | quote }}
    spec:
      serviceAccountName: argocd-{{ .name }}
      {{- include "argo-cd.placement" $ | nindent 6 }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: home, emptyDir: {} }
        - { name: ssh, configMap: { name: argocd-ssh-known-hosts-cm } }
        - { name: tls, configMap: { name: argocd-tls-certs-cm } }
        {{- range .values.volumes }}
        - {{ toJson . }}
        {{- end }}
      containers:
        - name: {{ .name }}
          image: {{ include "argo-cd.image" $ }}
          args: [argocd-{{ .name }}]
          securityContext: {{ include "argo-cd.securityContext" $ }}
          volumeMounts:
            - { name: tmp, mountPath: /tmp }
            - { name: home, mountPath: /home/argocd }
            - { name: ssh, mountPath: /app/config/ssh }
            - { name: tls, mountPath: /app/config/tls }
            {{- range .values.volumeMounts }}
            - {{ toJson . }}
            {{- end }}
          env:
            {{- range $.Values.global.env }}
            - {{ toJson . }}
            {{- end }}
            - { name: REDIS_SERVER, value: "{{ $prefix }}-redis:6379" }
            - { name: REDIS_PASSWORD, valueFrom: { secretKeyRef: { name: argocd-redis, key: auth } } }
            - { name: {{ $variables }}_REPO_SERVER, value: "{{ $prefix }}-repo-server:8081" }
            {{- if $stateful }}
            - { name: ARGOCD_CONTROLLER_REPLICAS, value: "{{ .values.replicas }}" }
            {{- end }}
            - name: ARGOCD_RECONCILIATION_TIMEOUT
              valueFrom: { configMapKeyRef: { name: argocd-cm, key: timeout.reconciliation, optional: true } }
            {{- include "argo-cd.params" (list $ .params $variables) | indent 12 }}
          ports:
            - { name: {{ trunc 15 .params }}, containerPort: {{ .port }} }
          # A startup probe, because it stops once it has passed and so costs nothing afterwards.
          startupProbe:
            tcpSocket: { port: {{ .port }} }
            periodSeconds: 1
            failureThreshold: 300
{{- end }}
