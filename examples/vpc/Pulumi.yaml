name: vpc
description: A cluster in a VPC of the program's own, with a web server on it
main: index.ts
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --require tsx/cjs
config:
  aws:maxRetries:
    value: 12
