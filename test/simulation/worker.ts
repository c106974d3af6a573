// Walks from each seed that its parent sends. Its argument names a mutant, or is empty.
import { mutate } from "./mutants";

if (process.argv[2]) mutate(process.argv[2]);
// Only now, so that the engine is read with the mutation.
const { walk } = module.require("./walk");
process.on("message", (seed) => void walk(seed).then((outcome) => process.send(outcome)));
