// The account's rules for IAM, put on every role and instance profile of the stack as it is declared.
import type * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../model/settings";

export function roleRules(planned: () => { spec: Spec } | undefined): pulumi.ResourceTransformation {
  return ({ type, props, opts }) => {
    const { path = "/", permissionsBoundary } = planned()?.spec.iam ?? {};
    const placed = { ...props, ...(path !== "/" && { path }) };
    if (type === "aws:iam/role:Role") return { props: { ...placed, permissionsBoundary }, opts };
    return type === "aws:iam/instanceProfile:InstanceProfile" ? { props: placed, opts } : undefined;
  };
}
