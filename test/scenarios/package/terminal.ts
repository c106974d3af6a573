import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";

/** Runs a shell command on a terminal, and answers each question when it appears. All must appear, and no other. */
export async function converse(command: string, answers: [question: string, answer: string][]): Promise<void> {
  // Pulumi asks nothing where CI is set, and waits for most kinds of terminal to name their colours.
  const options = { env: { ...process.env, CI: undefined, TERM: "screen" }, timeout: 150_000 };
  const child = spawn("script", ["--quiet", "--return", "--command", command, "/dev/null"], options);
  const left = new Map(answers);
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output += text;
    for (const [question, answer] of left) {
      if (output.includes(question) && left.delete(question)) child.stdin.write(`${answer}\r`);
    }
  });
  const [status] = await once(child, "close");
  assert.deepEqual([status, [...left.keys()]], [0, []], output);
}
