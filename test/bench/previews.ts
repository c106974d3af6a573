// What a stack the size of Pulumi.dev.yaml costs when there is nothing to do, and what one more worker adds to its state.
import { readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onNode, run } from "../scenarios/support/run";
import { edit, inventory, succeeds, up } from "../scenarios/support/stack";
import { createProject } from "./lab/project";
import { against, median, type Row, time } from "./row";

const oneResource = {
  "Pulumi.yaml": "name: one-resource\nruntime: nodejs\n",
  "index.ts": 'import * as aws from "@pulumi/aws";\nexport const { id } = new aws.s3.Bucket("one");\n',
  "tsconfig.json": JSON.stringify({
    compilerOptions: { strict: true, target: "es2020", module: "commonjs", moduleResolution: "node" },
    files: ["index.ts"],
  }),
};

/** As on a fresh CI runner. ts-node, Pulumi's default, checks types only when its cache misses. */
function cold(work: () => Promise<unknown>): Promise<number> {
  const caches = readdirSync(tmpdir()).filter((name) => /^(ts-node|tsx)-/.test(name));
  if (caches.length === 0) throw new Error("Neither compiler has a cache to remove.");
  for (const name of caches) rmSync(join(tmpdir(), name), { recursive: true });
  return time(work);
}

async function logins(): Promise<number> {
  const count = "journalctl --quiet --grep 'Accepted publickey' | wc -l";
  const counts = await Promise.all((await inventory()).instances.map(({ id }) => onNode(id, count)));
  return counts.reduce((sum, text) => sum + Number(text), 0);
}

/** As a bucket holds it, less the copy of each resource that only the lab's adapter keeps. */
async function stateBytes(): Promise<number> {
  const state: unknown = JSON.parse(await run("pulumi", ["stack", "export"]));
  return JSON.stringify(state, (key, value: unknown) => (key === "__tf" ? undefined : value), 4).length;
}

export async function measure(): Promise<Row[]> {
  const small = await createProject("one-resource", oneResource);
  await up(...small);
  edit({ "network.zones": 2, "argocd.rootApp": undefined });
  await up();

  const before = await logins();
  if (before === 0) throw new Error("The machines' journals show no login, so they could not show another.");
  const [theirs, ours] = [() => succeeds("preview", ...small), () => succeeds("preview")];
  const rounds: Record<"coldBaseline" | "baseline" | "coldPreview" | "preview" | "idle", number>[] = [];
  for (let round = 0; round < 3; round++) {
    rounds.push({
      coldBaseline: await cold(theirs),
      baseline: await time(theirs),
      coldPreview: await cold(ours),
      preview: await time(ours),
      idle: await time(() => up("--expect-no-changes")),
    });
  }
  const took = (what: keyof (typeof rounds)[number]): number => median(rounds.map((round) => round[what]));
  const connections = (await logins()) - before;

  const size = await stateBytes();
  edit({ "workers.general.count": 3 });
  await up();
  const kilobytes = ((await stateBytes()) - size) / 1000;
  return [
    against(
      "`pulumi preview` of 1 + 2, with empty caches",
      took("coldPreview"),
      "one resource",
      took("coldBaseline"),
      1,
    ),
    against("`pulumi preview` of 1 + 2, again", took("preview"), "one resource", took("baseline"), 1.5),
    against("`pulumi up --skip-preview` with nothing to do", took("idle"), "that preview", took("preview"), 1.2),
    { work: "… its SSH connections", figure: String(connections), target: { text: "none", met: connections === 0 } },
    {
      work: "State for one more worker",
      figure: `${kilobytes.toFixed(1)} KB`,
      target: { text: "under 40 KB", met: kilobytes < 40 },
    },
  ];
}
