import { z } from "zod";
import { chartVersion, credential, helmValues, mirror, name, namespace, text, whole } from "./fields";
import { effect, upgradesRelease } from "./meta";
import { outside } from "./outside";

export const defaultTimeoutSeconds = 600;

// None of the forms starts with "-", which helm would read as a flag, or has room for a password.
const chart = text(
  /^(\w[\w.-]*|oci:\/\/[\w.-]+(:\d+)?(\/[\w.-]+)+|\.{0,2}\/[^\p{Cc}]+)$/u,
  "Use a chart's name (with repo), an oci:// reference with no tag or credentials, or a path that starts with ./ or /.",
);

// 53 characters is Helm's limit.
const releaseName = name(
  /^[a-z]([-a-z0-9]{0,51}[a-z0-9])?$/,
  "Name a release with up to 53 letters, digits and inner hyphens, starting with a letter.",
);

const release = z
  .strictObject({
    chart: chart
      .describe("A name in `repo`, an `oci://` reference, or a path from the project's folder.")
      .meta(outside("chart")),
    repo: mirror.optional().describe("The URL of the Helm repository, for a chart that is given by name."),
    version: chartVersion.optional().describe("The chart's exact version. Only a path needs none."),
    username: credential.optional().describe("For a private repository or registry."),
    password: credential.optional().describe("The password or token for `username`. Set it as a secret."),
    dependsOn: z
      .array(releaseName, { error: "Use a list of the names of other releases." })
      .default([])
      .describe("Releases, `argocd` among them, that are ready before this one is installed, and go after it.")
      .meta(effect("A change touches no release.")),
    namespace: namespace
      .optional()
      .describe("Created if it is missing. Without it, the release's name.")
      .meta(effect("A change reinstalls the release.")),
    values: helmValues.default({}).describe("Helm values. They may be secrets."),
    timeoutSeconds: whole(20, 7200)
      .default(defaultTimeoutSeconds)
      .describe("How long Helm waits for each hook, and for the pods to be ready."),
  })
  .meta({ title: "Chart" });

export const charts = z
  .record(releaseName, release, { error: "Use a map of releases by name, such as { web: { chart: ./web } }." })
  .describe("Helm releases by name, installed once the nodes are ready. Removing one uninstalls it.")
  .meta(upgradesRelease);
