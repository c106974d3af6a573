import { z } from "zod";
import { chartVersion, credential, flag, helmValues, text } from "./fields";
import { effect, inPlace, upgradesRelease } from "./meta";
import { outside } from "./outside";

const values = helmValues.default({}).describe("Helm values, merged over ours. Maps merge; lists replace.");
const chart = text(/^(oci:\/\/|\.{0,2}\/)\S/, "Use an oci:// reference, or a path that starts with ./ or /.")
  .optional()
  .describe("A local path or an OCI reference to install instead of the chart in the repository.")
  .meta(outside("chart"));

const pinned = (version: string): z.ZodDefault<z.ZodString> =>
  chartVersion.default(version).describe("Pin it, so that no release of this program changes it.");

export const flannel = z
  // Its values decide firewall rules.
  .strictObject({ chartVersion: pinned("v0.28.9"), chart, values: values.meta({ wholeInput: false }) })
  .meta(upgradesRelease);

/** What the release of every add-on has. */
export type AddonSettings = z.output<typeof flannel>;

const release = (version: string): typeof flannel =>
  flannel
    .extend({ chartVersion: pinned(version), values })
    .describe("Its Helm release.")
    .meta(upgradesRelease);

const installs = effect("A change installs or uninstalls it.");

export const addons = z.strictObject({
  cloudController: flag
    .default(false)
    .describe("Installs the AWS cloud controller, which makes a load balancer for each Service of type LoadBalancer.")
    .meta(installs),
  cloudControllerRelease: release("0.0.11").prefault({}),
  ebsCsi: flag
    .default(false)
    .describe("Installs the EBS CSI driver, with `gp3` as the default StorageClass. Its volumes are encrypted.")
    .meta(installs),
  ebsCsiRelease: release("2.64.0").prefault({}),
  metricsServer: flag
    .default(false)
    .describe("Installs metrics-server, which `kubectl top` and HorizontalPodAutoscalers need.")
    .meta(installs),
  metricsServerRelease: release("3.13.1").prefault({}),
});

// A password in the URL would be stored and shown as plain text.
const repoUrl = text(
  /^(https?:\/\/[^\s/@]+\/\S+|ssh:\/\/([\w.-]+@)?[^\s/@]+\/\S+|git:\/\/[^\s/@]+\/\S+|[\w.-]+@[\w.-]+:\S+)$/,
  "Use a git URL, such as https://example.com/apps.git, with credentials in username and password instead.",
);

const knownHostsFix = "Use known_hosts lines, as ssh-keyscan prints them.";

const rootApp = z.strictObject({
  repoUrl: repoUrl.describe("The git repository, by HTTPS or SSH.").meta(outside("gitUrl")),
  path: text(/^[^\s/].*$/, 'Use a folder of the repository, or "." for its top.').describe(
    "The folder that holds the child Applications.",
  ),
  revision: text(/^\S+$/, "Use a branch, tag or commit, as text.").default("main").describe("A branch, tag or commit."),
  username: credential.optional().describe("For a private repository over HTTPS."),
  password: credential.optional().describe("The password or token for `username`. Set it as a secret."),
  sshPrivateKey: credential.optional().describe("For a private repository over SSH. Set it as a secret."),
  knownHosts: z
    .string({ error: knownHostsFix })
    .regex(/\S/, { error: knownHostsFix })
    .optional()
    .describe("`known_hosts` lines for an SSH server that Argo CD does not know already.")
    .meta({ ...outside("text"), ...upgradesRelease }),
});

const stackFix = "Use a stack's full name, such as organization/kubeadm-aws/staging.";

export const argocd = z
  .strictObject({
    enabled: flag.default(true).describe("Installs Argo CD in the namespace `argocd`.").meta(installs),
    chartVersion: pinned("10.1.1"),
    chart,
    ha: flag.default(false).describe("Runs the chart's high-availability set-up, which needs three schedulable nodes."),
    values,
    rootApp: rootApp.optional().describe("An Application named `root` that syncs and prunes by itself.").meta(inPlace),
    clusters: z
      .array(text(/^[\w.-]{1,100}(\/[\w.-]{1,100}){2}$/, stackFix).meta(outside("stack")), {
        error: "Use a list of stack names.",
      })
      .default([])
      .describe("Other stacks whose clusters this Argo CD manages, as `ORGANIZATION/PROJECT/STACK`.")
      .meta(inPlace),
    remoteManagement: flag
      .default(false)
      .describe("Publishes `argocdCluster`, with which another stack's Argo CD is an administrator of this cluster.")
      .meta(inPlace),
    remoteEndpoint: z
      .enum(["public", "internal"], { error: "Use public or internal." })
      .default("public")
      .describe("The endpoint that `argocdCluster` names. `internal` needs a route between the VPCs.")
      .meta(inPlace),
  })
  .meta(upgradesRelease);
