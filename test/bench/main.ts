// `npm run bench [-- NAME...]`: runs each benchmark in a process of its own, and prints one table. A missed target is
// no failure; a benchmark that cannot be measured is.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { cpus, tmpdir, totalmem } from "node:os";
import { join } from "node:path";
import { PROJECT } from "../lab/paths";
import { type Command, tethered } from "../lab/process";
import { benchmarks, type Place } from "./benchmarks";
import type { Row } from "./row";

function commandIn(place: Place, command: Command): Command {
  if (place === "host") return command;
  if (place === "stand-ins") return tethered([join(__dirname, "stand-ins/enter.sh"), ...command], "--net");
  return ["npm", "run", "--silent", "lab", "--", "run", "--", ...command];
}

function rowsOf(name: string, place: Place, file: string): Row[] | undefined {
  console.error(`# Benchmark: ${name}`);
  const [program, ...args] = commandIn(place, ["node", "-r", "tsx/cjs", join(__dirname, "measure.ts"), name, file]);
  const { status, error } = spawnSync(program, args, {
    cwd: PROJECT,
    // Standard output is kept for the table.
    stdio: ["ignore", 2, 2],
    env: { ...process.env, ...(typeof place === "object" && place.lab) },
  });
  if (error) console.error(error.message);
  return status === 0 ? (JSON.parse(readFileSync(file, "utf8")) as Row[]) : undefined;
}

/** Markdown, as docs/performance.md has it. */
function table(rows: Row[]): string {
  const head = ["Work", "Figure", "Against", "Ratio", "Target", "Result"];
  const body = rows.map(({ work, figure, against = "", ratio, target }) => [
    ...[work, figure, against, typeof ratio === "number" ? `${ratio.toFixed(2)}×` : ""],
    ...(target ? [target.text, target.met ? "met" : "missed"] : ["", ""]),
  ]);
  const widths = head.map((title, column) => Math.max(title.length, ...body.map((row) => row[column]?.length ?? 0)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((cells) => `| ${cells.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join(" | ")} |`)
    .join("\n");
}

const names = process.argv.slice(2);
const unknown = names.filter((name) => !Object.hasOwn(benchmarks, name));
if (unknown.length > 0) {
  console.error(`There is no benchmark ${unknown.join(" or ")}. Choose from ${Object.keys(benchmarks).join(", ")}.`);
  process.exit(2);
}

const scratch = mkdtempSync(join(tmpdir(), "bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));
const results = Object.entries(benchmarks)
  .filter(([name]) => names.length === 0 || names.includes(name))
  .map(([name, place]) => ({ name, rows: rowsOf(name, place, join(scratch, name)) }));

console.log(table(results.flatMap(({ name, rows }) => rows ?? [{ work: name, figure: "could not be measured" }])));
console.log(
  `\n${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
process.exitCode = results.every(({ rows }) => rows) ? 0 : 1;
