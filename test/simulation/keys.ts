// What a walk that rotates keys has on top of the others: its edits, the keys themselves, and what must hold.
import assert from "node:assert/strict";
import { checkKeys } from "../../components/checks/keys";
import { generationsOf } from "../../components/model/key-generations";
import { keyFiles, type Keyring } from "../../components/model/kubeadm/keyring";
import { keyNames } from "../../components/model/recovery-bundle";
import type { World } from "./cluster/world";
import type { edits } from "./edits";
import type { Settings, Stack } from "./stack";

export const firstKeys = { generation: 0, trustPrevious: true };

/** The preview's verdict, if it refuses. */
export function keysRefusal({ keys = firstKeys }: Partial<Settings>, record: Stack["record"]): string | undefined {
  return checkKeys({ keys } as never, record as never).find(({ severity }) => severity === "error")?.message;
}

const unlessRefused = (keys: Settings["keys"], { record }: Stack) =>
  keysRefusal({ keys }, record) ? undefined : { keys };

export const keyEdits: typeof edits = {
  "rotate the keys": (_, __, stack) =>
    unlessRefused({ generation: stack.record.keys.highest + 1, trustPrevious: true }, stack),
  "shut out the old keys": ({ keys }, _, stack) => keys && unlessRefused({ ...keys, trustPrevious: false }, stack),
  "switch pod identity": ({ podIdentity }) => ({ podIdentity: !podIdentity }),
};

/** Each key and certificate is its generation's number. */
export function keysOf({ keys = firstKeys }: Settings, record: Stack["record"]) {
  const { current, highest, trusted, shutOut } = generationsOf({ keys } as never, record as never);
  const set = (n: number) => ({
    keys: Object.fromEntries(keyNames.map((name) => [name, { public: `${n} `, private: `${n}` }])),
  });
  const keyring = {
    generation: current,
    trusted: trusted.map(set),
    encryptionSeeds: Array.from({ length: highest + 1 }, (_, n) => String(n)),
    logins: { trusted: trusted.map(String), shutOut: shutOut.map(String) },
  } as Keyring;
  const admin = { ca: "", cert: String(current), key: "" };
  const sshPrivateKey = [...trusted, ...shutOut].slice(0, 5).join(" ");
  const input = { admin, etcdClient: admin, sshPrivateKey, ...(highest > 0 && { keyring, files: keyFiles(keyring) }) };
  return { input, record: { highest, shutOut }, trusted };
}

export function assertKeysWhole(world: World, { wanted, record }: Stack, settings: Settings): void {
  const { trusted } = keysOf(settings, record);
  const [[current], all] = [trusted, trusted.toSorted()];
  for (const { name, role } of wanted) {
    const { keys, certificate, authorized, apiServer } = world.named(name);
    assert.deepEqual(
      [certificate, authorized.toSorted()],
      [current, all],
      `${name} has the wrong certificate or logins.`,
    );
    if (role === "worker") continue;
    assert.deepEqual([keys.signs, keys.trusts.toSorted()], [current, all], `${name} has the wrong keys.`);
    const signing = apiServer.configuration.apiServer?.extraArgs[0].value;
    assert.equal(signing === "aws", settings.podIdentity ?? false, `${name} signs as the wrong issuer.`);
  }
  const secret = world.served.get("secrets", "default/app");
  assert.equal(secret.encryptedWith, current, "A Secret is encrypted with another key.");
  assert.deepEqual(record.keysInUse, [current]);
}
