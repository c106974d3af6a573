// Settings of sign-on and of pods' roles that are each valid, and wrong together.
import { error, type Finding, warning } from "../model/findings";
import { addonAccounts } from "../model/issuer";
import { dashed, issuerFlag, ownIssuer, valuesOf } from "../model/kubeadm/arguments";
import { oidcFlag } from "../model/kubeadm/oidc";
import type { Spec } from "../model/settings";

export function checkSignOn({ api: { oidc }, controlPlane, podIdentity }: Spec): Finding[] {
  if (!oidc) return [];
  const { apiServer } = controlPlane.extraArgs;
  const clashing = Object.keys(apiServer).filter((name) => /^oidc-/.test(dashed(name)) || dashed(name) === oidcFlag);
  const own = [ownIssuer, podIdentity.existingIssuer?.url, ...valuesOf(apiServer, issuerFlag)];
  return [
    ...clashing.map((name) =>
      error(
        "reserved-argument",
        `controlPlane.extraArgs.apiServer.${name}`,
        "The API server does not start with both this and api.oidc. Remove one of the two.",
      ),
    ),
    ...(own.includes(oidc.issuerUrl)
      ? [
          error(
            "invalid-setting",
            "api.oidc.issuerUrl",
            "This is the cluster's own issuer. Use your identity provider's.",
          ),
        ]
      : []),
  ];
}

export function checkPodRoles({ podIdentity: { enabled, roles, existingIssuer }, addons }: Spec): Finding[] {
  if (!enabled) {
    const unused = Object.keys(roles).length > 0 || existingIssuer;
    const message =
      "No pod gets a role while this is off. Set it to true, or remove the other settings of podIdentity.";
    return unused ? [error("invalid-setting", "podIdentity.enabled", message)] : [];
  }
  const owners = new Map<string, string>(
    (["cloudController", "ebsCsi"] as const).flatMap((addon) =>
      addons[addon] ? [[addonAccounts[addon], `addons.${addon}`]] : [],
    ),
  );
  return Object.entries(roles).flatMap(([name, { namespace, serviceAccount }]) => {
    const [path, account] = [`podIdentity.roles.${name}`, `${namespace}/${serviceAccount}`];
    const owner = owners.get(account);
    owners.set(account, owner ?? path);
    return owner
      ? error("invalid-setting", path, `${account} has a role from ${owner}, and can have only one. Remove this.`)
      : [];
  });
}

export function issuerRegion({ podIdentity }: Spec, region: string): Finding[] {
  if (!podIdentity.enabled || !/^(cn|us-gov)-/.test(region)) return [];
  const message = `CloudFront cannot serve the issuer from ${region}. Turn this off, and use a pool's iamPolicies.`;
  return [error("invalid-setting", "podIdentity.enabled", message)];
}

export function issuerLoss({ podIdentity: now }: Spec, applied: Spec | undefined): Finding[] {
  const before = applied?.podIdentity;
  if (!before?.enabled || (now.enabled && now.existingIssuer?.url === before.existingIssuer?.url)) return [];
  const message =
    "The cluster leaves its issuer. Workloads with the stack's roles are restarted. Other pods lose theirs within an " +
    "hour, and the roles of other stacks trust no later issuer. Move those first.";
  return [warning("issuer-left", now.enabled ? "podIdentity.existingIssuer" : "podIdentity.enabled", message)];
}
