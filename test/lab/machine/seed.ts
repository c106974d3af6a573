// What EC2 tells a new machine about itself.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { stringify } from "yaml";
import { MACHINES_PORT, METADATA_PORT } from "../cloud/api";
import type { Instance, Vpc } from "../cloud/model";
import { MIRROR_NAME, resolverOf } from "../network/addresses";

export function hostnameOf(instance: Instance): string {
  return `ip-${instance.interfaces[0]?.address.replaceAll(".", "-")}`;
}

export function seed(root: string, instance: Instance, vpc: Vpc): void {
  const aws = `http://${MIRROR_NAME}:${MACHINES_PORT}`;
  const files = {
    "var/lib/cloud/seed/nocloud/user-data": Buffer.from(instance.userDataBase64, "base64"),
    "var/lib/cloud/seed/nocloud/meta-data": stringify({
      "instance-id": instance.id,
      "local-hostname": hostnameOf(instance),
      "public-keys": instance.publicKey ? [instance.publicKey] : [],
    }),
    "etc/cloud/cloud.cfg.d/91-user.cfg": stringify({ system_info: { default_user: { name: instance.loginUser } } }),
    "etc/environment": [
      ...["S3", "ECR", "CLOUDWATCH", "EC2", "AUTO_SCALING"].map((service) => `AWS_ENDPOINT_URL_${service}=${aws}\n`),
      `AWS_EC2_METADATA_SERVICE_ENDPOINT=http://127.0.0.1:${METADATA_PORT}\n`,
    ].join(""),
    "etc/resolv.conf": `nameserver ${resolverOf(vpc.cidr)}\n`,
  };
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
}
