// `npm run docs`: writes the files that are made from the code.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { checksReference } from "./checks";
import { commandsReference } from "./commands";
import { outputsReference, settingsReference } from "./reference";
import { scenariosReference } from "./scenarios";
import { typesSource } from "./types";

export const generated = {
  "docs/settings.md": settingsReference,
  "docs/outputs.md": outputsReference,
  "docs/checks.md": checksReference,
  "docs/commands.md": commandsReference,
  "docs/scenarios.md": scenariosReference,
  "components/types.ts": typesSource,
};

if (require.main === module)
  for (const [file, make] of Object.entries(generated)) writeFileSync(join(__dirname, "../..", file), make());
