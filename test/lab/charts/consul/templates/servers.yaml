{{- $name := printf "%s-server" .Release.Name }}
apiVersion: v1
kind: Service
metadata: { name: {{ $name }} }
spec:
  clusterIP: None
  # No server is ready before they have found each other.
  publishNotReadyAddresses: true
  selector: { app: {{ $name }} }
  ports:
    - { name: server, port: 8300 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata: { name: {{ $name }} }
spec:
  replicas: {{ .Values.replicas }}
  serviceName: {{ $name }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: { app: {{ $name }} }
  template:
    metadata:
      labels: { app: {{ $name }} }
    spec:
      nodeSelector: {{ toJson .Values.nodeSelector }}
      affinity:
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            - topologyKey: kubernetes.io/hostname
              labelSelector:
                matchLabels: { app: {{ $name }} }
      terminationGracePeriodSeconds: 5
      volumes:
        - { name: data, emptyDir: {} }
      containers:
        - name: consul
          image: mirror.lab.invalid/lab/consul:{{ .Chart.AppVersion }}
          command:
            - consul
            - agent
            - -server
            - -bootstrap-expect={{ .Values.replicas }}
            - -data-dir=/data
            - -bind=$(POD_IP)
            # An agent stops trying once any join works, even with itself, so all join the same one.
            - -retry-join={{ $name }}-0.{{ $name }}.{{ .Release.Namespace }}.svc.cluster.local
            - -retry-interval=2s
            - -hcl=disable_update_check = true
          env:
            - { name: POD_IP, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
          volumeMounts:
            - { name: data, mountPath: /data }
          resources:
            requests: { cpu: 100m, memory: 100Mi }
          readinessProbe:
            exec:
              command: [sh, -c, "curl -fsS http://127.0.0.1:8500/v1/status/leader | grep -q :8300"]
            periodSeconds: 3
            timeoutSeconds: 5
