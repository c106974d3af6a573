{{- $prefix := include "argo-cd.prefix" . }}
{{- /* Coarser than upstream's: every program that uses the API may do anything. */}}
{{- range list "application-controller" "applicationset-controller" "server" }}
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: argocd-{{ . }}, namespace: {{ $.Release.Namespace }} }
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: { name: {{ $prefix }}-{{ . }} }
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin }
subjects:
  - { kind: ServiceAccount, name: argocd-{{ . }}, namespace: {{ $.Release.Namespace }} }
{{- end }}
---
apiVersion: v1
kind: ServiceAccount
metadata: { name: argocd-repo-server, namespace: {{ .Release.Namespace }} }
