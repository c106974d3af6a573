// Packs the stand-in charts into a Helm repository.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { part, run } from "./cache";

export function buildChartRepository(cache: string, tools: string): Promise<string> {
  const sources = join(__dirname, "../charts");
  const helm = join(tools, "bin/helm");
  return part(cache, "charts", { files: [__filename, sources] }, async (out) => {
    for (const chart of readdirSync(sources, { withFileTypes: true })) {
      if (chart.isDirectory()) await run(helm, ["package", join(sources, chart.name), "--destination", out]);
    }
    await run(helm, ["repo", "index", out]);
  });
}
