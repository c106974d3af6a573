# A cluster under a company's rules. Judge it with: npm run plan -- --file examples/company/Pulumi.company.yaml
# Every account, name and certificate is an example. Set each password with `pulumi config set --secret --path`.
config:
  aws:region: us-east-1
  kubeadm-aws:kubernetesVersion: "1.36.4"
  kubeadm-aws:adminCidrs: [203.0.113.0/28]
  kubeadm-aws:deletionProtection: true
  kubeadm-aws:network: { zones: 3, topology: private, nat: single }

  # docs/sign-on.md, docs/pod-roles.md and docs/keys.md
  kubeadm-aws:api:
    oidc: { issuerUrl: "https://id.example.com", clientId: kubernetes, adminGroups: [platform] }
  kubeadm-aws:podIdentity:
    enabled: true
    roles:
      shop: { namespace: shop, serviceAccount: shop, policies: ["arn:aws:iam::123456789012:policy/shop"] }
  kubeadm-aws:keys: { generation: 0, trustPrevious: true }

  # docs/company.md
  kubeadm-aws:proxy: { url: "http://proxy.example.com:3128", noProxy: [.example.com] }
  kubeadm-aws:trustedCertificates:
    - |
      -----BEGIN CERTIFICATE-----
      MIIBiTCCAS+gAwIBAgIUf2lr757RELwjhV81d3fKspzlXHUwCgYIKoZIzj0EAwIw
      GjEYMBYGA1UEAwwPRXhhbXBsZSBSb290IENBMB4XDTI2MTIzMTIwMDg0MVoXDTQ2
      MTIyNjIwMDg0MVowGjEYMBYGA1UEAwwPRXhhbXBsZSBSb290IENBMFkwEwYHKoZI
      zj0CAQYIKoZIzj0DAQcDQgAEuOeZElYPqZoYP5qsnw3mcxDf0qWGoVXLB74bHfwI
      wW6lH5Zpdr2hk7PGkQeTpqGniJ6saCyxoC2tI4ku2pe4qaNTMFEwHQYDVR0OBBYE
      FIo4RMq2VkqZdzjTggmm9c12NvYeMB8GA1UdIwQYMBaAFIo4RMq2VkqZdzjTggmm
      9c12NvYeMA8GA1UdEwEB/wQFMAMBAf8wCgYIKoZIzj0EAwIDSAAwRQIgNDclsyK4
      daBhWAxFxtP/jWjXvoVFjnBlBGs6lUepF5ECIQD7gQy1k330oENvSIuRp83VR0Ky
      oPZQWGNw8bgbJFMwjw==
      -----END CERTIFICATE-----
  kubeadm-aws:registries:
    docker.io:
      mirror: https://cache.example.com
      username: cluster
      password: { secure: "v1:SET-THIS" }
  kubeadm-aws:kmsKeyArn: arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab
  kubeadm-aws:iam: { permissionsBoundary: "arn:aws:iam::123456789012:policy/boundary", path: /platform/ }
  kubeadm-aws:setup:
    packages: [nfs-common]
    files:
      /etc/motd: { content: "For authorised use only.\n" }
    commands: [chmod 700 /root]

  kubeadm-aws:controlPlane:
    count: 3
    instanceType: m7i.large
    audit: { enabled: true }
    securityGroupIds: [sg-0123456789abcdef0]
    iamPolicies: ["arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy"]
  kubeadm-aws:workers:
    general:
      scaling: { min: 3, max: 12 }
      instanceType: m7i.large
      securityGroupIds: [sg-0123456789abcdef0]
      setup:
        sysctls: { vm.max_map_count: 262144 }
    # docs/gpus.md
    gpu:
      count: 1
      instanceType: g6.xlarge
      diskGb: 120
      image: { id: ami-0123456789abcdef0, user: ubuntu }
      labels: { nvidia.com/gpu.present: true }
      taints: [{ key: nvidia.com/gpu, effect: NoSchedule }]
  kubeadm-aws:addons: { cloudController: true, ebsCsi: true }

  # docs/ingress.md
  kubeadm-aws:charts:
    cert-manager:
      chart: cert-manager
      repo: https://charts.jetstack.io
      version: v1.19.1
      values: { crds: { enabled: true } }
    shop:
      chart: oci://registry.example.com/charts/shop
      version: 1.2.3
      username: cluster
      password: { secure: "v1:SET-THIS" }
      dependsOn: [cert-manager]
