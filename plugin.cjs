// The package's `main`, which Pulumi runs as a plugin. A program that imports the package by name gets library.cjs.
void require("./scripts/load.cjs").load("scripts/plugin/main").serve(require("./package.json").version);
