encryptionsalt: v1:q5f7uvzqkG4=:v1:ze3Uf7qPXH3/BekT:9rCTMW/x0AwYIkkYdj9QOyogm9y9UA==
# For `npm run lab`. The addresses and mirrors are the lab's own.
config:
  aws:region: us-east-1
  kubeadm-aws:adminCidrs: [203.0.113.7/32]
  kubeadm-aws:argocd:
    chartVersion: 10.1.1
    remoteManagement: true
    rootApp:
      path: root
      repoUrl: http://mirror.lab.invalid/git/apps.git
  kubeadm-aws:controlPlane:
    count: 1
  kubeadm-aws:flannel:
    chartVersion: v0.28.9
  kubeadm-aws:kubernetesVersion: "1.34.3"
  kubeadm-aws:mirrors:
    charts: http://mirror.lab.invalid/charts
    images: http://mirror.lab.invalid
    packages: http://mirror.lab.invalid/kubernetes
  kubeadm-aws:network:
    peerCidrs: [192.168.100.0/24]
    secondaryInterface: true
  kubeadm-aws:workers:
    general:
      count: 1
      labels:
        tier: web
