name: workload
description: Deploys a web server to the cluster of another stack
main: index.ts
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --require tsx/cjs
