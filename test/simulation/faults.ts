// Each strikes as a step makes a call. One that gives "call" or "reply" loses that.
import { ledgerKey } from "./cluster/store";
import type { World } from "./cluster/world";
import type { Stack } from "./stack";
import type { Strike } from "./transports";

type Fault = (world: World, stack: Stack, call: string) => ReturnType<Strike> | undefined;

/** Often the one that is being worked on, and often a moment later, in the middle of its script. */
function onMachine(what: string, harm): Fault {
  return (world, _, call) => {
    const { random } = world;
    const machine = (random.chance(0.4) && world.named(call.split(":")[0])) || random.pick(world.machines);
    const strike = () => {
      world.note(`FAULT: ${machine.name} ${what}`);
      harm(machine, world);
    };
    if (random.chance(0.5)) strike();
    else world.unlessCalm(random.between(0, 90), strike);
    return undefined;
  };
}

/** It ends by itself half of the time. */
function forAWhile(world: World, end: () => void): void {
  if (world.random.chance(0.5)) world.unlessCalm(world.random.between(5, 200), end);
}

function cutOff(from: "all" | "pulumi") {
  return (machine, world: World) => {
    machine.cutOff = from;
    world.lose(machine);
    forAWhile(world, () => (machine.cutOff = undefined));
  };
}

export const faults: Record<string, Fault> = {
  "a kill before a call": (_, stack) => (stack.kill(), "call"),
  "a kill after a call": (_, stack) => (stack.kill(), "reply"),
  "a kill and a targeted up": (_, stack) => (stack.kill(), (stack.deletesAnyway = true), "reply"),
  "a lost call": () => "call",
  "a lost reply": () => "reply",
  "a dead machine": onMachine("loses its power", (machine, world) => {
    world.powerOff(machine);
    forAWhile(world, () => machine.powerOn());
  }),
  "a slow machine": onMachine("is slow", (machine) => (machine.slow = true)),
  "a partition": onMachine("is cut off from all", cutOff("all")),
  "no route from Pulumi": onMachine("is cut off from Pulumi", cutOff("pulumi")),
  "a deleted Node": onMachine("has its Node deleted", ({ name }, world) => world.served?.delete("nodes", name)),
  // Most faults strike early in an `up`, and so seldom reach the end of an upgrade.
  "a deleted Node, late in an upgrade"(world) {
    const strike = (tries: number) => {
      const members = world.etcd?.voters.map(({ machine }) => machine) ?? [];
      const [done, last] = members.slice(-2);
      if (last && done.kubelet?.version !== last.kubelet?.version) {
        world.note(`FAULT: ${last.name} has its Node deleted`);
        world.served?.delete("nodes", last.name);
      } else if (tries > 0) world.unlessCalm(3, () => strike(tries - 1));
    };
    return void strike(300);
  },
  "a member removed by hand": onMachine("is removed from etcd, if two others run", (machine, { etcd }: World) => {
    const others = etcd?.voters.filter((voter) => voter.machine !== machine) ?? [];
    if (others.length >= 2 && others.every((voter) => etcd.runs(voter))) {
      etcd.members = etcd.members.filter((member) => member.machine !== machine);
    }
  }),
  "a deleted ledger": ({ served }) => void served?.delete("configmaps", ledgerKey),
  "a deleted record"(_, stack) {
    stack.record.restores = stack.record.repairs = undefined;
    // As taking `restore` out of the stack file and putting it back does.
    for (const name of stack.finished.keys()) if (name.startsWith("restore")) stack.finished.delete(name);
    return undefined;
  },
  "a webhook that is down"({ served }) {
    const webhooks = [{ name: "policy", clientConfig: { url: "https://webhook.example" } }];
    return void served?.put("validatingwebhookconfigurations", "policy", { webhooks });
  },
};
