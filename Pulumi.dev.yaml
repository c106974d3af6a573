# The smallest useful cluster: one control plane and two workers. Every setting is in docs/settings.md.
config:
  aws:region: us-east-1
  kubeadm-aws:kubernetesVersion: "1.36.4"
  # An example address. Put in the one that you run Pulumi from.
  kubeadm-aws:adminCidrs: [203.0.113.7/32]
  kubeadm-aws:network:
    zones: 2
  kubeadm-aws:workers:
    general:
      count: 2
  kubeadm-aws:flannel:
    chartVersion: v0.28.9
  kubeadm-aws:argocd:
    chartVersion: 10.1.1
