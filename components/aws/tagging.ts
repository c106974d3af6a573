// The user's tags and the add-ons', put on the stack's AWS resources as they are declared.
import type * as pulumi from "@pulumi/pulumi";
import type { Spec } from "../model/settings";
import { purpose, type Purpose } from "../model/tags";
import { isMap } from "../model/tidy";
import { addonTags } from "./addon-rights";

export function tagging(planned: () => { spec: Spec; clusterId: string } | undefined): pulumi.ResourceTransformation {
  return ({ type, props, opts }) => {
    const { spec, clusterId = "" } = planned() ?? {};
    const { tags: own = {}, rootBlockDevice: disk, ebsBlockDevices: more } = props as Record<string, unknown>;
    // The SDK lists every input of a type, whether or not it is set.
    if (!spec || !type.startsWith("aws:") || !("tags" in props) || !isMap(own)) return undefined;
    const kind = (own as { [purpose]?: Purpose })[purpose];
    const added = { ...spec.tags, ...(kind && addonTags(spec, clusterId, kind)) };
    if (Object.keys(added).length === 0) return undefined;
    const tagged = { ...props, tags: { ...added, ...own } };
    if (!isMap(disk) || Object.keys(spec.tags).length === 0) return { props: tagged, opts };
    // Not by `volumeTags`, which would also overwrite the tags of the volumes that pods attach.
    const withTags = (device: object): object => ({ ...device, tags: { ...spec.tags, ...own } });
    const ebsBlockDevices = Array.isArray(more) ? more.map(withTags) : undefined;
    return { props: { ...tagged, rootBlockDevice: withTags(disk), ebsBlockDevices }, opts };
  };
}
