// Sizes and on-demand Linux prices of the common instance types. docs/plan.md names the source.
import type { InstanceTypeFacts } from "../checks/region";

export const priceList = { region: "us-east-1", date: "2026-07-20" };

export type InstanceType = Omit<InstanceTypeFacts, "zones"> & { hourlyUsd: number };
type Architecture = InstanceType["architecture"];

/** In these families, memory and price follow the number of CPUs. */
const families: Record<string, [Architecture, gibPerCpu: number, hourlyUsdOfLarge: number, cpus: number[]]> = {
  c5: ["amd64", 2, 0.085, [2, 4, 8, 16, 36, 48, 72, 96]],
  c5a: ["amd64", 2, 0.077, [2, 4, 8, 16, 32, 48, 64, 96]],
  c6a: ["amd64", 2, 0.0765, [2, 4, 8, 16, 32, 48, 64, 96, 128, 192]],
  c6g: ["arm64", 2, 0.068, [1, 2, 4, 8, 16, 32, 48, 64]],
  c6i: ["amd64", 2, 0.085, [2, 4, 8, 16, 32, 48, 64, 96, 128]],
  c7a: ["amd64", 2, 0.10264, [1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192]],
  c7g: ["arm64", 2, 0.0725, [1, 2, 4, 8, 16, 32, 48, 64]],
  c7i: ["amd64", 2, 0.08925, [2, 4, 8, 16, 32, 48, 64, 96, 192]],
  "c7i-flex": ["amd64", 2, 0.08479, [2, 4, 8, 16, 32, 48, 64]],
  c8a: ["amd64", 2, 0.10777, [1, 2, 4, 8, 16, 32, 48, 64, 96, 192]],
  c8g: ["arm64", 2, 0.07976, [1, 2, 4, 8, 16, 32, 48, 64, 96, 192]],
  c8i: ["amd64", 2, 0.09371, [2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 384]],
  "c8i-flex": ["amd64", 2, 0.08902, [2, 4, 8, 16, 32, 48, 64]],
  m5: ["amd64", 4, 0.096, [2, 4, 8, 16, 32, 48, 64, 96]],
  m5a: ["amd64", 4, 0.086, [2, 4, 8, 16, 32, 48, 64, 96]],
  m6a: ["amd64", 4, 0.0864, [2, 4, 8, 16, 32, 48, 64, 96, 128, 192]],
  m6g: ["arm64", 4, 0.077, [1, 2, 4, 8, 16, 32, 48, 64]],
  m6i: ["amd64", 4, 0.096, [2, 4, 8, 16, 32, 48, 64, 96, 128]],
  m7a: ["amd64", 4, 0.11592, [1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192]],
  m7g: ["arm64", 4, 0.0816, [1, 2, 4, 8, 16, 32, 48, 64]],
  m7i: ["amd64", 4, 0.1008, [2, 4, 8, 16, 32, 48, 64, 96, 192]],
  "m7i-flex": ["amd64", 4, 0.09576, [2, 4, 8, 16, 32, 48, 64]],
  m8a: ["amd64", 4, 0.12172, [1, 2, 4, 8, 16, 32, 48, 64, 96, 192]],
  m8g: ["arm64", 4, 0.08976, [1, 2, 4, 8, 16, 32, 48, 64, 96, 192]],
  m8i: ["amd64", 4, 0.10584, [2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 384]],
  "m8i-flex": ["amd64", 4, 0.10055, [2, 4, 8, 16, 32, 48, 64]],
  r5: ["amd64", 8, 0.126, [2, 4, 8, 16, 32, 48, 64, 96]],
  r5a: ["amd64", 8, 0.113, [2, 4, 8, 16, 32, 48, 64, 96]],
  r6a: ["amd64", 8, 0.1134, [2, 4, 8, 16, 32, 48, 64, 96, 128, 192]],
  r6g: ["arm64", 8, 0.1008, [1, 2, 4, 8, 16, 32, 48, 64]],
  r6i: ["amd64", 8, 0.126, [2, 4, 8, 16, 32, 48, 64, 96, 128]],
  r7a: ["amd64", 8, 0.15215, [1, 2, 4, 8, 16, 32, 48, 64, 96, 128, 192]],
  r7g: ["arm64", 8, 0.1071, [1, 2, 4, 8, 16, 32, 48, 64]],
  r7i: ["amd64", 8, 0.1323, [2, 4, 8, 16, 32, 48, 64, 96, 192]],
  r8a: ["amd64", 8, 0.15976, [1, 2, 4, 8, 16, 32, 48, 64, 96, 192]],
  r8g: ["arm64", 8, 0.11782, [1, 2, 4, 8, 16, 32, 48, 64, 96, 192]],
  r8i: ["amd64", 8, 0.13892, [2, 4, 8, 16, 32, 48, 64, 96, 128, 192, 384]],
  "r8i-flex": ["amd64", 8, 0.13197, [2, 4, 8, 16, 32, 48, 64]],
};

const burstableSizes = { nano: 0.5, micro: 1, small: 2, medium: 4, large: 8, xlarge: 16, "2xlarge": 32 };

/** In these, the price follows the memory, and no size has fewer than two CPUs. */
const burstable: Record<string, [Architecture, hourlyUsdPerGib: number]> = {
  t3: ["amd64", 0.0104],
  t3a: ["amd64", 0.0094],
  t4g: ["arm64", 0.0084],
};

const others: [name: string, cpus: number, gib: number, hourlyUsd: number][] = [
  ["t2.nano", 1, 0.5, 0.0058],
  ["t2.micro", 1, 1, 0.0116],
  ["t2.small", 1, 2, 0.023],
  ["t2.medium", 2, 4, 0.0464],
  ["t2.large", 2, 8, 0.0928],
];

/** Of the sizes that have one NVIDIA GPU, 4 CPUs and 16 GiB. */
const withGpu = { "g4dn.xlarge": 0.526, "g5.xlarge": 1.006, "g6.xlarge": 0.8048 };

function entry(
  name: string,
  architecture: Architecture,
  cpus: number,
  gib: number,
  usd: number,
): [string, InstanceType] {
  return [name, { architecture, cpus, memoryMib: gib * 1024, hourlyUsd: usd }];
}

function sizeName(cpus: number): string {
  return { 1: "medium", 2: "large", 4: "xlarge" }[cpus] ?? `${cpus / 4}xlarge`;
}

export const instanceTypes = new Map([
  ...Object.entries(families).flatMap(([family, [architecture, gibPerCpu, large, sizes]]) =>
    sizes.map((cpus) => entry(`${family}.${sizeName(cpus)}`, architecture, cpus, cpus * gibPerCpu, (large * cpus) / 2)),
  ),
  ...Object.entries(burstable).flatMap(([family, [architecture, perGib]]) =>
    Object.entries(burstableSizes).map(([size, gib]) =>
      entry(`${family}.${size}`, architecture, Math.max(2, gib / 4), gib, perGib * gib),
    ),
  ),
  ...others.map(([name, ...size]) => entry(name, "amd64", ...size)),
  ...Object.entries(withGpu).map(([name, usd]): [string, InstanceType] => [
    name,
    { ...entry(name, "amd64", 4, 16, usd)[1], gpus: 1 },
  ]),
]);
