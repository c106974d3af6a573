// Packs a Helm repository of the upstream charts that are given, and the stand-ins for the others.
import { copyFileSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { part, run } from "./cache";

export function buildChartRepository(cache: string, tools: string, upstream: string[]): Promise<string> {
  const sources = join(__dirname, "../charts");
  const helm = join(tools, "bin/helm");
  return part(cache, "charts", { files: [__filename, sources, ...upstream] }, async (out) => {
    for (const chart of upstream) copyFileSync(chart, join(out, basename(chart)));
    for (const name of readdirSync(sources)) {
      if (upstream.some((chart) => basename(chart).startsWith(name))) continue;
      await run(helm, ["package", join(sources, name), "--destination", out]);
    }
    await run(helm, ["repo", "index", out]);
  });
}
