// docs/checks.md.
import { catalogue } from "../../components/checks/catalogue";
import { page } from "./markdown";

const intro = `\`pulumi preview\`, \`pulumi up\` and [\`npm run plan\`](plan.md) run the same checks. An _error_ stops the run before
anything is changed, and a _warning_ does not. _Unknown_ could not be judged, and Pulumi shows it as a warning. A finding
that only follows from another error is left out.

## Overriding a finding

Give its code and its path, both exactly as printed. A code that is marked "no" cannot be overridden.

\`\`\`yaml
kubeadm-aws:checks:
  ignore: [{ code: ssh-open, path: adminCidrs }]
\`\`\``;

export function checksReference(): string {
  const sections = catalogue.map(({ title, intro, entries }) => {
    const rows = entries.map(
      ({ code, severity, binding, when }) => `| \`${code}\` | ${severity} | ${binding ? "no" : "yes"} | ${when} |`,
    );
    return [
      `## ${title}\n\n${intro}\n`,
      "| Code | Severity | Override | When |",
      "| --- | --- | --- | --- |",
      ...rows,
    ].join("\n");
  });
  return page("Checks", "`components/checks/catalogue/`", intro, ...sections);
}
