// The kinds of value that settings are made of. Each error message states the fix.
import { z } from "zod";
import { canonical, isCidr, isIp, prefixLength } from "./cidr";
import { isWithin } from "./duration";
import { outside } from "./outside";

/** Stands for a `secure:` value where it cannot be decrypted. */
export const sealed = Symbol("sealed");

// A number cannot be turned back into text: 1.10 and 0123 have lost digits by now.
function trimmed(fix: string): z.ZodString {
  const cause = "YAML read this as a number, so put it in quotes.";
  return z.string({ error: ({ input }) => (typeof input === "number" ? `${cause} ${fix}` : fix) }).trim();
}

/** Text in a given form, apart from spaces around it. */
export function text(form: RegExp, fix: string): z.ZodString {
  return trimmed(fix).regex(form, { error: fix });
}

/** The same, where upper case means nothing. */
export function name(form: RegExp, fix: string): z.ZodString {
  return trimmed(fix).toLowerCase().regex(form, { error: fix });
}

function versionFix(input: unknown): string {
  const fix = 'Use an exact version, such as "1.36.4".';
  const short = ["string", "number"].includes(typeof input) && /^1\.\d\d?$/.test(String(input)) && String(input);
  if (!short) return fix;
  const cause = short.length === 3 ? ` Without quotes, YAML reads ${short}0 as the number ${short}.` : "";
  return `${short} has no patch number.${cause} ${fix}`;
}

export const kubernetesVersion = z
  .string({ error: ({ input }) => versionFix(input) })
  .overwrite((version) => version.trim().replace(/^v/i, ""))
  .regex(/^1\.[1-9]\d?\.(0|[1-9]\d{0,2})$/, { error: ({ input }) => versionFix(input) });

export function whole(min: number, max: number): z.ZodInt {
  const error = `Use a whole number from ${min} to ${max}.`;
  return z.int({ error }).min(min, { error }).max(max, { error });
}

/** A number that means nothing, and is raised to make something happen again. */
export const counter = whole(0, 1_000_000);

export const flag = z.boolean({ error: "Use true or false." });

const cidrFix = "Use an IPv4 range, such as 203.0.113.0/24, or 203.0.113.7/32 for one address.";

function cidrProblem(range: string): string | undefined {
  if (!isCidr(range)) return cidrFix;
  if (canonical(range) === range) return undefined;
  const address = range.replace(/\/.*/, "/32");
  return `${range} has host bits set. Use ${canonical(range)} for the whole range, or ${address} for one address.`;
}

export const cidr = z
  .string({ error: cidrFix })
  .trim()
  .overwrite((range) => (isIp(range) ? `${range}/32` : range))
  .check(({ value: input, issues }) => {
    const message = cidrProblem(input);
    if (message) issues.push({ code: "custom", input, message });
  });

export function sizedCidr(widest: number, narrowest: number): z.ZodString {
  return cidr.refine((range) => !isCidr(range) || (prefixLength(range) >= widest && prefixLength(range) <= narrowest), {
    error: `Use a range from /${widest} to /${narrowest}.`,
  });
}

export const cidrs = z.array(cidr.meta(outside("range")), {
  error: "Use a list of IPv4 ranges, such as [203.0.113.7/32].",
});

const dnsLabel = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
export const dnsName = String.raw`${dnsLabel}(\.${dnsLabel})*`;
const sanFix = "Use an IPv4 address or a DNS name, with no scheme or port.";

export const san = z
  .string({ error: sanFix })
  .trim()
  .toLowerCase()
  .refine((name) => (/^[\d.]+$/.test(name) ? isIp(name) : new RegExp(String.raw`^(\*\.)?${dnsName}$`).test(name)), {
    error: ({ input }) => (String(input).includes("://") ? `This is a URL. ${sanFix}` : sanFix),
  })
  .max(253, { error: "Use a name of at most 253 characters." })
  .meta(outside("san"));

export const hostName = name(
  new RegExp(String.raw`^(?=.{1,253}$)(?![\d.]+$)${dnsLabel}(\.${dnsLabel})+$`),
  "Use a full DNS name, such as api.example.com, with no scheme, port, wildcard or last dot.",
).meta(outside("hostName"));

export function duration(least: string, most: string): z.ZodString {
  const fix = `Use a time from ${least} to ${most}, in m, h or d.`;
  return z
    .string({ error: fix })
    .trim()
    .refine((time) => isWithin(time, least, most), { error: fix });
}

