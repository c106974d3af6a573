name: kubeadm-aws
description: A kubeadm Kubernetes cluster on AWS
main: index.ts
runtime:
  name: nodejs
  options:
    # Otherwise `pulumi new` offers others, which ignore package-lock.json and take versions that may need a newer Node.
    packagemanager: npm
    # Transpile only: type checking doubles the time of a preview, and `npm test` does it.
    typescript: false
    # Left alone, V8 lets the heap of a large stack grow to twice what is in use.
    nodeargs: --heap-growing-percent=10 --require tsx/cjs
config:
  # The provider asks again while EC2 has no capacity: 12 times takes three minutes, and its default of 25 an hour.
  aws:maxRetries:
    value: 12
# What `pulumi new` asks. It leaves this section out of the copy.
template:
  description: A kubeadm Kubernetes cluster on AWS
  config:
    aws:region:
      description: The AWS region
      default: us-east-1
    kubernetesVersion:
      description: The exact Kubernetes version
      default: 1.36.4
    adminCidrs:
      description: The IPv4 ranges that may reach SSH and the API, with commas between them; include your own address
