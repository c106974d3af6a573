// The images of the programs that look after scaling pools. Of the stand-ins, only the authenticator's does any work.
import { execFileSync } from "node:child_process";
import { realpathSync } from "node:fs";
import { join } from "node:path";
import { MACHINES_PORT } from "../cloud/api";
import { AWS_NAMES, MIRROR_NAME } from "../network/addresses";
import type { RealParts } from "../real-parts";
import { part, run } from "./cache";
import { ENDPOINTS, TRUSTED } from "./controller-images";
import type { LayerBuilder } from "./layers";
import type { Image } from "./oci";

/** A folder with cert.pem and key.pem, for the lab's AWS_NAMES. Only images with the layer `trust` accept it. */
export function awsCertificate(cache: string): Promise<string> {
  return part(cache, "tls", { values: AWS_NAMES }, (out) =>
    run("openssl", [
      ...["req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-days", "3650"],
      ...["-subj", "/CN=lab", "-addext", `subjectAltName=${AWS_NAMES.map((name) => `DNS:${name}`).join()}`],
      ...["-out", join(out, "cert.pem"), "-keyout", join(out, "key.pem")],
    ]),
  );
}

/** A Node from conda-forge has its libraries beside it. */
function withLibraries(program: string): string[] {
  const loaded = execFileSync("ldd", [realpathSync(program)], { encoding: "utf8" });
  return [program, ...(loaded.match(/\S+\/\.\.\/lib\/\S+/g) ?? [])];
}

export async function scalingImages(layer: LayerBuilder, tls: string, real: RealParts): Promise<Image[]> {
  const base = await layer("base");
  const node = [base, await layer("node", process.execPath)];
  const standIns = [...node, await layer("scaling-stand-ins")];
  const layersOf = async (name: "authenticator" | "autoscaler" | "termination-handler"): Promise<string[]> =>
    real[name] ? [base, await layer(name, ...real[name])] : standIns;
  const trust = await layer("trust", join(tls, "cert.pem"));
  return [
    {
      names: ["public.ecr.aws/docker/library/node:24.11.1-alpine"],
      layers: real.node ? [base, await layer("node", ...real.node.flatMap(withLibraries))] : node,
      config: { Env: [...ENDPOINTS, "LD_LIBRARY_PATH=/usr/local/bin"] },
    },
    {
      names: ["public.ecr.aws/eks-distro/kubernetes-sigs/aws-iam-authenticator:v0.7.13-eks-1-35-9"],
      layers: [...(await layersOf("authenticator")), trust],
      config: {
        Entrypoint: real.authenticator ? ["aws-iam-authenticator"] : ["node", "/lab/authenticator.cjs"],
        Env: [...ENDPOINTS, ...TRUSTED],
      },
    },
    {
      names: ["v1.33.6", "v1.34.5"].map((tag) => `registry.k8s.io/autoscaling/cluster-autoscaler:${tag}`),
      layers: [...(await layersOf("autoscaler")), trust],
      config: { Env: [...ENDPOINTS, ...TRUSTED] },
    },
    {
      names: ["public.ecr.aws/aws-ec2/aws-node-termination-handler:v1.25.6"],
      layers: await layersOf("termination-handler"),
      config: {
        Entrypoint: real["termination-handler"] ? ["node-termination-handler"] : ["node", "/lab/healthy.cjs", "8086"],
        Env: [...ENDPOINTS, `AWS_ENDPOINT=http://${MIRROR_NAME}:${MACHINES_PORT}`],
      },
    },
  ];
}
