// The settings of the last `up` that finished, kept in the record so that a preview can say what changes.
import { createHash } from "node:crypto";
import { z } from "zod";
import { parseSettings } from "./parse";
import type { Spec } from "./settings";
import { isMap } from "./tidy";

/** Takes the place of text that may be a secret. */
export const hidden = "hidden";

const credentials = /^(argocd\.rootApp|charts\.[^.]+|registries\..+)\.(username|password|sshPrivateKey)$/;
const helmValues = /^(flannel|argocd|addons\.\w+|charts\.[^.]+)\.values$/;

/** Names and choices that decide the machines and the releases. EC2 and Helm show them to everyone anyway. */
const neverSecret =
  /(^|\.)(instanceType|zones?|os|id|otherInstanceTypes|kubernetesVersion|chartVersion|version|effect|mount|level|topology|access|advertiseOn|nat)$/;

/** Under these, the keys are the user's own, and say nothing about their values. */
const ownKeys = /^tags\.|\.(labels|extraArgs|sysctls)\./;

/** Without credentials, Helm values, and text that is or contains one of the `secrets`. */
export function publicSettings({ ...spec }: Spec, secrets: string[]): Record<string, unknown> {
  // Reading a setting may trim it, or put it in lower case.
  const words = secrets.map((secret) => secret.trim().toLowerCase()).filter(Boolean);
  const isSecret = (text: string): boolean =>
    words.some((word) => (word.length < 6 ? text === word : text.includes(word)));
  const isRegistry = (path: string): boolean => Object.hasOwn(spec.registries, path.replace("registries.", ""));
  const strip = (value: unknown, path: string): unknown => {
    if (value === undefined || helmValues.test(path)) return undefined;
    if (path === "recoveryBundle" || (credentials.test(path) && !isRegistry(path))) return hidden;
    if (Array.isArray(value)) return value.map((item) => strip(item, path));
    // That count is not the user's, but follows from `scaling`.
    if (Object.entries(spec.workers).some(([pool, { scaling }]) => scaling && path === `workers.${pool}.count`))
      return undefined;
    if (isMap(value)) return sortedMap(value, (inner, key) => strip(inner, `${path}.${key}`));
    const freeText = typeof value === "string" && (ownKeys.test(path) || !neverSecret.test(path));
    return freeText && isSecret(value.toLowerCase()) ? hidden : value;
  };
  delete spec.unwritten;
  delete spec.standIns;
  return sortedMap(spec, strip);
}

/** Pulumi does not keep the order of a stack file's keys. */
function sortedMap(map: object, change: (value: unknown, key: string) => unknown): Record<string, unknown> {
  const entries = Object.entries(map).map(([key, value]) => [key, change(value, key)] as const);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined).sort(([a], [b]) => (a < b ? -1 : 1)));
}

const piece = z.object({ version: z.literal(1), digest: z.string(), pieces: z.number(), base64: z.string() });
export type Piece = z.output<typeof piece>;

/** An SSM parameter holds 4 KB, and no `{{`. The digest shows whether all pieces are of one `up`. */
export function piecesOf(settings: object): Piece[] {
  const whole = Buffer.from(JSON.stringify(settings)).toString("base64");
  const texts = whole.match(/.{1,3900}/g) ?? [];
  return texts.map((base64) => ({ version: 1, digest: digestOf(whole), pieces: texts.length, base64 }));
}

const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** From the record's parts, by name. Undefined unless they are whole. */
export function readApplied(parts: Record<string, unknown>): Spec | undefined {
  const at = (index: number): Piece | undefined => piece.safeParse(parts[`settings-${index}`]).data;
  const whole = Array.from({ length: at(0)?.pieces ?? 0 }, (_, index) => at(index)?.base64).join("");
  if (digestOf(whole) !== at(0)?.digest) return undefined;
  return parseSettings(JSON.parse(Buffer.from(whole, "base64").toString())).spec;
}
