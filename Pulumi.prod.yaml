# Survives the loss of any one machine or zone. Every setting is in docs/settings.md; read docs/first-run.md first.
config:
  aws:region: us-east-1
  kubeadm-aws:kubernetesVersion: "1.36.4"
  # An example range. Put in the ones that you run Pulumi from.
  kubeadm-aws:adminCidrs: [203.0.113.0/28]
  kubeadm-aws:deletionProtection: true
  # kubeadm-aws:alerts: { email: ops@example.com }
  kubeadm-aws:tags:
    Environment: production
  # This takes six Elastic IPs, one more than a new account's quota.
  kubeadm-aws:network:
    zones: 3
    topology: private
    nat: per-zone
  kubeadm-aws:controlPlane:
    count: 3
    instanceType: m7i.large
    audit: { enabled: true }
    extraArgs:
      apiServer:
        profiling: false
        tls-cipher-suites: TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256,TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384
        enable-admission-plugins: NodeRestriction,DenyServiceExternalIPs
      controllerManager: { profiling: false, terminated-pod-gc-threshold: 1000 }
      scheduler: { profiling: false }
    kubelet:
      extraArgs: { pod-max-pids: 16384, seccomp-default: true }
  kubeadm-aws:workers:
    general:
      scaling: { min: 3, max: 12 }
      instanceType: m7i.large
      diskGb: 80
      ecrPulls: true
      kubelet:
        extraArgs: { pod-max-pids: 16384, seccomp-default: true }
  kubeadm-aws:addons:
    cloudController: true
    cloudControllerRelease: { chartVersion: 0.0.11 }
    ebsCsi: true
    ebsCsiRelease: { chartVersion: 2.64.0 }
  kubeadm-aws:flannel:
    chartVersion: v0.28.9
  kubeadm-aws:argocd:
    chartVersion: 10.1.1
    ha: true
    # rootApp: { repoUrl: "https://example.com/platform/apps.git", path: clusters/prod }
