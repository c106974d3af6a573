// Who accepts whose certificates and tokens.
import { ownIssuer } from "../../../components/model/kubeadm/arguments";
import type { Machine } from "./machine";
import type { World } from "./world";

export const numbersIn = (text: string): number[] => text.trim().split(" ").map(Number);

export function keysIn(files: Record<string, string>): Machine["keys"] {
  const [key = "0", bundle = "0"] = ["key", "crt"].map((kind) => files[`/etc/kubernetes/pki/ca.${kind}`]);
  return { signs: Number(key), trusts: numbersIn(bundle) };
}

/** The stack's own certificates come with a chain to every earlier CA. */
export const acceptsStack = ({ keys }: Machine, cert = ""): boolean => keys.trusts.some((each) => each <= Number(cert));

const issuersOf = ({ apiServer }: Machine): string[] =>
  apiServer.configuration.apiServer?.extraArgs.map(({ value }) => value) ?? [ownIssuer];

/** A member that another does not trust drops out of etcd, and a token or Secret of one API server fails on the next. */
export function expectMutualTrust(world: World): void {
  const members = world.machines.filter((machine) => world.votes(machine) && machine.etcd.main);
  const serving = members.filter(({ serves }) => serves);
  for (const one of members) {
    const stranger = members.find(({ keys }) => !keys.trusts.includes(one.keys.signs));
    if (stranger) world.expect(false, `${one.name} uses keys that ${stranger.name} does not trust.`);
  }
  for (const one of serving) {
    const stranger = serving.find((other) => !issuersOf(other).includes(issuersOf(one)[0]));
    if (stranger) world.expect(false, `${one.name} signs tokens that ${stranger.name} rejects.`);
  }
}
