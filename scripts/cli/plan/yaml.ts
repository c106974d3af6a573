// YAML from people, read within limits.
import {
  type Document,
  type ErrorCode,
  isAlias,
  isCollection,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  type Node,
  parseAllDocuments,
  type Scalar,
} from "yaml";
import { withLineFeeds } from "../../../components/model/text";
import { Unreadable } from "./files";

export const yamlLimits = { aliases: 1000, depth: 100, values: 1_000_000 };

// The parser's own messages quote the text, which may be a password.
const causes: Partial<Record<ErrorCode, string>> = {
  TAB_AS_INDENT: "A tab indents it. Use spaces.",
  BAD_INDENT: "The indentation is off, or a bracket is not closed.",
  MISSING_CHAR: "A quote, bracket, comma, colon or space is missing.",
  BLOCK_AS_IMPLICIT_KEY: 'The indentation is off, or a value with ": " in it needs quotes.',
  MULTILINE_IMPLICIT_KEY: "A key lacks its colon, or the space after it.",
  BAD_DQ_ESCAPE: "A backslash in double quotes starts an escape. Use single quotes.",
  RESOURCE_EXHAUSTION: `It is nested more than ${yamlLimits.depth} deep.`,
};

// These come with text that was copied from a web page or a chat, and the parser stumbles only later.
const pasted: [RegExp, string][] = [
  [/^```/m, "It is a Markdown code fence. Remove it."],
  [/^[^#\n]*?:\u00a0|^ *\u00a0/m, "It has a no-break space. Type an ordinary one."],
];

interface Options {
  /** Shown each unquoted value, to change as another parser would have read it. */
  reread?: (scalar: Scalar, line: number) => void;
  /** What is left of the limits, for files that share them. */
  budget?: typeof yamlLimits;
}

/** The file's documents, without the empty ones. */
export function parseYaml(file: string, written: string, { reread, budget = { ...yamlLimits } }: Options): unknown[] {
  const text = withLineFeeds(written);
  const lineCounter = new LineCounter();
  const refuse = (offset: number, cause: string): never => {
    throw new Unreadable(file, `Line ${lineCounter.linePos(offset).line} is not valid YAML. ${cause}`);
  };
  const read = (document: Document): unknown => {
    for (const { code, pos } of document.errors) {
      for (const [form, cause] of pasted) if (form.test(text)) refuse(text.search(form), cause);
      refuse(pos[0], causes[code] ?? "Check its quotes and indentation.");
    }
    const anchors = new Set<string | undefined>();
    const at = (node: Node): number => node.range?.[0] ?? 0;
    walk(document.contents, (node) => {
      if (isAlias(node)) {
        if (!anchors.has(node.source)) refuse(at(node), "An alias has no anchor. Quote text that starts with *.");
        if (--budget.aliases < 0) throw new Unreadable(file, `It has over ${yamlLimits.aliases} aliases. Use fewer.`);
        return;
      }
      anchors.add(node.anchor);
      if (isScalar(node)) {
        if (node.type === "PLAIN" && !node.tag) reread?.(node, lineCounter.linePos(at(node)).line);
        return;
      }
      const keys = new Set<string>();
      for (const item of node.items) {
        const { key } = item as { key?: unknown };
        if (!isScalar(key) || typeof key.value === "symbol") continue;
        if (keys.has(String(key.value))) refuse(at(key), "Its key is in the same map already. Remove one.");
        keys.add(String(key.value));
      }
    });
    const value: unknown = document.toJS({ maxAliasCount: 10 * yamlLimits.aliases });
    measure(file, value, 0, budget);
    return value;
  };
  try {
    // The parser's own search for repeated keys takes quadratic time.
    const options = { lineCounter, merge: true, uniqueKeys: false, prettyErrors: false, logLevel: "error" } as const;
    const documents = withoutEnvironment(() => parseAllDocuments(text, { ...options, schema: "core" }));
    return documents.map(read).filter((value) => value !== null);
  } catch (cause) {
    if (cause instanceof Unreadable) throw cause;
    throw new Unreadable(
      file,
      "It is nested too deep, its aliases expand too far, or a << merges something that is not a map.",
    );
  }
}

/** The parser looks up LOG_TOKENS for every token, which is slow in the real environment. */
function withoutEnvironment<Result>(parse: () => Result): Result {
  const { env } = process;
  process.env = {};
  try {
    return parse();
  } finally {
    process.env = env;
  }
}

/** In the order of the text. The library's `visit` copies the path to every node, which takes several times as long. */
function walk(item: unknown, see: (node: Node) => void): void {
  if (isNode(item)) see(item);
  const inner = isPair(item) ? [item.key, item.value] : isCollection(item) ? item.items : [];
  for (const each of inner) walk(each, see);
}

/** Aliases share their value, so a small file can stand for an endless one. */
function measure(file: string, value: unknown, depth: number, budget: { values: number }): void {
  if (depth > yamlLimits.depth) {
    throw new Unreadable(file, `It is nested more than ${yamlLimits.depth} deep, or an anchor holds its own alias.`);
  }
  // Long text counts for more, since every alias of it is read again.
  budget.values -= typeof value === "string" ? 1 + Math.floor(value.length / 100) : 1;
  if (budget.values < 0) throw new Unreadable(file, "It has too many values once its aliases expand. Use fewer.");
  if (typeof value !== "object" || value === null) return;
  for (const inner of Object.values(value)) measure(file, inner, depth + 1, budget);
}
