import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { addonAccounts, discoveryDocument, issuerPaths, keySetDocument, stsAudience } from "../model/issuer";
import { tags } from "../model/tags";
import type { Plan } from "../resolve/plan";
import { addonStatements } from "./addon-rights";
import { createIssuer, existingIssuer, type Issuer } from "./issuer";
import { attachPolicies, policyOf } from "./node-role";

export interface PodIdentityArgs {
  plan: Plan;
  /** The public keys that tokens may be signed with. */
  tokenKeys: pulumi.Output<string>[];
}

/** The issuer that AWS trusts, and the roles of pods: the user's, and those of the add-ons that call AWS. */
export class PodIdentity extends Component {
  readonly issuer: Issuer;
  /** Of `podIdentity.roles`, by name. */
  readonly roleArns: Record<string, pulumi.Output<string>> = {};
  /** Of all, by `NAMESPACE/SERVICE_ACCOUNT`. */
  readonly roles: Record<string, pulumi.Output<string>> = {};

  constructor(
    name: string,
    private readonly args: PodIdentityArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("PodIdentity", name, opts);
    const { spec, clusterId, sources, region } = args.plan;
    const { existingIssuer: existing, keepIssuer, roles } = spec.podIdentity;
    const kept = { parent: this, retainOnDelete: keepIssuer || undefined };
    this.issuer = existing ? existingIssuer(existing, this) : createIssuer(`${name}-issuer`, clusterId, kept);
    this.publish(`${name}-issuer`, kept);
    for (const [own, { namespace, serviceAccount, policies }] of Object.entries(roles)) {
      const role = this.createRole(`${name}-pod-${own}`, `${namespace}/${serviceAccount}`);
      attachPolicies(`${name}-pod-${own}`, role.name, policies, sources, this);
      this.roleArns[own] = role.arn;
    }
    for (const [addon, statements] of addonStatements(spec, clusterId, region)) {
      const role = this.createRole(`${name}-${addon}`, addonAccounts[addon]);
      new aws.iam.RolePolicy(
        `${name}-${addon}`,
        { role: role.name, policy: policyOf(...statements) },
        { parent: this },
      );
    }
    this.registerOutputs();
  }

  private publish(name: string, opts: pulumi.CustomResourceOptions): void {
    const { url, bucket, region } = this.issuer;
    const documents = {
      discovery: url.apply(discoveryDocument),
      keys: pulumi.all(this.args.tokenKeys).apply(keySetDocument),
    };
    for (const part of ["discovery", "keys"] as const) {
      const object = { bucket, region, key: issuerPaths[part], content: documents[part] };
      new aws.s3.BucketObjectv2(`${name}-${part}`, { ...object, contentType: "application/json" }, opts);
    }
  }

  private createRole(name: string, account: string): aws.iam.Role {
    const { url, providerArn } = this.issuer;
    const claims = url.apply((issuer) => {
      const host = issuer.replace("https://", "");
      return { [`${host}:sub`]: `system:serviceaccount:${account.replace("/", ":")}`, [`${host}:aud`]: stsAudience };
    });
    const assumeRolePolicy = policyOf({
      Principal: { Federated: providerArn },
      Action: "sts:AssumeRoleWithWebIdentity",
      Condition: { StringEquals: claims },
    });
    const role = new aws.iam.Role(
      name,
      { assumeRolePolicy, tags: tags(this.args.plan.clusterId, "pods") },
      { parent: this },
    );
    this.roles[account] = role.arn;
    return role;
  }
}
