// How the API servers know a person by a token of the company's identity provider.
import { createHash } from "node:crypto";
import { minor } from "semver";
import type { Spec } from "../settings";
import type { ApiServerPart } from "./audit";
import { toYaml } from "./yaml";

export const oidcFlag = "authentication-config";

const folder = "/etc/kubernetes/authentication";

// Names get no prefix, so that bindings read as they do at the provider. So the cluster's own must be out of its reach.
const ownNames = "^(system:|kubeadm(-aws)?:|kubernetes-(super-)?admin$|kube-apiserver-kubelet-client$)";
const isOwn = (name: string): string => `${name}.matches('${ownNames}')`;

const userValidationRules = [
  { expression: `!${isOwn("user.username")}`, message: "This name is the cluster's own." },
  { expression: `!user.groups.exists(group, ${isOwn("group")})`, message: "A group's name is the cluster's own." },
];

export function oidcOf({ api: { oidc }, kubernetesVersion }: Spec): ApiServerPart {
  if (!oidc) return { flags: {}, volumes: [], files: {} };
  const { issuerUrl: url, clientId, caCertificate: certificateAuthority, usernameClaim, groupsClaim } = oidc;
  const claimMappings = { username: { claim: usernameClaim, prefix: "" }, groups: { claim: groupsClaim, prefix: "" } };
  const content = toYaml({
    apiVersion: `apiserver.config.k8s.io/${minor(kubernetesVersion) < 34 ? "v1beta1" : "v1"}`,
    kind: "AuthenticationConfiguration",
    jwt: [{ issuer: { url, audiences: [clientId], certificateAuthority }, claimMappings, userValidationRules }],
  });
  // With a new name the server restarts, and can go back to the old one.
  const file = `${folder}/${createHash("sha256").update(content).digest("hex").slice(0, 16)}.yaml`;
  return {
    flags: { [oidcFlag]: file },
    volumes: [{ name: "authentication", hostPath: folder, mountPath: folder, readOnly: true }],
    files: { [file]: content },
  };
}
