// A checkout runs its sources, even beside an old build. The package has only the build.
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const hasSources = existsSync(join(__dirname, "../components/index.ts"));

/** `path` starts at the package's folder, and has no extension. */
function load(path) {
  if (!hasSources) return require(`../dist/${path}.js`);
  require("tsx/cjs");
  return require(`../${path}.ts`);
}

module.exports = { hasSources, load };
