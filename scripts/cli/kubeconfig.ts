// Short-lived access for a person. The key is made here, and the cluster signs it.
import { KeyObject, randomUUID, webcrypto, X509Certificate } from "node:crypto";
import { Name, Pkcs10CertificateRequestGenerator } from "@peculiar/x509";
import { withUser } from "../../components/model/kubeadm/kubeconfig";
import type { OutputValues } from "../../components/types";
import type { Kubernetes } from "../remote/kubernetes";
import { retry } from "../remote/retry";
import { connect } from "./stack";

export interface Person {
  user: string;
  groups: string[];
  minutes: number;
}

const requests = "/apis/certificates.k8s.io/v1/certificatesigningrequests";
const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

export function signOnKubeconfig({ oidcKubeconfig }: OutputValues): string {
  if (!oidcKubeconfig) throw new Error("This cluster has no single sign-on. Set api.oidc, and run `pulumi up`.");
  return oidcKubeconfig;
}

export async function personalKubeconfig(outputs: OutputValues, person: Person): Promise<{ text: string; end: Date }> {
  const { request, key } = await signingRequest(person);
  const cert = await sign(connect(outputs), request, person.minutes);
  const text = withUser(outputs.kubeconfig, person.user, { cert, key });
  return { text, end: new Date(new X509Certificate(cert).validTo) };
}

export async function signingRequest({ user, groups }: Person): Promise<{ request: string; key: string }> {
  const keys = await webcrypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  // As typed values, because the library reads `#`, `\` and quotes in plain text as syntax.
  const name = new Name([...groups.map((group) => ({ O: [{ utf8String: group }] })), { CN: [{ utf8String: user }] }]);
  const request = await Pkcs10CertificateRequestGenerator.create({ name, keys, signingAlgorithm: algorithm });
  const key = KeyObject.from(keys.privateKey).export({ type: "sec1", format: "pem" }).toString();
  return { request: request.toString("pem"), key };
}

async function sign(api: Kubernetes, request: string, minutes: number): Promise<string> {
  const name = `kubeadm-aws-${randomUUID()}`;
  await api.create(requests, {
    metadata: { name },
    spec: {
      request: btoa(request),
      signerName: "kubernetes.io/kube-apiserver-client",
      expirationSeconds: minutes * 60,
      usages: ["digital signature", "client auth"],
    },
  });
  const conditions = [{ type: "Approved", status: "True", reason: "KubeadmAwsCommand" }];
  await api.patch(`${requests}/${name}/approval`, { status: { conditions } });
  return retry(api.clock, 60, async () => {
    const signed = await api.get<{ status: { certificate?: string } }>(`${requests}/${name}`);
    if (signed?.status.certificate) return atob(signed.status.certificate);
    throw new Error(`Nothing signed the CertificateSigningRequest ${name}. Look at kube-controller-manager.`);
  });
}
