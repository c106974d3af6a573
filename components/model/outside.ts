// The kinds of thing outside the stack that settings name.
import type { Meta, Outside } from "./meta";

const mark = (n: number): string => `not-known-yet-${n}`;
const host = (n: number): string => `${mark(n)}.invalid`;
const id = (kind: string) => (n: number) => `${kind}-${String(n).padStart(17, "0")}`;

const kinds = {
  range: {
    namesResources: true,
    standIn: (n) => `192.0.2.${n % 256}/32`,
    waits: "how wide it is, and what it overlaps",
  },
  vpc: { standIn: id("vpc"), waits: "the VPC's ranges and DNS, and that it is the cluster's" },
  subnet: { standIn: id("subnet"), waits: "the subnets' zones, routes and free addresses" },
  image: {
    namesResources: true,
    standIn: id("ami"),
    waits: "the image's architecture, and the room for any machine that it replaces",
  },
  policy: { namesResources: true, standIn: (n) => `arn:aws:iam::000000000000:policy/${mark(n)}` },
  securityGroup: { namesResources: true, standIn: id("sg") },
  key: {
    namesResources: true,
    standIn: (n) => `arn:aws:kms:us-east-1:000000000000:key/${mark(n)}`,
    waits: "the key's region",
  },
  proxy: { namesResources: true, standIn: (n) => `http://${host(n)}:3128` },
  certificate: { namesResources: true, standIn: mark, waits: "that it can be read" },
  issuer: { standIn: (n) => `https://${host(n)}` },
  bucket: { standIn: mark },
  topic: { standIn: (n) => `arn:aws:sns:us-east-1:000000000000:${mark(n)}`, waits: "the topic's region" },
  hostedZone: { standIn: (n) => `NOTKNOWNYET${n}`, waits: "that the zone can hold `api.dnsName`" },
  hostName: { standIn: host, waits: "that it is in any `api.hostedZoneId`" },
  san: { standIn: host },
  email: { standIn: (n) => `${mark(n)}@example.invalid` },
  url: { fresh: true, standIn: (n) => `https://${host(n)}`, waits: "that any chart from there fits" },
  gitUrl: {
    standIn: (n) => `https://${host(n)}/apps.git`,
    waits: "that the credentials suit it",
  },
  chart: { fresh: true, standIn: (n) => `oci://${host(n)}/chart`, waits: "that the chart fits" },
  snapshot: { standIn: (n) => `s3://${mark(n)}/snapshot.db`, waits: "that it can be read and restored", fresh: true },
  region: { standIn: mark, waits: "that the snapshot can be read" },
  stack: {
    namesResources: true,
    standIn: (n) => `organization/project/${mark(n)}`,
    waits: "that the stack lets itself be managed",
  },
  argument: { standIn: mark, waits: "that the program can work with it" },
  text: { standIn: mark },
} satisfies Record<string, Outside>;

export const isStandIn = (text: string): boolean => /^not-known-yet-\d+$/.test(text);

export const outside = (kind: keyof typeof kinds): Meta => ({ outside: kinds[kind] });
