// What AWS reads in order to check a ServiceAccount's token, and the ServiceAccounts of the add-ons.
import { createHash, createPublicKey } from "node:crypto";

export const stsAudience = "sts.amazonaws.com";
export const issuerPaths = { discovery: ".well-known/openid-configuration", keys: "openid/v1/jwks" };

/** As the API server names the key in a token's header. */
export function keyIdOf(publicPem: string): string {
  const der = createPublicKey(publicPem).export({ type: "spki", format: "der" });
  return createHash("sha256").update(der).digest("base64url");
}

export function keySetDocument(publicPems: string[]): string {
  const keys = publicPems.map((pem) => ({
    ...createPublicKey(pem).export({ format: "jwk" }),
    ...{ use: "sig", alg: "RS256", kid: keyIdOf(pem) },
  }));
  return JSON.stringify({ keys });
}

export function discoveryDocument(issuer: string): string {
  return JSON.stringify({
    issuer,
    jwks_uri: `${issuer}/${issuerPaths.keys}`,
    authorization_endpoint: "urn:kubernetes:programmatic_authorization",
    response_types_supported: ["id_token"],
    subject_types_supported: ["public"],
    id_token_signing_alg_values_supported: ["RS256"],
    claims_supported: ["sub", "iss"],
  });
}

/** By the add-on's setting, as `NAMESPACE/NAME`. These are their charts' defaults. */
export const addonAccounts = {
  cloudController: "kube-system/cloud-controller-manager",
  ebsCsi: "kube-system/ebs-csi-controller-sa",
};