export const regionForm = /^[a-z]{2,}(-[a-z]+)+-\d+$/;

export const zone = name(/^[a-z]{2,}(-[a-z]+)+-\d+[a-z]$/, "Use the name of an availability zone, such as us-east-1a.");

export const instanceType = name(/^[a-z][a-z0-9-]*\.[a-z0-9-]+$/, "Use an EC2 instance type, such as t3.medium.");

export const chartVersion = text(/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, "Use an exact chart version, such as 1.2.3.");

// Mirrors go in user data, which AWS limits to 16 KB.
export const mirror = text(
  /^https?:\/\/[\w.-]+(:\d+)?(\/[\w.~:%+/-]*)?$/,
  "Use an http:// or https:// URL with no credentials or query.",
)
  .max(500, { error: "Use a URL of at most 500 characters." })
  .meta(outside("url"));

export const helmValues = z
  .record(z.string(), z.unknown().meta({ secret: true }), {
    error: "Use a map of Helm values.",
  })
  .meta({ wholeInput: true });

/** A Pulumi Output, described without importing Pulumi. */
export interface Deferred {
  apply(transform: (value: string) => unknown): unknown;
}

export const credential = z
  .custom<string | Deferred>(
    (value) =>
      value === sealed ||
      (typeof value === "string" && value !== "") ||
      (Object(value) as Record<string, unknown>).__pulumiOutput,
    { error: "Use text, set with `pulumi config set --secret --path`." },
  )
  .meta({ secret: true });

const qualifiedName = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const labelKey = text(
  new RegExp(`^((?=[^/]{1,253}/)${dnsName}/)?${qualifiedName}$`),
  "Use a Kubernetes label key: up to 63 letters, digits, '-', '_' or '.', after an optional DNS prefix and '/'.",
);
const valueFix = "Use up to 63 letters, digits, '-', '_' or '.', starting and ending with a letter or digit.";

// `pulumi config set --path` turns "true" and "7" into a boolean and a number.
export const asText = z
  .union([z.string(), z.int(), z.boolean()], { error: "Put the value in quotes." })
  .transform(String);
const labelValue = asText.pipe(text(new RegExp(`^(${qualifiedName})?$`), valueFix));

export const labels = z.record(labelKey, labelValue, { error: "Use a map of label keys to values." });

// What IAM and S3 allow, which is less than EC2 does.
const tagText = String.raw`[\p{L}\p{N} _.:/=+@-]`;
const tagFix = "letters, digits, spaces and _ . : / = + @ -";

export const tags = z
  .record(
    text(
      new RegExp(String.raw`^(?!aws:|kubeadm-aws:|kubernetes\.io/|(Name|KubernetesCluster)$)${tagText}{1,128}$`, "iu"),
      `Use up to 128 ${tagFix}. Name and KubernetesCluster are taken, and so are the prefixes aws:, kubeadm-aws: and kubernetes.io/.`,
    ),
    asText.pipe(text(new RegExp(`^${tagText}{0,256}$`, "u"), `Use up to 256 ${tagFix}.`)).meta(outside("text")),
    { error: "Use a map of tag keys to values." },
  )
  .refine((all) => new Set(Object.keys(all).map((key) => key.toLowerCase())).size === Object.keys(all).length, {
    error: "Two keys differ only in case, which IAM does not allow. Remove one.",
  })
  .refine((all) => Object.keys(all).length <= 40, { error: "Use at most 40 tags." });

export const taint = z
  .strictObject({
    key: labelKey.describe("The taint's key."),
    value: labelValue.optional().describe("The taint's value."),
    effect: z
      .enum(["NoSchedule", "PreferNoSchedule", "NoExecute"], {
        error: "Use NoSchedule, PreferNoSchedule or NoExecute.",
      })
      .describe("What happens to pods that do not tolerate it."),
  })
  .meta({ title: "Taint" });

export type Taint = z.output<typeof taint>;

export const policyArn = text(
  /^arn:aws[a-z-]*:iam::(aws|\d{12}):policy\/[\w+=,.@/-]+$/,
  "Use a managed policy's ARN, such as arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy.",
).meta(outside("policy"));

export const policyArns = z
  .array(policyArn, { error: "Use a list of ARNs." })
  .max(10, "Use at most 10, which is what AWS allows a role.")
  .default([]);

export const namespace = name(
  /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/,
  "Use a namespace's name: up to 63 letters, digits and inner hyphens.",
);
