// The pods and the Service of a network test.
import type { Metadata } from "../../remote/kubernetes";

export const probeLabel = "kubeadm-aws/probe";
export const probePort = 5353;

/** Longer than any test, so that only a killed one's objects get this old. */
export const probeSeconds = 900;

export function probeService(name: string): object {
  return {
    metadata: { name, labels: { [probeLabel]: name } },
    spec: { selector: { [probeLabel]: name }, ports: [{ port: probePort }] },
  };
}

/** `image` is CoreDNS's, which every cluster can pull. With no configuration it only listens and answers. */
export function probePod(name: string, nodeName: string, image: string, service: Metadata): object {
  const container = {
    name: "probe",
    image,
    args: ["-dns.port", String(probePort)],
    // It asks for nothing, so that it fits on a full node and evicts no pod.
    resources: { requests: { cpu: "0", memory: "0" }, limits: { cpu: "1", memory: "128Mi" } },
    securityContext: {
      runAsNonRoot: true,
      runAsUser: 65532,
      readOnlyRootFilesystem: true,
      allowPrivilegeEscalation: false,
      // The program's file asks for this one, and does not start without it.
      capabilities: { drop: ["ALL"], add: ["NET_BIND_SERVICE"] },
      seccompProfile: { type: "RuntimeDefault" },
    },
  };
  // With an owner, one that is left behind does not block a drain.
  const owner = { apiVersion: "v1", kind: "Service", name: service.name, uid: service.uid, controller: true };
  return {
    metadata: { name, labels: { [probeLabel]: service.name }, ownerReferences: [owner] },
    spec: {
      nodeName,
      tolerations: [{ operator: "Exists" }],
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      activeDeadlineSeconds: probeSeconds,
      terminationGracePeriodSeconds: 1,
      containers: [container],
    },
  };
}
