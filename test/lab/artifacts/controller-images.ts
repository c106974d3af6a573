// The images of the AWS controllers, which have no stand-ins. The tags are those that their charts ask for.
import { basename, join } from "node:path";
import { MACHINES_PORT, METADATA_PORT } from "../cloud/api";
import { MIRROR_NAME } from "../network/addresses";
import { isProgram, type RealParts } from "../real-parts";
import type { LayerBuilder } from "./layers";
import type { Image } from "./oci";

const NAMES: Record<string, string[]> = {
  "aws-cloud-controller-manager": ["v1.33.4", "v1.34.3"].map(
    (tag) => `registry.k8s.io/provider-aws/cloud-controller-manager:${tag}`,
  ),
  "aws-ebs-csi-driver": ["public.ecr.aws/ebs-csi-driver/aws-ebs-csi-driver:v1.64.0"],
  "csi-provisioner": ["public.ecr.aws/csi-components/csi-provisioner:v6.3.0-eksbuild.4"],
  "csi-attacher": ["public.ecr.aws/csi-components/csi-attacher:v4.12.0-eksbuild.5"],
  "csi-resizer": ["public.ecr.aws/csi-components/csi-resizer:v2.2.1-eksbuild.3"],
  "csi-node-driver-registrar": ["public.ecr.aws/csi-components/csi-node-driver-registrar:v2.17.0-eksbuild.5"],
  livenessprobe: ["public.ecr.aws/csi-components/livenessprobe:v2.19.0-eksbuild.5"],
};

/** Left alone, the programs would look for AWS's own addresses. */
export const ENDPOINTS = [
  `AWS_ENDPOINT_URL=http://${MIRROR_NAME}:${MACHINES_PORT}`,
  `AWS_EC2_METADATA_SERVICE_ENDPOINT=http://127.0.0.1:${METADATA_PORT}`,
];

/** For an image with the layer `trust`, whose program calls one of AWS's own names whatever it is told. */
export const TRUSTED = ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"].map((name) => `${name}=/usr/local/bin/cert.pem`);

export async function controllerImages(layer: LayerBuilder, tls: string, real: RealParts): Promise<Image[]> {
  const images: Image[] = [];
  for (const program of [...(real["cloud-controller"] ?? []), ...(real["ebs-driver"] ?? [])].filter(isProgram)) {
    const name = basename(program);
    images.push({
      names: NAMES[name] ?? [],
      layers: [await layer("base"), await layer(name, program), await layer("trust", join(tls, "cert.pem"))],
      config: { Entrypoint: [`/usr/local/bin/${name}`], Env: [...ENDPOINTS, ...TRUSTED] },
    });
  }
  const webhook = real["pod-identity-webhook"];
  if (webhook) {
    const layers = [await layer("base"), await layer("pod-identity-webhook", ...webhook)];
    images.push({ names: ["public.ecr.aws/eks/amazon-eks-pod-identity-webhook:v0.6.17"], layers });
  }
  return images;
}
