// Certificates as people paste them: indented, folded by YAML, or between the comments of a bundle.
import { X509Certificate } from "node:crypto";
import { z } from "zod";
import { isStandIn, outside } from "./outside";

const block = /-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----/g;

export function certificatesIn(text: string): string[] {
  return [...text.matchAll(block)].map(([, body = ""]) => {
    const lines = body.replace(/\s|\\[rn]/g, "").match(/.{1,64}/g) ?? [];
    return ["-----BEGIN CERTIFICATE-----", ...lines, "-----END CERTIFICATE-----\n"].join("\n");
  });
}

const fix = "Use the PEM text of a CA's certificate, from its BEGIN CERTIFICATE line to its END line.";

function problemOf(text: string): string | undefined {
  if (isStandIn(text)) return undefined;
  if (text.includes("PRIVATE KEY")) return `This holds a private key. ${fix}`;
  const found = certificatesIn(text);
  if (found.length === 0 || found.length !== text.split("-----BEGIN").length - 1) return fix;
  try {
    for (const pem of found) new X509Certificate(pem);
  } catch {
    return `It is damaged or cut short. ${fix}`;
  }
  return undefined;
}

export const certificate = z
  .string({ error: fix })
  .check(({ value: input, issues }) => {
    const message = problemOf(input);
    if (message) issues.push({ code: "custom", input, message });
  })
  .overwrite((text) => certificatesIn(text).join("") || text)
  .meta(outside("certificate"));
