// `npm run plan`. It loads none of the operator's other commands.
import { Command } from "commander";
import { definePlan } from "./command";

// npm moves to the package's folder, and paths are meant from where it was called.
if (process.env.npm_lifecycle_event === "plan" && process.env.INIT_CWD) process.chdir(process.env.INIT_CWD);

void definePlan(new Command("npm run plan --")).parseAsync();
