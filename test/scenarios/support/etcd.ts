import { onNode } from "./run";

interface Member {
  ID: string;
  name?: string;
  isLearner?: boolean;
  peerURLs: string[];
  clientURLs?: string[];
}

const pki = "/etc/kubernetes/pki/etcd";
const tls = `--cacert ${pki}/ca.crt --cert ${pki}/healthcheck-client.crt --key ${pki}/healthcheck-client.key`;

async function curl(node: string, port: number, request: string) {
  return JSON.parse(await onNode(node, `curl -fsS --max-time 10 ${tls} https://127.0.0.1:${port}/${request}`));
}

/** Calls the etcd that listens on `port` of a control plane. */
export function etcd<Reply>(node: string, port: number, path: string, body: object): Promise<Reply> {
  return curl(node, port, `v3/${path} -d '${JSON.stringify(body)}'`);
}

/** The same for the main etcd, with its refusals too. The status is 0 if it gives no answer. */
export async function askEtcd(node: string, path: string, body: object) {
  const request = `https://127.0.0.1:2379/v3/${path} -d '${JSON.stringify(body)}'`;
  const printed = await onNode(node, `curl -s --max-time 10 --write-out '\\n%{http_code}' ${tls} ${request} || true`);
  return { status: Number(printed.slice(-3)), body: JSON.parse(printed.slice(0, -3).trim() || "{}") };
}

export function etcdVersions(node: string, port: number): Promise<{ etcdserver: string; etcdcluster: string }> {
  return curl(node, port, "version");
}

/** Whether the member has saved a checkpoint that is past the start of its log. */
export async function hasCheckpoint(node: string, data: string): Promise<boolean> {
  const files = await onNode(node, `ls ${data}/member/snap`);
  return [...files.matchAll(/-([0-9a-f]+)\.snap$/gm)].some(([, index]) => parseInt(index, 16) > 10_000);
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
