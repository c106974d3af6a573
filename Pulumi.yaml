name: kubeadm-aws
description: A kubeadm Kubernetes cluster on AWS
main: index.ts
runtime:
  name: nodejs
  options:
    # Transpile only: type checking doubles the time of a preview, and `npm test` does it.
    typescript: false
    nodeargs: --require tsx/cjs
