// docs/commands.md.
import type { Command } from "commander";
import { program } from "../cli/program";
import { cell, page } from "./markdown";

const intro = `In a copy of this repository, run each as \`npm run -s cluster -- COMMAND\`. With the installed package it is
\`npx kubeadm-aws COMMAND\`, and in [another language](languages.md) \`node .kubeadm-aws/cli.cjs COMMAND\`.`;

function inputsOf(command: Command): string {
  const help = command.createHelp();
  const inputs = [
    ...command.registeredArguments.map((argument) => [`<${argument.name()}>`, argument.description]),
    ...command.options.map((option) => [option.flags, help.optionDescription(option)]),
  ];
  return inputs.map(([name, meaning = ""]) => `- \`${name}\`: ${cell(meaning)}`).join("\n");
}

function sectionsOf(command: Command, name = command.name()): string[] {
  if (command.commands.length > 0)
    return command.commands.flatMap((inner) => sectionsOf(inner, `${name} ${inner.name()}`));
  const sentence = command
    .description()
    .replace(/^./, (first) => first.toUpperCase())
    .replace(/\.?$/, ".");
  return [`## ${name}`, cell(sentence), inputsOf(command)].filter(Boolean);
}

export function commandsReference(): string {
  return page(
    "Commands",
    "`scripts/cli/`",
    intro,
    inputsOf(program),
    ...program.commands.flatMap((each) => sectionsOf(each)),
  );
}
