// `npm run docs`: writes the files that are made from the schemas.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { outputsReference, settingsReference } from "./reference";
import { typesSource } from "./types";

export const generated = {
  "docs/settings.md": settingsReference,
  "docs/outputs.md": outputsReference,
  "components/types.ts": typesSource,
};

if (require.main === module)
  for (const [file, make] of Object.entries(generated)) writeFileSync(join(__dirname, "../..", file), make());
