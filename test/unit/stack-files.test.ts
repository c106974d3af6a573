import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { parse } from "yaml";
import { checkSettings } from "../../components/checks";

const root = join(__dirname, "../..");
const read = (file: string) => parse(readFileSync(join(root, file), "utf8"));
const files = readdirSync(root).filter((file) => /^Pulumi\..+\.yaml$/.test(file));
assert.notDeepEqual(files, []);

for (const file of files) {
  describe(file, () => {
    const prefix = `${read("Pulumi.yaml").name}:`;
    const { config } = read(file);
    const own = Object.keys(config).filter((key) => key.startsWith(prefix));
    const settings = Object.fromEntries(own.map((key) => [key.slice(prefix.length), config[key]]));

    it("names a region and has no errors", () => {
      assert.match(config["aws:region"], /^[a-z-]+-\d$/);
      assert.deepEqual(
        checkSettings(settings).findings.filter(({ severity }) => severity === "error"),
        [],
      );
    });

    it("pins both chart versions", () => {
      assert.match(settings.flannel?.chartVersion, /^v?\d/);
      assert.match(settings.argocd?.chartVersion, /^v?\d/);
    });
  });
}
