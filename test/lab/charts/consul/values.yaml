replicas: 3
nodeSelector: {}
