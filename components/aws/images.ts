import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { RegionFacts } from "../checks/region";
import { known } from "../component";
import { imageName, type Kind } from "../spec/machines";
import type { Spec } from "../spec/settings";

const official = {
  "ubuntu-24.04": {
    owner: "099720109477",
    name: "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-ARCH-server-*",
    user: "ubuntu",
  },
  "debian-13": { owner: "136693071363", name: "debian-13-ARCH-*", user: "admin" },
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
  const find = async ({ path, image, instanceType }: Kind): Promise<[string, string]> => {
    const { architecture } = known(region.instanceTypes, instanceType);
    const key = `${imageName(image)} ${architecture}`;
    if (!asked.has(key)) asked.set(key, newestImage(image, architecture, opts));
    return [path, await known(asked, key)];
  };
  return new Map(await Promise.all(kinds.map(find)));
}

async function newestImage(image: Spec["image"], architecture: string, opts: pulumi.InvokeOptions): Promise<string> {
  if (image.id) return image.id;
  const { owner, name } = official[image.os];
  const filters = [{ name: "name", values: [name.replace("ARCH", architecture)] }];
  return (await aws.ec2.getAmi({ owners: [owner], filters, mostRecent: true }, opts)).id;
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
