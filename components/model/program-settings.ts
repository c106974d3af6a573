// Settings of the programs that run on the nodes.
import { z } from "zod";
import { flag, text, whole } from "./fields";
import { effect, inPlaceUnlessScaling, restarts } from "./meta";
import { outside } from "./outside";

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const valueFix = "Use text, a number, true or false; or a list of them, to repeat the argument.";

const extraArgs = z
  .record(
    text(/^[a-z][\w-]{0,79}$/, "Use an argument's name without its first two dashes, such as profiling."),
    z
      .union([scalar, z.array(scalar)], { error: valueFix })
      .transform((value) => [value].flat().map(String))
      .pipe(z.array(z.string().regex(/^\P{Cc}{0,4000}$/u, { error: "Use one line of at most 4,000 characters." })))
      .meta(outside("argument")),
    { error: "Use a map of arguments to values, such as { profiling: false }." },
  )
  .default({});

export type ExtraArgs = z.output<typeof extraArgs>;

export const controlPlaneArgs = z
  .strictObject({
    apiServer: extraArgs.describe("For kube-apiserver."),
    controllerManager: extraArgs.describe("For kube-controller-manager."),
    scheduler: extraArgs.describe("For kube-scheduler."),
  })
  .describe("More arguments for the control plane's programs.")
  .meta(effect("Applied one node at a time. A node that does not work with them goes back, and `up` stops there."));

const words = (what: string, item = z.string({ error: "Use text." })): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(item, { error: "Use a list." }).optional().describe(what);

// The API server passes over a field that it does not know, and the rule then matches more than was meant.
const auditRule = z
  .strictObject({
    level: z
      .enum(["None", "Metadata", "Request", "RequestResponse"], {
        error: "Give the rule a level: None, Metadata, Request or RequestResponse.",
      })
      .describe("How much is logged of a request that has all of the following."),
    users: words("One of these users."),
    userGroups: words("A user of one of these groups."),
    verbs: words(
      "One of these verbs.",
      text(/^[a-z]+$/, "Use a verb in lower case, such as get. Leave out verbs to match all."),
    ),
    resources: z
      .array(
        z
          .strictObject({
            group: text(
              /^(\*|[a-z0-9.-]*)$/,
              'Use an API group without its version, such as apps, or "" for the core one.',
            )
              .optional()
              .describe("The API group."),
            resources: words(
              "Its resources, such as `pods/log`.",
              text(/^[a-z0-9*/.-]+$/, "Use the plural in lower case, such as secrets."),
            ),
            resourceNames: words("Their names."),
          })
          .meta({ title: "AuditResources" }),
        { error: "Use a list of { group, resources }." },
      )
      .optional()
      .describe("One of these resources."),
    namespaces: words("One of these namespaces."),
    nonResourceURLs: words(
      "One of these paths.",
      text(/^(\/[^*]*\*?|\*)$/, "Use a path that starts with /, and has a * only at its end."),
    ),
    omitStages: z
      .array(
        z.enum(["RequestReceived", "ResponseStarted", "ResponseComplete", "Panic"], {
          error: "Use RequestReceived, ResponseStarted, ResponseComplete or Panic.",
        }),
        { error: "Use a list." },
      )
      .optional()
      .describe("Stages that are not logged."),
    omitManagedFields: flag.optional().describe("Leaves managed fields out of logged objects."),
  })
  .meta({ title: "AuditRule" });

export const audit = z
  .strictObject({
    enabled: flag.default(false).describe("Logs requests in `/var/log/kubernetes/audit` on each control plane."),
    rules: z
      .array(auditRule, { error: "Use a list of the rules of an audit Policy." })
      .default([])
      .describe(
        "Audit Policy rules, which go before ours. Ours log metadata, but for health checks, leases and Events.",
      ),
  })
  .describe("The API servers' audit log.")
  .meta(restarts);

export const kubelet = z
  .strictObject({
    extraArgs: extraArgs
      .describe("More arguments for the kubelet.")
      .meta(
        effect(
          "Applied one node at a time, and taken back if the first does not work with them. A scaling pool's machines are replaced.",
        ),
      ),
    reserved: z
      .strictObject({
        cpuMillis: whole(0, 64_000).optional().describe("Thousandths of a CPU that pods cannot request."),
        memoryMib: whole(0, 262_144).optional().describe("Memory that pods can neither request nor use."),
      })
      .prefault({})
      .describe("What is kept for the system, the kubelet and containerd. By default it goes by the machine's size.")
      .meta(
        effect("Changes in place, as far as the pods that run leave room. A scaling pool's machines are replaced."),
      ),
  })
  .describe("The kubelets of these machines.");

const quotaFix = "Use a number from 0.05 to 8.";

export const etcd = z
  .strictObject({
    // etcd's makers advise no more than 8.
    quotaGb: z
      .number({ error: quotaFix })
      .min(0.05, { error: quotaFix })
      .max(8, { error: quotaFix })
      .default(2)
      .describe("The size in GiB at which etcd stops taking writes.")
      .meta(effect("Changes in place, and restarts the members in turn.")),
  })
  .describe("The cluster's database.");

export const ecrPulls = flag
  .default(false)
  .describe("Lets the kubelet pull images from Amazon ECR by the machine's role.")
  .meta(inPlaceUnlessScaling);
