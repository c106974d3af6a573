// Many workers join in one run of the shipped step. Its retries could hide sshd's limits, so sshd's logs are counted.
import assert from "node:assert/strict";
import { messageOf } from "../lab/process";
import { deployWorkers, nodesInput } from "./program";
import { megabytes, type Row, seconds } from "./row";
import { withStandIns } from "./stand-ins/cluster";

const count = 200;
const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

async function join(topology: "public" | "private"): Promise<Row[]> {
  const input = nodesInput(await deployWorkers(count, topology));
  const way = input.bastion ? "through the bastion" : "direct";
  const everyWorker = (): boolean => true;
  return withStandIns(input, everyWorker, async ({ api, servers, step }) => {
    const start = performance.now();
    const failure = await step("workers").then(() => undefined, messageOf);
    const elapsed = (performance.now() - start) / 1000;
    if (failure) console.error(failure);

    const all = [...servers.values()];
    const [connections, drops] = [sum(all.map((sshd) => sshd.connections)), sum(all.map((sshd) => sshd.drops))];
    const joined = input.workers.filter(({ name }) => api.isReady(name)).length;
    const replies = megabytes(sum(api.calls.map(({ replyBytes }) => replyBytes)));
    if (input.bastion) assert.ok(servers.get("bastion")?.connections, "The step did not use the bastion.");
    await all[0]?.overfill();
    assert.ok(all[0]?.drops, "The drops of an overfilled sshd are not counted, so a count of 0 means nothing.");
    return [
      {
        work: `joins: ${count} workers, ${way} (real sshd; stand-in API and sudo)`,
        figure: `${joined} joined; ${drops} of ${connections + drops} connections dropped`,
        target: { text: "all join, none dropped", met: !failure && joined === count && drops === 0 },
      },
      {
        work: `joins: the step's own work, ${way}`,
        figure: `${seconds(elapsed)}; ${api.calls.length} API calls, ${replies} of replies`,
      },
    ];
  });
}

export async function measure(): Promise<Row[]> {
  return [...(await join("public")), ...(await join("private"))];
}
