import { join } from "node:path";
import { buildSync } from "esbuild";

/** scripts/controller as one file, which runs from a ConfigMap on Node's own image. */
export function controllerBundle(): string {
  const entryPoints = [join(__dirname, "../../scripts/controller/main")];
  const { outputFiles } = buildSync({ entryPoints, bundle: true, minify: true, platform: "node", write: false });
  return outputFiles.map(({ text }) => text).join("");
}
