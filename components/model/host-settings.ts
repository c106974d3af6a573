// Settings of the machines' system: the way out, whom it trusts, and what the user adds to it.
import { z } from "zod";
import { asText, credential, dnsName, mirror, name, text } from "./fields";
import { effect, replaces } from "./meta";
import { outside } from "./outside";
import { certificate } from "./pem";

const proxyFix = "Use the proxy's address, such as http://proxy.example.com:3128.";
const noLogin =
  "A login in the URL would be readable in user data and in every pod that uses the proxy. Take it out, and have " +
  "the proxy admit the nodes by their addresses.";

export const proxy = z
  .strictObject({
    url: z
      .string({ error: proxyFix })
      .trim()
      .regex(/^https?:\/\/[\w.-]{1,253}(:\d{1,5})?\/?$/, {
        error: ({ input }) => (String(input).includes("@") ? noLogin : proxyFix),
      })
      .overwrite((url) => url.replace(/\/$/, ""))
      .describe("An HTTP proxy that asks for no login.")
      .meta(outside("proxy")),
    noProxy: z
      .array(
        name(
          new RegExp(String.raw`^(\*?\.)?${dnsName}$|^[\d.]+/\d\d?$`),
          "Use one name, domain, address or range in each item, such as .example.com, with no scheme or port.",
        ).overwrite((entry) => entry.replace(/^\*/, "")),
        { error: "Use a list, such as [.example.com, 10.0.0.0/8]." },
      )
      .default([])
      .describe("What is reached directly. The cluster's own ranges and names always are."),
  })
  .describe("The way out for apt, containerd, the kubelet, backups, Argo CD and the programs that call AWS.")
  .meta(replaces);

export const trustedCertificates = z
  .array(certificate, { error: "Use a list of certificates." })
  .default([])
  .describe("Private CAs, as PEM, that the machines, Argo CD and the programs that call AWS trust too.")
  .meta(replaces);

export const registries = z
  .record(
    name(
      new RegExp(String.raw`^${dnsName}(:\d{1,5})?$`),
      "Use a registry as images name it, such as docker.io or registry.example.com:5000, with no scheme or path.",
    ),
    z
      .strictObject({
        mirror: mirror.optional().describe("Is tried first. With a login, it takes the registry's place."),
        username: credential.optional().describe("For the mirror or, without one, for the registry."),
        password: credential.optional().describe("The password or token for `username`. Set it as a secret."),
      })
      .meta({ title: "Registry" }),
    { error: 'Use a map by registry, such as { docker.io: { mirror: "https://cache.example.com" } }.' },
  )
  .default({})
  .describe("Mirrors and logins, by registry. Every pod's images may use them.")
  .meta(effect("Changes in place, and takes up to ten minutes to hold."));

const anyText = (fix: string): z.ZodString => z.string({ error: fix }).regex(/^[^\0]*$/, { error: fix });

const file = z
  .strictObject({
    content: anyText("Use text.").describe("Its text."),
    mode: text(/^0?[0-7]{3}$/, 'Use a mode such as "0600".')
      .default("0644")
      .describe("Its permissions. Root owns it."),
  })
  .meta({ title: "SetupFile" });

export const setup = z
  .strictObject({
    files: z
      .record(
        text(/^(\/(?!\.\.?(\/|$))[^/\p{Cc}]{1,240})+$/u, "Use a file's full path, such as /etc/example.conf."),
        file,
        { error: "Use a map of paths to { content, mode }." },
      )
      .default({})
      .describe("By path. They are written first."),
    sysctls: z
      .record(
        text(/^[a-z]\w*([./][\w-]+)+$/, "Use a kernel setting's name, such as vm.max_map_count."),
        asText.pipe(text(/^\P{Cc}+$/u, "Use a number, or one line of text.")),
        { error: "Use a map of names to values." },
      )
      .default({})
      .describe("Kernel settings. They are set next, and at each boot."),
    packages: z
      .array(text(/^[a-z0-9][a-z0-9+.-]*[a-z0-9+](=[\w.+~:*-]+)?$/, "Use one apt package, as NAME or NAME=VERSION."), {
        error: "Use a list of packages.",
      })
      .default([])
      .describe("For apt to install after that."),
    commands: z
      .array(anyText("Use a command as text. Put it in quotes if it has a colon."), {
        error: "Use a list of commands.",
      })
      .default([])
      .describe("Each is run by bash as root, last. One that fails stops the join, and is tried again."),
  })
  .refine((all) => JSON.stringify(all).length <= 64_000, {
    error: "This is over 64 KB. Have a command download what is large, or use an image of your own.",
  })
  .meta({ title: "Setup", ...replaces });

export type Setup = z.output<typeof setup>;
