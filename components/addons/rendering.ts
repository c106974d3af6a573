// Renders the cluster's releases for a preview or an update, where values may be outputs.
import * as pulumi from "@pulumi/pulumi";
import { type Hidden, type Rendered, renderReleases } from "../checks/charts/render";
import { peek } from "../peek";
import type { Values } from "../spec/chart-values";
import { listReleases, type ReleaseSpec } from "../spec/releases";
import type { Spec } from "../spec/settings";

/** An output may be waiting for a resource that takes long, or for this very cluster. */
const patienceMs = 5000;

async function valuesOf({ values }: ReleaseSpec): Promise<Values | Hidden> {
  const output = pulumi.output(values);
  const read = async (): Promise<Values | Hidden> =>
    (await pulumi.isSecret(output)) ? "secret" : ((await peek(output)) ?? "unknown");
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<Hidden>((resolve) => (timer = setTimeout(resolve, patienceMs, "unknown")));
  return Promise.race([read(), late]).finally(() => clearTimeout(timer));
}

export function renderCharts(spec: Spec): Promise<Rendered> {
  return renderReleases(listReleases(spec), { kubernetesVersion: spec.kubernetesVersion, folder: ".", valuesOf });
}
