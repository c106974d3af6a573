import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { systemClock } from "../../scripts/remote/clock";
import { all, Refusal, Unreachable, WrongHostKey } from "../../scripts/remote/errors";
import type { Host, Io } from "../../scripts/remote/io";
import { nodeScripts } from "../../scripts/remote/node-scripts";
import { Relay } from "../../scripts/remote/relay";
import { openShell } from "../../scripts/remote/shell";
import { systemIo } from "../../scripts/remote/system";
import { exit, sshKeyPair, sshServer } from "./support/ssh";

const login = sshKeyPair();
const connect = (host: Host) => openShell(systemIo, host, login.private, 0);
const unreachable = (message: RegExp) => (error: unknown) =>
  error instanceof Unreachable && message.test(error.message);

describe("Shell", { timeout: 30_000 }, () => {
  it("accepts the pinned host key, and returns what a script prints", async (test) => {
    const { host, logins } = await sshServer(test, exit(0, "résultat\n", "noise"));
    assert.equal(await (await connect(host)).run("inspect", {}), "résultat");
    assert.deepEqual(new Set(logins), new Set(["ubuntu"]));
  });

  it("refuses another host key, or a missing pin, before it authenticates", async (test) => {
    const { host, logins } = await sshServer(test);
    for (const hostKey of [sshKeyPair().public, ""]) {
      await assert.rejects(
        connect({ ...host, hostKey }),
        (error) => error instanceof WrongHostKey && /^general-0: .*host key is not the one/.test(error.message),
      );
    }
    assert.deepEqual(logins, []);
  });

  it("tries a machine behind a bastion on a new stream each time, and dials a lost bastion again", async (test) => {
    const [bastion, node] = [await sshServer(test), await sshServer(test, exit(0, "in"))];
    const booting = await sshServer(test);
    const relay = new Relay(systemClock, () => connect(bastion.host));
    let attempts = 0;
    // Until cloud-init has run, a machine answers with another host key.
    const ssh: Io["ssh"] = (host, key) =>
      relay.ssh(attempts++ === 0 ? { ...host, port: booting.host.port } : host, key);
    const through = { ...systemIo, ssh };
    const shell = await openShell(through, node.host, login.private, 10);
    assert.deepEqual([await shell.run("inspect", {}), attempts], ["in", 2]);
    const logins = bastion.logins.length;

    (await relay.open()).close();
    await new Promise<void>((resolve) => shell.onClose(resolve));
    assert.equal(await (await openShell(through, node.host, login.private, 10)).run("inspect", {}), "in");
    assert.equal(bastion.logins.length, 2 * logins);
  });

  it("does not take a killed script for a dead machine", async (test) => {
    const { host } = await sshServer(test, (channel) => (channel.exit("KILL"), channel.end()));
    const killed = (error: Error) => !(error instanceof Unreachable) && /killed by SIGKILL/.test(error.message);
    await assert.rejects((await connect(host)).run("leave", {}), killed);
  });

  it("does not take a missing address to mean this computer", async (test) => {
    const { host, logins } = await sshServer(test);
    await assert.rejects(connect({ ...host, address: "" }), unreachable(/not running/));
    assert.deepEqual(logins, []);
  });

  it("sends input on standard input and nowhere else", async (test) => {
    const { host, commands, others } = await sshServer(test);
    const input = { token: "hunter2", large: "é".repeat(100_000) };
    await (await connect(host)).run("join", input, ["it's"]);
    const { folder } = await nodeScripts();
    assert.equal(commands.at(-1)?.text, String.raw`sudo -n 'bash' '${folder}/run.sh' 'join' 'it'\''s'`);
    assert.deepEqual(JSON.parse(String(commands.at(-1)?.stdin)), input);
    assert.doesNotMatch(commands.map(({ text }) => text).join(), /hunter2/);
    assert.deepEqual(others, []);
  });

  it("copies the scripts once, before the first runs", async (test) => {
    const { host, commands } = await sshServer(test);
    const shell = await connect(host);
    await Promise.all([shell.run("inspect", {}), shell.run("inspect", {})]);
    assert.deepEqual(
      commands.map(({ stdin }) => stdin),
      [(await nodeScripts()).archive, Buffer.from("{}"), Buffer.from("{}")],
    );
  });

  it("reports a script's failure with its errors, and not as a dead machine", async (test) => {
    const { host } = await sshServer(test, exit(1, "", "disk full\n"));
    await assert.rejects((await connect(host)).run("join", { token: "hunter2" }), (error: Error) => {
      assert.equal(error.message, "general-0: join failed:\ndisk full");
      return !(error instanceof Unreachable);
    });
  });

  it("is Unreachable when the connection is cut during a script, and afterwards", async (test) => {
    const { host } = await sshServer(test, (_, connection) => connection.end());
    const shell = await connect(host);
    await assert.rejects(shell.run("join", {}), unreachable(/^general-0: SSH was cut/));
    await assert.rejects(shell.run("inspect", {}), unreachable(/^general-0: SSH was cut/));
  });

  it("is Unreachable when a machine behind another resets the connection", { timeout: 5000 }, async (test) => {
    const bastion = await sshServer(test);
    const node = await sshServer(test, (_, connection) => connection["_sock"].resetAndDestroy());
    const shell = await openShell((await connect(bastion.host)).io, node.host, login.private, 0);
    await assert.rejects(shell.run("leave", {}), unreachable(/^general-0: SSH was cut/));
  });

  it("is Unreachable when a script ends with no status", async (test) => {
    const { host } = await sshServer(test, (channel) => channel.end());
    await assert.rejects((await connect(host)).run("join", {}), unreachable(/cut during join/));
  });
});

it("several failures keep the kind that they share, and a refusal outweighs the rest", async () => {
  const kindOf = (...kinds: (typeof Error)[]) =>
    all(kinds.map((Kind) => Promise.reject(new Kind()))).catch((error) => error.constructor);
  assert.equal(await kindOf(Unreachable, Unreachable), Unreachable);
  assert.equal(await kindOf(WrongHostKey, WrongHostKey), WrongHostKey);
  assert.equal(await kindOf(Unreachable, WrongHostKey), Error);
  assert.equal(await kindOf(Unreachable, Refusal), Refusal);
});
