{{- if .Values.netpol.enabled }}{{ fail "The lab's flannel chart cannot enforce NetworkPolicy: leave netpol.enabled off." }}{{ end }}
{{- $backend := dict "Type" .Values.flannel.backend }}
{{- with .Values.flannel.mtu }}{{ $_ := set $backend "MTU" (int .) }}{{ end }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: kube-flannel-cfg
  namespace: {{ .Release.Namespace }}
  labels: { app: flannel, tier: node }
data:
  net-conf.json: {{ dict "Network" .Values.podCidr "Backend" $backend | toJson | quote }}
  cni-conf.json: |
    {"cniVersion": "0.3.1", "name": "cbr0", "plugins": [
      {"type": "flannel", "delegate": {"isDefaultGateway": true, "hairpinMode": true}},
      {"type": "portmap", "capabilities": {"portMappings": true}}
    ]}
