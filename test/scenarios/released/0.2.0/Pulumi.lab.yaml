encryptionsalt: v1:3sAmzN29N2o=:v1:BgI/6evFHCQnyWNM:FVDtJAoR6KC25vNhQcIoMiJAglO/Jw==
# For `npm run lab`. The addresses and mirrors are the lab's own.
config:
  aws:region: us-east-1
  kubeadm-aws:adminCidrs: [203.0.113.7/32]
  kubeadm-aws:alerts:
    email: ops@example.com
  # Quicker than is safe on AWS: the lab's load balancers do not lag unless they are told to.
  kubeadm-aws:api:
    oidc:
      adminGroups:
        - platform
      clientId: cluster
      issuerUrl: https://id.example.com
    shutdownDelaySeconds: 20
  kubeadm-aws:argocd:
    chartVersion: 10.1.1
    remoteManagement: true
    rootApp:
      path: root
      repoUrl: http://mirror.lab.invalid/git/apps.git
  kubeadm-aws:charts:
    consul:
      chart: consul
      dependsOn:
        - argocd
      repo: http://mirror.lab.invalid/charts
      values:
        replicas: 0
      version: 0.1.0
  kubeadm-aws:controlPlane:
    count: 1
    disks:
      - mount: /var/lib/etcd
        sizeGb: 10
    etcd:
      quotaGb: 4
    iamPolicies:
      - arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy
    openPorts:
      - 8443
  kubeadm-aws:flannel:
    chartVersion: v0.28.9
  kubeadm-aws:iam:
    path: /platform/
    permissionsBoundary: arn:aws:iam::aws:policy/PowerUserAccess
  kubeadm-aws:keys:
    generation: 1
  kubeadm-aws:kmsKeyArn: arn:aws:kms:us-east-1:123456789012:key/00000000-0000-4000-8000-000000000000
  kubeadm-aws:kubernetesVersion: "1.34.3"
  kubeadm-aws:mirrors:
    charts: http://mirror.lab.invalid/charts
    images: http://mirror.lab.invalid
    packages: http://mirror.lab.invalid/kubernetes
  kubeadm-aws:network:
    peerCidrs: [192.168.100.0/24]
  kubeadm-aws:podIdentity:
    enabled: true
    roles:
      reports:
        namespace: default
        policies:
          - arn:aws:iam::aws:policy/AmazonS3ReadOnlyAccess
        serviceAccount: reports
  kubeadm-aws:registries:
    cache.example.com:
      mirror: https://mirror.example.com
  kubeadm-aws:setup:
    commands:
      - true && true
  kubeadm-aws:workers:
    general:
      count: 1
      disks:
        - mount: /var/lib/containerd
          sizeGb: 20
      labels:
        tier: web
    web:
      labels:
        tier: web
      maxSurge: 2
      otherInstanceTypes:
        - t3a.medium
      scaling:
        max: 3
        min: 1
      spot: true
