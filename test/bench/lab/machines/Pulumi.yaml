name: machines
runtime: { name: nodejs, options: { typescript: false, nodeargs: --require tsx/cjs } }
main: index.ts
