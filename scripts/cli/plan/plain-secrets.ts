// Passwords and private keys that a stack file holds as they are, for everyone who can read the repository.
import { type Finding, warning } from "../../../components/model/findings";
import { type Path, pathText } from "../../../components/model/paths";
import { fromJson, isMap } from "../../../components/model/tidy";
import { quote } from "../../remote/quote";

/** By the key's last word, so that `existingSecret` and `passwordKey`, which only point to one, pass. */
const secretKey =
  /(password|passphrase|private[-_]?key|client[-_]?secret|secret[-_]?access[-_]?key|token|^recoveryBundle)$/i;

function isSecret(key: unknown, text: string): boolean {
  if (/-----BEGIN [A-Z ]*PRIVATE KEY|^\w+:\/\/[^/\s:@]*:[^/\s@]+@/.test(text)) return true;
  // Charts take a reference to a Secret or a template in the same place.
  return secretKey.test(String(key)) && !/^\s*($|\$[\w{(]|\{\{|true$|false$)/.test(text);
}

function find(given: unknown, path: Path): Path[] {
  const value = fromJson(given);
  if (Array.isArray(value)) return value.flatMap((inner, index) => find(inner, [...path, index]));
  if (isMap(value)) return Object.entries(value).flatMap(([key, inner]) => find(inner, [...path, key]));
  return (typeof value === "string" || typeof value === "number") && isSecret(path.at(-1), String(value)) ? [path] : [];
}

/** As `--path` takes it. */
function configPath(path: Path): string {
  const part = (key: PropertyKey): string =>
    typeof key === "string" && /^[\w-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`;
  const text = path.map(part).join("").slice(1);
  return /^[\w.-]+$/.test(text) ? text : quote(text);
}

export function plainSecrets(settings: Record<string, unknown>): Finding[] {
  // Labels and tags are public by nature.
  const paths = find(settings, []).filter((path) => path[0] !== "tags" && path.at(-2) !== "labels");
  return paths.map((path) =>
    warning(
      "plain-secret",
      pathText(path),
      `This looks like a secret, and is not encrypted. Run \`pulumi config set --secret --path ${configPath(path)}\`, ` +
        "and change the secret itself if the file was committed.",
    ),
  );
}
