import { printable } from "../model/findings";

// GitHub refuses a comment of over 65,536 characters.
export const most = { rows: 40, characters: 500 };

/** Text that is no markup, link, formula or emoji, and that mentions no person or issue. */
export function plain(text: string): string {
  const line = printable(text.length > most.characters ? `${text.slice(0, most.characters)}…` : text);
  const escaped = line.replace(/[\\`*_[\]<>|~&$#]|:(?=\S)|(?<=www)\./gi, "\\$&");
  // GitHub finds mentions and emoji after it has undone the escapes, so these take a word joiner.
  return escaped.replace(/[@#]|:(?=[\w\\+-]+:)/g, "$&&#8288;");
}
