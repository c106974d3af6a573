import { eventsPorts, metricsUrl } from "../../../components/model/kubeadm/cluster-configuration";

export interface Peer {
  name: string;
  address: string;
}

const pki = "/etc/kubernetes/pki/etcd";
const data = "/var/lib/etcd-events";

/**
 * The static pod of one Events etcd member; the machine fills in the image. It has neither the labels nor the
 * annotation by which kubeadm finds its own etcd. With no `others` it founds a cluster, whose id `token` makes unique.
 */
export function eventsPod(self: Peer, others: Peer[], token = "events"): object {
  const peerUrl = ({ address }: Peer): string => `https://${address}:${eventsPorts.peer}`;
  const clientUrl = `https://${self.address}:${eventsPorts.client}`;
  const flags = {
    name: self.name,
    "data-dir": data,
    "listen-client-urls": `https://127.0.0.1:${eventsPorts.client},${clientUrl}`,
    "advertise-client-urls": clientUrl,
    "listen-peer-urls": peerUrl(self),
    "initial-advertise-peer-urls": peerUrl(self),
    "listen-metrics-urls": metricsUrl(eventsPorts),
    "initial-cluster": [self, ...others].map((peer) => `${peer.name}=${peerUrl(peer)}`).join(","),
    "initial-cluster-state": others.length > 0 ? "existing" : "new",
    "initial-cluster-token": token,
    "snapshot-count": 10000,
    "client-cert-auth": true,
    "cert-file": `${pki}/server.crt`,
    "key-file": `${pki}/server.key`,
    "trusted-ca-file": `${pki}/ca.crt`,
    "peer-client-cert-auth": true,
    "peer-cert-file": `${pki}/peer.crt`,
    "peer-key-file": `${pki}/peer.key`,
    "peer-trusted-ca-file": `${pki}/ca.crt`,
  };
  const httpGet = { host: "127.0.0.1", port: eventsPorts.metrics, path: "/livez" };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "etcd-events", namespace: "kube-system", labels: { component: "etcd-events" } },
    spec: {
      hostNetwork: true,
      priorityClassName: "system-node-critical",
      securityContext: { seccompProfile: { type: "RuntimeDefault" } },
      containers: [
        {
          name: "etcd",
          command: ["etcd", ...Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`)],
          // The limit keeps a flood of Events from taking the main etcd's memory.
          resources: { requests: { cpu: "50m", memory: "100Mi" }, limits: { memory: "1Gi" } },
          livenessProbe: { httpGet, initialDelaySeconds: 60, timeoutSeconds: 15, failureThreshold: 8 },
          volumeMounts: [
            { name: "data", mountPath: data },
            { name: "pki", mountPath: pki, readOnly: true },
          ],
        },
      ],
      volumes: [
        { name: "data", hostPath: { path: data, type: "DirectoryOrCreate" } },
        { name: "pki", hostPath: { path: pki, type: "DirectoryOrCreate" } },
      ],
    },
  };
}
