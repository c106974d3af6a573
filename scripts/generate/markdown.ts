/** Text for a table cell. Code spans stay code, and nothing else is markup. */
export function cell(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/`[^`]+`|[\\`*_<>[\]&~]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("|", "\\|");
}

export function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

/** A page that says at its top where it comes from. */
export function page(title: string, source: string, ...parts: string[]): string {
  const origin = `\`npm run docs\` generates this page from ${source}, so make changes there.`;
  return `${[`# ${title}`, origin, ...parts].join("\n\n")}\n`;
}
