import { onNode } from "./run";

interface Member {
  ID: string;
  name?: string;
  isLearner?: boolean;
  peerURLs: string[];
  clientURLs?: string[];
}

async function curl(node: string, port: number, request: string) {
  const pki = "/etc/kubernetes/pki/etcd";
  const tls = `--cacert ${pki}/ca.crt --cert ${pki}/healthcheck-client.crt --key ${pki}/healthcheck-client.key`;
  return JSON.parse(await onNode(node, `curl -fsS --max-time 10 ${tls} https://127.0.0.1:${port}/${request}`));
}

/** Calls the etcd that listens on `port` of a control plane. */
export function etcd<Reply>(node: string, port: number, path: string, body: object): Promise<Reply> {
  return curl(node, port, `v3/${path} -d '${JSON.stringify(body)}'`);
}

export function etcdVersions(node: string, port: number): Promise<{ etcdserver: string; etcdcluster: string }> {
  return curl(node, port, "version");
}

export async function listMembers(
  node: string,
  port: number,
  request: { linearizable?: true } = {},
): Promise<Member[]> {
  return (await etcd<{ members: Member[] }>(node, port, "cluster/member/list", request)).members;
}

export const memberName = ({ name, isLearner }: Member) => (isLearner ? "a learner" : name);

export async function members(node: string, port = 2379) {
  return (await listMembers(node, port, { linearizable: true })).map(memberName).sort();
}
