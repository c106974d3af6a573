podCidr: 10.244.0.0/16

flannel:
  image: { repository: ghcr.io/flannel-io/flannel, tag: v0.28.9 }
  flannel_cni:
    image: { repository: ghcr.io/flannel-io/flannel-cni-plugin, tag: v1.9.1-flannel3 }
  args: [--ip-masq, --kube-subnet-mgr]
  backend: vxlan
  # Of the network between the machines; pods get 50 less. Unset, it is the interface's.
  mtu: null
  healthz: { port: 8081 }
  tolerations:
    - { operator: Exists, effect: NoSchedule }
    - { operator: Exists, effect: NoExecute }

netpol: { enabled: false }
