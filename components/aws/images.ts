import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { InstanceTypeFacts } from "../checks/region";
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

/** The AMI for a machine made today. */
export async function newestImage(
  image: Spec["image"],
  architecture: InstanceTypeFacts["architecture"],
  opts: pulumi.InvokeOptions,
): Promise<string> {
  if (image.id) return image.id;
  const { owner, name } = official[image.os];
  const filters = [{ name: "name", values: [name.replace("ARCH", architecture)] }];
  return (await aws.ec2.getAmi({ owners: [owner], filters, mostRecent: true }, opts)).id;
}

/** Undefined without image.id. Also if AWS no longer lists it, which does not matter to the machines that run it. */
export async function ownImageArchitecture(
  image: Spec["image"],
  opts: pulumi.InvokeOptions,
): Promise<string | undefined> {
  if (!image.id) return undefined;
  const filters = [{ name: "image-id", values: [image.id] }];
  const found = await aws.ec2.getAmi({ filters, includeDeprecated: true }, opts).catch(() => undefined);
  return found?.architecture?.replace("x86_64", "amd64");
}
