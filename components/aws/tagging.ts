// The user's tags and the add-ons', put on the stack's AWS resources as they are declared.
import type * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../spec/settings";
import { isMap } from "../spec/tidy";
import { addonTags } from "./addon-rights";

type Kind = Parameters<typeof addonTags>[2];

/** By the resource's type and the last part of its Name. */
const kinds: [string, RegExp, Kind][] = [
  ["aws:ec2/instance:Instance", /-\d+$/, "instance"],
  ["aws:ec2/securityGroup:SecurityGroup", /\/worker$/, "worker-group"],
  ["aws:ec2/subnet:Subnet", /\/public-[^/]+$/, "public-subnet"],
  ["aws:ec2/subnet:Subnet", /\/private-[^/]+$/, "private-subnet"],
];

export function tagging(spec: Spec, clusterId: () => string): pulumi.ResourceTransformation {
  return ({ type, props, opts }) => {
    const { tags: own = {}, rootBlockDevice: disk } = props as Record<string, unknown>;
    // The SDK lists every input of a type, whether or not it is set.
    if (!type.startsWith("aws:") || !("tags" in props) || !isMap(own)) return undefined;
    const [, , kind] = kinds.find(([wanted, name]) => wanted === type && name.test(String(own.Name))) ?? [];
    const added = { ...spec.tags, ...(kind && addonTags(spec, clusterId(), kind)) };
    if (Object.keys(added).length === 0) return undefined;
    const tagged = { ...props, tags: { ...added, ...own } };
    if (!isMap(disk) || Object.keys(spec.tags).length === 0) return { props: tagged, opts };
    // Not by `volumeTags`, which would also overwrite the tags of the volumes that pods attach.
    return { props: { ...tagged, rootBlockDevice: { ...disk, tags: { ...spec.tags, ...own } } }, opts };
  };
}
