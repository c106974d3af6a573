{{- $flannel := .Values.flannel }}
{{- $image := printf "%s:%s" $flannel.image.repository $flannel.image.tag }}
{{- /* Like upstream's, it has no checksum of the ConfigMap: changing only that restarts nothing. */}}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: kube-flannel-ds
  namespace: {{ .Release.Namespace }}
  labels: { app: flannel, tier: node }
spec:
  selector:
    matchLabels: { app: flannel }
  template:
    metadata:
      labels: { app: flannel, tier: node }
    spec:
      serviceAccountName: flannel
      hostNetwork: true
      priorityClassName: system-node-critical
      tolerations: {{ toJson $flannel.tolerations }}
      volumes:
        - { name: settings, configMap: { name: kube-flannel-cfg } }
        - { name: plugins, hostPath: { path: /opt/cni/bin } }
        - { name: networks, hostPath: { path: /etc/cni/net.d } }
        - { name: state, hostPath: { path: /run/flannel } }
      initContainers:
        - name: install-cni-plugin
          image: {{ $flannel.flannel_cni.image.repository }}:{{ $flannel.flannel_cni.image.tag }}
          command: [install, /flannel, /opt/cni/bin/]
          volumeMounts:
            - { name: plugins, mountPath: /opt/cni/bin }
        - name: install-cni
          image: {{ $image }}
          command: [/opt/bin/install-conf, /etc/kube-flannel/cni-conf.json, /etc/cni/net.d/10-flannel.conflist]
          volumeMounts:
            - { name: settings, mountPath: /etc/kube-flannel }
            - { name: networks, mountPath: /etc/cni/net.d }
      containers:
        - name: kube-flannel
          image: {{ $image }}
          command: {{ concat (list "/opt/bin/flanneld") $flannel.args (list (printf "--healthz-port=%d" (int $flannel.healthz.port))) | toJson }}
          env:
            - { name: POD_NAME, valueFrom: { fieldRef: { fieldPath: metadata.name } } }
            - { name: POD_NAMESPACE, valueFrom: { fieldRef: { fieldPath: metadata.namespace } } }
          securityContext:
            capabilities: { add: [NET_ADMIN, NET_RAW] }
          resources:
            requests: { cpu: 100m, memory: 50Mi }
          volumeMounts:
            - { name: settings, mountPath: /etc/kube-flannel }
            - { name: state, mountPath: /run/flannel }
          {{- with $flannel.healthz.port }}
          ports:
            - { name: healthz, containerPort: {{ int . }} }
          # A startup probe, because it stops once it has passed and so costs nothing afterwards.
          startupProbe:
            httpGet: { path: /readyz, port: healthz }
            periodSeconds: 1
            failureThreshold: 330
          {{- end }}
