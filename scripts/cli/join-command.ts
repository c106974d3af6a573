import { createHash, X509Certificate } from "node:crypto";
import type { OutputValues } from "../../components/types";
import { createToken } from "../engine/cluster/tokens";
import { connect } from "./stack";

/** The command that joins a worker from outside the stack, with a new token that lasts `minutes`. */
export async function joinCommand(outputs: OutputValues, minutes: number): Promise<string> {
  const token = await createToken(connect(outputs), "kubeadm-aws: made by join-command", minutes);
  const publicKey = new X509Certificate(outputs.caCertificate).publicKey.export({ type: "spki", format: "der" });
  const hash = createHash("sha256").update(publicKey).digest("hex");
  const { host } = new URL(outputs.internalApiEndpoint);
  return `kubeadm join ${host} --token ${token} --discovery-token-ca-cert-hash sha256:${hash}`;
}
