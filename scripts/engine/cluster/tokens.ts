// Bootstrap tokens. Each is made for one join.
import { randomInt } from "node:crypto";
import { tokenDescription } from "../../../components/model/kubeadm/node-configuration";
import type { Role } from "../../../components/model/machines";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";

const secrets = `${systemPath}/secrets`;
const type = "bootstrap.kubernetes.io/token";

// In a new cluster both roles join at once, and neither step may clear the other's tokens.
const descriptions: Record<Role, string> = {
  "control-plane": tokenDescription,
  worker: "kubeadm-aws: for one worker of the stack",
};

function randomText(length: number): string {
  return Array.from({ length }, () => randomInt(36).toString(36)).join("");
}

export async function createToken(api: Kubernetes, description: string, minutes: number): Promise<string> {
  const [id, secret] = [randomText(6), randomText(16)];
  await api.create(secrets, {
    metadata: { name: `bootstrap-token-${id}` },
    type,
    stringData: {
      description,
      "token-id": id,
      "token-secret": secret,
      expiration: new Date(api.clock.now() + minutes * 60_000).toISOString(),
      "usage-bootstrap-authentication": "true",
      "usage-bootstrap-signing": "true",
      "auth-extra-groups": "system:bootstrappers:kubeadm:default-node-token",
    },
  });
  return `${id}.${secret}`;
}

export async function withToken<Result>(
  api: Kubernetes,
  role: Role,
  work: (token: string) => Promise<Result>,
): Promise<Result> {
  const token = await createToken(api, descriptions[role], 30);
  try {
    return await work(token);
  } finally {
    // If this fails, the token still expires, and the next step clears it.
    await api.delete(`${secrets}/bootstrap-token-${token.slice(0, 6)}`).catch(() => undefined);
  }
}

/** Deletes the tokens that a killed step left. Other people's stay. */
export async function clearTokens(api: Kubernetes, role: Role): Promise<void> {
  const tokens = await api.list<{ metadata: Metadata; data?: Record<string, string> }>(secrets, {
    fieldSelector: `type=${type}`,
  });
  for (const { metadata, data } of tokens) {
    const description = Buffer.from(data?.description ?? "", "base64").toString();
    if (description === descriptions[role]) await api.delete(`${secrets}/${metadata.name}`);
  }
}
