# Survives the loss of any one machine or zone. Every setting is in docs/settings.md.
config:
  aws:region: us-east-1
  kubeadm-aws:kubernetesVersion: "1.36.4"
  # An example range. Put in the ones that you run Pulumi from.
  kubeadm-aws:adminCidrs: [203.0.113.0/28]
  kubeadm-aws:network:
    zones: 3
  kubeadm-aws:controlPlane:
    count: 3
    instanceType: m7i.large
  kubeadm-aws:workers:
    general:
      count: 3
      instanceType: m7i.large
      diskGb: 80
  kubeadm-aws:flannel:
    chartVersion: v0.28.9
  kubeadm-aws:argocd:
    chartVersion: 10.1.1
    ha: true
    # rootApp: { repoUrl: "https://example.com/platform/apps.git", path: clusters/prod }
