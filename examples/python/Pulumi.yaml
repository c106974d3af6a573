name: python-cluster
description: A cluster from Python
runtime:
  name: python
  options:
    toolchain: pip
    virtualenv: venv
config:
  aws:maxRetries:
    value: 12
