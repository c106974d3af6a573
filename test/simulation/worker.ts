// Walks from each seed that its parent sends. Its argument names a mutant, or is empty.
import { readFileSync } from "node:fs";
import { ModuleKind, ScriptTarget, transpile } from "typescript";
import { mutated } from "./mutants";

// tsx gives a name to each closure as it is made, which slows a walk by a third.
require.extensions[".ts"] = (file, path) => {
  const source = mutated(process.argv[2], path, readFileSync(path, "utf8"));
  const options = { module: ModuleKind.CommonJS, target: ScriptTarget.ES2023, esModuleInterop: true };
  return file._compile(transpile(source, options), path);
};
const { walk } = module.require("./walk");
process.on("message", (seed) => void walk(seed).then((outcome) => process.send(outcome)));
