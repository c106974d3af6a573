// Usage: measure.ts NAME FILE. Runs one benchmark. Its rows go to a file, since a lab prints to standard output too.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { Row } from "./row";

async function main([name, file]: string[]): Promise<void> {
  if (!name || !file) throw new Error('Use "npm run bench".');
  const { measure } = createRequire(__filename)(`./${name}`) as { measure: () => Promise<Row[]> };
  writeFileSync(file, JSON.stringify(await measure()));
}

main(process.argv.slice(2)).then(
  () => process.exit(0),
  (error: unknown) => {
    console.error(error);
    process.exit(1);
  },
);
