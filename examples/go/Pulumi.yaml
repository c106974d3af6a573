name: go-cluster
description: A cluster from Go
runtime: go
config:
  aws:maxRetries:
    value: 12
