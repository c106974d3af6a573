// The kinds of value that settings are made of. Each error message states the fix.
import { z } from "zod";
import { canonical, isCidr, isIp, prefixLength } from "./cidr";

/** Text in a given form. */
export function text(form: RegExp, fix: string): z.ZodString {
  return z.string({ error: fix }).regex(form, { error: fix });
}

export function whole(min: number, max: number): z.ZodInt {
  const error = `Use a whole number from ${min} to ${max}.`;
  return z.int({ error }).min(min, { error }).max(max, { error });
}

export const flag = z.boolean({ error: "Use true or false." });

const cidrFix = "Use an IPv4 range, such as 203.0.113.0/24, or 203.0.113.7/32 for one address.";

export const cidr = z.string({ error: cidrFix }).check((context) => {
  const input = context.value;
  const message = !isCidr(input)
    ? cidrFix
    : canonical(input) !== input && `${input} is not the start of its range. Use ${canonical(input)}.`;
  if (message) context.issues.push({ code: "custom", input, message });
});

export function sizedCidr(widest: number, narrowest: number): z.ZodString {
  return cidr.refine((range) => !isCidr(range) || (prefixLength(range) >= widest && prefixLength(range) <= narrowest), {
    error: `Use a range from /${widest} to /${narrowest}.`,
  });
}

export const cidrs = z.array(cidr, { error: "Use a list of IPv4 ranges, such as [203.0.113.7/32]." });

const dnsLabel = "[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?";
const dnsName = String.raw`${dnsLabel}(\.${dnsLabel})*`;
const sanFix = "Use an IPv4 address or a lower-case DNS name, with no scheme or port.";

export const san = z
  .string({ error: sanFix })
  .refine((name) => (/^[\d.]+$/.test(name) ? isIp(name) : new RegExp(String.raw`^(\*\.)?${dnsName}$`).test(name)), {
    error: sanFix,
  })
  .max(253, { error: "Use a name of at most 253 characters." });

export const zone = text(/^[a-z]{2,}(-[a-z]+)+-\d+[a-z]$/, "Use the name of an availability zone, such as us-east-1a.");

export const instanceType = text(/^[a-z][a-z0-9-]*\.[a-z0-9-]+$/, "Use an EC2 instance type, such as t3.medium.");

export const chartVersion = text(/^v?\d+\.\d+\.\d+([-+][\w.+-]+)?$/, "Use an exact chart version, such as 1.2.3.");

export const mirror = text(
  /^https?:\/\/[\w.-]+(:\d+)?(\/[\w.~:%+/-]*)?$/,
  "Use an http:// or https:// URL with no credentials or query.",
);

export const helmValues = z.record(z.string(), z.unknown(), { error: "Use a map of Helm values." });

/** A Pulumi Output, described without importing Pulumi. */
export interface Deferred {
  apply(transform: (value: string) => unknown): unknown;
}

export const credential = z.custom<string | Deferred>(
  (value) => (typeof value === "string" && value !== "") || (Object(value) as Record<string, unknown>).__pulumiOutput,
  { error: "Use text, set with `pulumi config set --secret --path`." },
);

const qualifiedName = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const labelKey = text(
  new RegExp(`^((?=[^/]{1,253}/)${dnsName}/)?${qualifiedName}$`),
  "Use a Kubernetes label key: up to 63 letters, digits, '-', '_' or '.', after an optional DNS prefix and '/'.",
);
const valueFix = "Use up to 63 letters, digits, '-', '_' or '.', starting and ending with a letter or digit.";

// `pulumi config set --path` turns "true" and "7" into a boolean and a number.
const labelValue = z
  .union([z.string(), z.int(), z.boolean()], { error: "Put the value in quotes." })
  .transform(String)
  .pipe(text(new RegExp(`^(${qualifiedName})?$`), valueFix));

export const labels = z.record(labelKey, labelValue, { error: "Use a map of label keys to values." });

export const taint = z.strictObject({
  key: labelKey.describe("The taint's key."),
  value: labelValue.optional().describe("The taint's value."),
  effect: z
    .enum(["NoSchedule", "PreferNoSchedule", "NoExecute"], { error: "Use NoSchedule, PreferNoSchedule or NoExecute." })
    .describe("What happens to pods that do not tolerate it."),
});

export type Taint = z.output<typeof taint>;
