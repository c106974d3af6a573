// Kubernetes objects, with the fields that scenarios read.
import { get } from "./run";

interface Metadata {
  name: string;
  namespace?: string;
  uid: string;
  labels: Record<string, string>;
  annotations: Record<string, string>;
}

export interface KubeNode {
  metadata: Metadata;
  spec: { unschedulable?: boolean; taints?: { key: string; value?: string; effect: string }[] };
  status: {
    conditions: { type: string; status: string }[];
    addresses: { type: string; address: string }[];
    nodeInfo: { kubeletVersion: string };
  };
}

interface Pod {
  metadata: Metadata;
  spec: { nodeName?: string };
  status: { podIP?: string; containerStatuses: { state: { running?: object; waiting?: { message: string } } }[] };
}

interface Secret {
  metadata: Metadata;
  data: Record<string, string>;
}

export const nodes = async (...flags: string[]): Promise<KubeNode[]> => (await get("nodes", ...flags)).items;
export const listPods = async (...flags: string[]): Promise<Pod[]> => (await get("pods", ...flags)).items;
export const listSecrets = async (...flags: string[]): Promise<Secret[]> => (await get("secrets", ...flags)).items;

/** The addresses behind the `kubernetes` Service. */
export const apiEndpoints = async (): Promise<{ addresses: string[] }[]> =>
  (await get("endpointslice", "kubernetes")).endpoints;

export const isReady = ({ status }: KubeNode) =>
  status.conditions.some((c) => c.type === "Ready" && c.status === "True");
export const internalIp = ({ status }: KubeNode) => status.addresses.find(({ type }) => type === "InternalIP")?.address;
export const taintKeys = ({ spec }: KubeNode) => (spec.taints ?? []).map(({ key }) => key).sort();
