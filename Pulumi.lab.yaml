# For `npm run lab`. The addresses and mirrors are the lab's own.
config:
  aws:region: us-east-1
  kubeadm-aws:kubernetesVersion: "1.34.3"
  kubeadm-aws:adminCidrs: [203.0.113.7/32]
  kubeadm-aws:network:
    peerCidrs: [192.168.100.0/24]
  # Quicker than is safe on AWS: the lab's load balancers do not lag unless they are told to.
  kubeadm-aws:api:
    shutdownDelaySeconds: 20
  kubeadm-aws:controlPlane:
    count: 1
  kubeadm-aws:workers:
    general:
      count: 2
  kubeadm-aws:flannel:
    chartVersion: v0.28.9
  kubeadm-aws:argocd:
    chartVersion: 10.1.1
    rootApp:
      repoUrl: http://mirror.lab.invalid/git/apps.git
      path: root
  kubeadm-aws:mirrors:
    packages: http://mirror.lab.invalid/kubernetes
    images: http://mirror.lab.invalid
    charts: http://mirror.lab.invalid/charts
