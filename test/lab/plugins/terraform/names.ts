// Pulumi's names for Terraform's types and fields. Plurals and flattening have exceptions, so nothing is guessed:
// candidates are looked up in the installed SDK's .d.ts files.
import { sdkFile } from "../host/sdk";
import { isList, type Shape } from "./shape";

/** Each property's TypeScript type. */
type Members = Record<string, string>;

const IRREGULAR_TYPES: Record<string, string> = {
  "aws:iam/openIdConnectProvider:OpenIdConnectProvider": "aws_iam_openid_connect_provider",
  "aws:s3/bucketObjectv2:BucketObjectv2": "aws_s3_object",
  "aws:lb/loadBalancer:LoadBalancer": "aws_lb",
};

/** Fields that pulumi-aws renames. */
const RENAMED: Record<string, string> = { alarm_name: "name", topic_arn: "topic", client_id_list: "clientIdLists" };

const camel = (name: string): string => name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
const snake = (name: string): string => name.replace(/([a-z0-9])([A-Z])/g, "$1_$2").toLowerCase();
const spellings = (name: string): string[] => [name, `${name}s`, `${name}es`, name.replace(/y$/, "ies")];

export function terraformType(token: string, known: object): string {
  const [pkg, module = "", name = ""] = token.split(":");
  const base = snake(name.replace(/^get/, ""));
  const candidates = [IRREGULAR_TYPES[token], `${pkg}_${module.split("/")[0]}_${base}`, `${pkg}_${base}`];
  const found = candidates.find((type) => type && type in known);
  if (!found) throw new Error(`no Terraform type is known for ${token}: add it to IRREGULAR_TYPES in ${__filename}`);
  return found;
}

const texts = new Map<string, string>();
function declarations(pkg: string, module: string): string {
  const text = texts.get(`${pkg}/${module}`) ?? sdkFile(pkg, `${module}.d.ts`);
  texts.set(`${pkg}/${module}`, text);
  return text;
}

function members(text: string, name: string, from = 0): Members {
  const head = new RegExp(`^( *)(?:export )?(?:declare )?(?:interface|class) ${name}\\b.*\\{$`, "gm");
  head.lastIndex = from;
  const indent = head.exec(text)?.[1];
  if (indent === undefined) return {};
  const body = text.slice(head.lastIndex, text.indexOf(`\n${indent}}`, head.lastIndex));
  const member = new RegExp(`^${indent}    (?:readonly )?(\\w+)\\??: ((?:.*\\{\\n.*\\n)?.*);$`, "gm");
  return Object.fromEntries([...body.matchAll(member)].map((match) => [match[1], match[2]]));
}

function nestedMembers(pkg: string, type: string): Members {
  const [, side, module, name] = /\b(in|out)puts\.(?:(\w+)\.)?(\w+)/.exec(type) ?? [];
  if (!name) return {};
  const text = declarations(pkg, `types/${side}put`);
  return members(text, name, module ? text.indexOf(`namespace ${module} {`) : 0);
}

function annotate(pkg: string, shape: Shape, sdk: Members): Shape {
  const fields = Object.entries(shape.fields ?? {});
  for (const [name, field] of fields) {
    const taken = (as: string): boolean => fields.some(([other]) => other !== name && camel(other) === as);
    field.as =
      name === "id" ? "id" : [...spellings(camel(name)), RENAMED[name] ?? ""].find((as) => as in sdk && !taken(as));
    if (!field.as) continue;
    const type = sdk[field.as] ?? "";
    field.flat = isList(field) && !type.includes("[]");
    const inner = field.element ?? field;
    if (inner.fields) annotate(pkg, inner, nestedMembers(pkg, type));
  }
  return shape;
}

/** Fills in `as` and `flat` throughout the shape of a resource, a function or a provider. */
export function withPulumiNames(token: string, shape: Shape): Shape {
  const [pkg = "", module = "", name = ""] = token.split(":");
  if (pkg === "pulumi") return annotate(name, shape, members(declarations(name, "provider"), "ProviderArgs"));
  const text = declarations(pkg, module.replace(/^index\//, ""));
  const call = name.replace(/^get/, "Get");
  if (call === name) return annotate(pkg, shape, members(text, name));
  return annotate(pkg, shape, { ...members(text, `${call}Args`), ...members(text, `${call}Result`) });
}
