{{- /* As upstream, the release cannot even begin until a pod can be scheduled and can reach the API. */}}
{{- $name := printf "%s-redis-secret-init" (include "argo-cd.prefix" .) }}
{{- $hook := dict "helm.sh/hook" "pre-install,pre-upgrade" "helm.sh/hook-delete-policy" "before-hook-creation" }}
{{- $metadata := dict "name" $name "namespace" .Release.Namespace "annotations" $hook | toJson }}
apiVersion: v1
kind: ServiceAccount
metadata: {{ $metadata }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{ $metadata }}
rules:
  - { apiGroups: [""], resources: [secrets], verbs: [get, create] }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{ $metadata }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ $name }}, namespace: {{ .Release.Namespace }} }
---
apiVersion: batch/v1
kind: Job
metadata: {{ $metadata }}
spec:
  ttlSecondsAfterFinished: 60
  template:
    spec:
      serviceAccountName: {{ $name }}
      restartPolicy: OnFailure
      {{- include "argo-cd.placement" . | nindent 6 }}
      containers:
        - name: secret-init
          image: {{ include "argo-cd.image" . }}
          command: [argocd, admin, redis-initial-password]
          securityContext: {{ include "argo-cd.securityContext" . }}
