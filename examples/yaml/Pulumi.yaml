name: yaml-cluster
description: A cluster from YAML
runtime: yaml
config:
  kubernetesVersion:
    type: string
  adminCidr:
    type: string
  aws:maxRetries:
    value: 12
resources:
  demo:
    type: kubeadm-aws:Cluster
    properties:
      kubernetesVersion: ${kubernetesVersion}
      adminCidrs: ["${adminCidr}"]
      workers:
        general: { count: 3 }
outputs:
  kubeconfig: ${demo.kubeconfig}
  apiEndpoint: ${demo.apiEndpoint}
