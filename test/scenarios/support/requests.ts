import assert from "node:assert/strict";
import { onNode } from "./run";

/** Asks a URL five times a second from a machine, with no retry, until the function that it returns is called. */
export async function startRequests(node: string, url: string): Promise<() => Promise<number>> {
  const loop = `while :; do curl -sS -m 3 -o /dev/null -w '%{http_code}\\n' ${url} 2>&1 || date +%T; sleep 0.2; done >/tmp/requests`;
  await onNode(node, `cat >/tmp/requests.sh <<'END'\n${loop}\nEND\nsystemd-run --unit requests bash /tmp/requests.sh`);
  return async () => {
    const answers = (await onNode(node, "systemctl stop requests; cat /tmp/requests")).split("\n");
    assert.deepEqual(
      answers.filter((answer) => answer !== "200"),
      [],
    );
    return answers.length;
  };
}
