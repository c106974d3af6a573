nameOverride: argocd
fullnameOverride: ""

global:
  image: { repository: quay.io/argoproj/argocd, tag: "" }
  tolerations: []
  nodeSelector: {}

configs:
  cm:
    admin.enabled: true
    application.instanceLabelKey: argocd.argoproj.io/instance
    timeout.reconciliation: 120s
  # Written to argocd-cmd-params-cm, and given to the programs as `argo-cd.params` describes.
  params: {}
  ssh: { extraHosts: "" }

controller: { replicas: 1 }
server: { replicas: 1 }
repoServer: { replicas: 1 }
applicationSet: { replicas: 1 }
redis:
  image: { repository: ecr-public.aws.com/docker/library/redis, tag: 8.2.3-alpine }

# The lab has no Dex and no notifications controller, so these two make nothing either way.
dex: { enabled: true }
notifications: { enabled: true }
redis-ha: { enabled: false }
