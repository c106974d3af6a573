import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { RegionFacts } from "../checks/region";
import { known } from "../component";
import { imageName, type Kind } from "../model/machines";
import { isWaiting, type Spec } from "../model/settings";
import { blame } from "./blame";
import { partitionOf } from "./region";

interface Official {
  /** The publisher's account, by partition. */
  owners: Record<string, string> & { aws: string };
  name: string;
  user: string;
}

const official: Record<Spec["image"]["os"], Official> = {
  "ubuntu-24.04": {
    owners: { aws: "099720109477", "aws-us-gov": "513442679011", "aws-cn": "837727238323" },
    name: "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-ARCH-server-*",
    user: "ubuntu",
  },
  "debian-13": { owners: { aws: "136693071363" }, name: "debian-13-ARCH-*", user: "admin" },
};

export function loginUser(image: Spec["image"]): string {
  return image.user ?? official[image.os].user;
}

/** The AMI for a machine made today, by its kind's path. */
export async function newestImages(
  kinds: Kind[],
  region: RegionFacts,
  opts: pulumi.InvokeOptions,
): Promise<Map<string, string>> {
  const asked = new Map<string, Promise<string>>();
  const find = async (kind: Kind): Promise<[string, string]> => {
    const { architecture } = known(region.instanceTypes, kind.instanceType);
    const key = `${imageName(kind.image)} ${architecture}`;
    if (!asked.has(key)) asked.set(key, newestImage(kind, architecture, region.name, opts));
    return [kind.path, await known(asked, key)];
  };
  return new Map(await Promise.all(kinds.map(find)));
}

async function newestImage(
  { image, imagePath }: Kind,
  architecture: string,
  region: string,
  opts: pulumi.InvokeOptions,
): Promise<string> {
  if (image.id) return image.id;
  const { owners, name } = official[image.os];
  const filters = [{ name: "name", values: [name.replace("ARCH", architecture)] }];
  const query = { owners: [owners[partitionOf(region)] ?? owners.aws], filters, mostRecent: true };
  const problem = `No ${image.os} image for ${architecture} can be read in ${region}. If there is none, set ${imagePath}.id.`;
  return (await aws.ec2.getAmi(query, opts).catch(blame(`${imagePath}.os`, problem))).id;
}

/** By id. It leaves out one that AWS no longer lists, which does not matter to the machines that run it. */
export async function ownImageArchitectures(kinds: Kind[], opts: pulumi.InvokeOptions): Promise<Map<string, string>> {
  const describe = async (id: string): Promise<[string, string][]> => {
    const filters = [{ name: "image-id", values: [id] }];
    const found = await aws.ec2.getAmi({ filters, includeDeprecated: true }, opts).catch(() => undefined);
    return found?.architecture ? [[id, found.architecture.replace("x86_64", "amd64")]] : [];
  };
  const ids = new Set(kinds.flatMap(({ image }) => image.id ?? []));
  return new Map((await Promise.all([...ids].map(describe))).flat());
}

/** A launch template must name the root disk in order to size it. Unlike a slot, a scaling pool needs its image to last. */
export async function rootDevices(
  spec: Spec,
  kinds: Kind[],
  images: Map<string, string>,
  opts: pulumi.InvokeOptions,
): Promise<Map<string, string>> {
  const find = async ({ path, imagePath }: Kind): Promise<[string, string]> => {
    // Any name will do for a preview that does not know the image.
    if (isWaiting(spec, `${imagePath}.id`)) return [path, "/dev/sda1"];
    const query = { filters: [{ name: "image-id", values: [known(images, path)] }], includeDeprecated: true };
    const problem = `AWS does not list this image, so ${path} could launch no machine. Choose another.`;
    return [path, (await aws.ec2.getAmi(query, opts).catch(blame(`${imagePath}.id`, problem))).rootDeviceName];
  };
  const scaling = Object.entries(spec.workers).flatMap(([pool, { scaling }]) => (scaling ? `workers.${pool}` : []));
  return new Map(await Promise.all(kinds.filter(({ path }) => scaling.includes(path)).map(find)));
}
