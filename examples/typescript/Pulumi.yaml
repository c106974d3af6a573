name: typescript
description: A cluster with a namespace in it
main: index.ts
runtime:
  name: nodejs
  options:
    typescript: false
    nodeargs: --require tsx/cjs
config:
  aws:maxRetries:
    value: 12
