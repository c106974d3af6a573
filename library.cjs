// What a program gets by the package's name. Node finds the names for `import { Cluster }` by reading the last assignment's literal path.
if (require("./scripts/load.cjs").hasSources) {
  module.exports = require("./scripts/load.cjs").load("components/index");
} else {
  module.exports = require("./dist/components/index.js");
}
