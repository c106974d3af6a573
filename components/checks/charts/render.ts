// Renders releases as they would be installed. What cannot be rendered is unknown.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import pLimit from "p-limit";
import type { Release } from "../../fit";
import { listed } from "../../fit/explain";
import type { Values } from "../../model/chart-values";
import { error, type Finding, unknown } from "../../model/findings";
import { type ReleaseSpec, sourceOf } from "../../model/releases";
import { type HelmOptions, Incompatible, Misconfigured, Unrendered } from "./helm";
import { holdsSecret, publicObjects, steadyObjects } from "./placeholders";
import { askedForStale } from "./stale-apis";
import { template } from "./template";

export interface RenderedRelease extends Release {
  /** Set if `objects` may hold secrets: the same release, rendered without them. */
  publicObjects?: unknown[];
}

export interface Rendered {
  releases: RenderedRelease[];
  /** On what is absent from `releases`. */
  findings: Finding[];
  /** The paths of releases whose absent objects could end a refusal. */
  incomplete: string[];
}

export interface RenderOptions {
  kubernetesVersion: string;
  /** Where the paths of charts start. */
  folder: string;
  /** The user's values as plain data, with `sealed` in place of each secret. */
  valuesOf: (release: ReleaseSpec) => Promise<Values | Hidden> | Values | Hidden;
  /** The values with their secrets, if they have any. Without this, placeholders stand in. */
  reveal?: (release: ReleaseSpec) => Promise<Values | undefined>;
  /** For all releases together. */
  seconds?: number;
}

const hidden = {
  unknown: "its values or its source are not known yet.",
  invalid: "one of its settings is invalid or encrypted.",
};

export type Hidden = keyof typeof hidden;

/** Of the kinds that have a removed version, those that another workload may be waiting for. */
const awaited = /^(StorageClass|Deployment|DaemonSet|StatefulSet|ReplicaSet)$/;

type Render = (values: Values, secret?: boolean) => Promise<unknown[]>;

const refused = (finding: Finding): Rendered => ({ releases: [], findings: [finding], incomplete: [] });

function doubt(path: string, what: string, cause: string): Finding {
  return unknown("chart-unrendered", path, `Whether ${what} fits is not known, because ${cause}`);
}

/** A schema may refuse a placeholder where it would take the secret. */
function blamePlaceholder(cause: unknown): never {
  throw cause instanceof Misconfigured ? new Unrendered(cause.message) : cause;
}

async function renderRelease(
  release: ReleaseSpec,
  options: RenderOptions,
  run: HelmOptions,
  render: Render,
): Promise<Rendered> {
  const { path, namespace } = release;
  const values = await options.valuesOf(release);
  if (typeof values === "string") throw new Unrendered(hidden[values]);
  const revealed = await options.reveal?.(release);
  const { objects, all } =
    !revealed && holdsSecret(values)
      ? await steadyObjects(release, values, render).catch(blamePlaceholder)
      : { objects: await render(revealed ?? values, revealed !== undefined), all: true };
  const stale = await askedForStale(release, objects, run);
  const versions = listed(stale.map(({ apiVersion }) => String(apiVersion)));
  const doubts: [boolean, string][] = [
    [!all, "some of its objects depend on an encrypted value. `pulumi preview` judges those."],
    [stale.length > 0, `it asks for ${versions}, which \`helm template\` wrongly says is served.`],
  ];
  const left = new Set<unknown>(stale);
  const shown = revealed && { publicObjects: await publicObjects(values, render) };
  return {
    releases: [{ path, namespace, objects: objects.filter((object) => !left.has(object)), ...shown }],
    findings: doubts.filter(([applies]) => applies).map(([, cause]) => doubt(path, "all of it", cause)),
    incomplete: !all || stale.some(({ kind }) => awaited.test(String(kind))) ? [path] : [],
  };
}

function failed(release: ReleaseSpec, { kubernetesVersion: version, folder }: RenderOptions, cause: unknown): Rendered {
  const { path, chart } = release;
  if (sourceOf(release) === "path" && !existsSync(resolve(folder, chart))) {
    return refused(
      error("chart-missing", path, `${chart} does not exist. Give the chart's path from the project's folder.`),
    );
  }
  if (cause instanceof Misconfigured) {
    const message = `The chart's own schema refuses these values, so the install would fail. Correct them: ${cause.message}`;
    return { releases: [], findings: [error("chart-values", `${path}.values`, message)], incomplete: [path] };
  }
  if (cause instanceof Unrendered)
    return { releases: [], findings: [doubt(path, "it", cause.message)], incomplete: [path] };
  if (!(cause instanceof Incompatible)) throw cause;
  const excludes = `The chart's kubeVersion${cause.message && `, ${cause.message},`} excludes Kubernetes ${version}`;
  return refused(
    error(
      "chart-kube-version",
      path,
      `${excludes}, so Helm will refuse it. Use a version of the chart that allows it.`,
    ),
  );
}

export async function renderReleases(releases: ReleaseSpec[], options: RenderOptions): Promise<Rendered> {
  const { kubernetesVersion, folder, seconds = 60 } = options;
  const run = { folder, deadline: AbortSignal.timeout(seconds * 1000) };
  const inTurn = pLimit(8);
  const results = await Promise.all(
    releases.map((release) => {
      const render: Render = (values, secret) =>
        inTurn(template, release, values, kubernetesVersion, { ...run, secret });
      return renderRelease(release, options, run, render).catch((cause: unknown) => failed(release, options, cause));
    }),
  );
  return {
    releases: results.flatMap((result) => result.releases),
    findings: results.flatMap((result) => result.findings),
    incomplete: results.flatMap((result) => result.incomplete),
  };
}
