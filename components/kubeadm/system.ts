import * as pulumi from "@pulumi/pulumi";
import type { Foundation } from "../foundation";
import { volumeParameters } from "../model/aws-addons-values";
import { valueAt } from "../model/chart-values";
import { dnsReplicas } from "../model/kubeadm/coredns";
import type { ControlPlane } from "./control-plane";
import { epoch, step } from "./step";
import type { Workers } from "./workers";

/** The step that looks after what the stack has in kube-system, once the Nodes are the wanted ones. */
export function createSystem(
  name: string,
  { plan: { spec, region }, pki, podIdentity }: Foundation,
  { controlPlane, workers }: { controlPlane: ControlPlane; workers: Workers },
  parent: pulumi.Resource,
): pulumi.Resource {
  const { ebsCsi, ebsCsiRelease } = spec.addons;
  const ownClass = ebsCsi && valueAt(ebsCsiRelease.values, ["storageClasses"]) === undefined;
  const own = pulumi.output({
    dnsReplicas: dnsReplicas(spec),
    adminGroups: spec.api.oidc?.adminGroups,
    podIdentity: podIdentity && {
      region,
      issuer: podIdentity.issuer.url,
      roles: podIdentity.roles,
      serving: pki.loopbackServer(`${name}-pod-identity`),
    },
    volumeParameters: ownClass ? volumeParameters(spec) : undefined,
  });
  const input = pulumi.all([controlPlane.input, own]).apply(([shared, rest]) => ({ ...shared, ...rest }));
  const epochs = [...workers.epochs, epoch(`${name}-system`, own, { parent })];
  return step(name, "system", input, epochs, { parent, dependsOn: [workers.converged] });
}
