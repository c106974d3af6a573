// A person who does what `up` advises and nothing else, and then checks that the cluster is as the stack file says.
import assert from "node:assert/strict";
import { kubeletCaFlag } from "../../components/model/kubeadm/cluster-configuration";
import { kubeletFiles } from "../../components/model/kubeadm/kubelet";
import { deadAdvice } from "../../components/model/machine-names";
import { isReady } from "./cluster/api";
import type { Machine } from "./cluster/machine";
import { flannelPrefix, hasBrokenFlannel } from "./cluster/network";
import { published } from "./cluster/scripts";
import { ledgerKey } from "./cluster/store";
import type { World } from "./cluster/world";
import { edits, replacing } from "./edits";
import { startPoolMachines } from "./scaling";
import { defaultQuota, type Settings, type Stack } from "./stack";

const maximumUps = 10;

interface Situation {
  advice: string;
  now: Settings;
  past: Settings[];
  world: World;
  stack: Stack;
  dead: Machine[];
}

/** Each gives its edit, having done whatever else it asks for, or nothing if the advice is not this one. */
export const fixes: Record<string, (situation: Situation) => Partial<Settings> | false | undefined> = {
  "set the newer version again": ({ advice, past }) =>
    /cannot go back/.test(advice) && {
      kubernetesVersion: past
        .map((each) => each.kubernetesVersion)
        .sort()
        .at(-1),
    },
  "trust the previous keys": ({ advice, now }) =>
    /Set this to true/.test(advice) && { keys: { ...now.keys, trustPrevious: true } },
  "set the version back": ({ advice, stack }) =>
    /Set kubernetesVersion back/.test(advice) && { kubernetesVersion: stack.record.kubernetesVersion },
  // A restore can bring back a broken one, and then any edit of it has Helm install it again.
  "mend flannel": ({ advice, world }) =>
    /revert .* edit of flannel/.test(advice) &&
    hasBrokenFlannel(world) && { flannel: `template-${world.nextNumber()}` },
  "mend a scaling pool"({ advice, now: { scaling }, world }) {
    if (!/A scaling pool's new machine takes no pods/.test(advice)) return undefined;
    if (scaling.generation < 0) return { scaling: { ...scaling, generation: world.nextNumber() } };
    return world.groups.members.some(({ machine }) => !machine.on) && (startPoolMachines(world), {});
  },
  "revert the arguments": ({ advice, now }) =>
    now.otherIssuer && /Revert the last edit of controlPlane.extraArgs/.test(advice) && { otherIssuer: undefined },
  "set restore again"({ advice, past, world }) {
    if (!/Set `restore` again/.test(advice)) return undefined;
    const { restoring } = world.machines.find((machine) => machine.restoring);
    return { restore: past.find(({ restore }) => restore?.id === restoring).restore };
  },
  "take restore out": ({ advice, now, world }) =>
    /If this restore was done before/.test(advice) &&
    world.finishedRestores.has(now.restore.id) && { restore: undefined },
  "terminate the old members"({ advice, world }) {
    const [, unwanted] = /restored\. (.*) is no longer wanted.*terminate it in EC2/.exec(advice) ?? [];
    if (!unwanted) return undefined;
    // The person is giving up the old cluster.
    world.etcd = undefined;
    for (const machine of world.machines) if (unwanted.includes(machine.instanceId)) world.terminate(machine);
    return {};
  },
  "stop a sick member and replace it"({ advice, now, world, dead }) {
    const [, sick] =
      /^(\S+?)(?: is not healthy|: its host key was lost)[^]*stop its instance and raise/.exec(advice) ?? [];
    if (!sick || dead.length > 0) return undefined;
    world.powerOff(world.named(sick));
    return replacing(now, [world.named(sick).slot], world);
  },
  "replace a machine that registers no Node"({ advice, now, world, dead }) {
    const [, slot] = /registers no Node.*raising slots\.(\S+)\.generation/.exec(advice) ?? [];
    return slot && dead.length === 0 && replacing(now, [slot], world);
  },
  "raise converge": ({ advice, now, dead }) =>
    dead.length === 0 && /raise converge|"Converge again"/.test(advice) && { converge: now.converge + 1 },
  // Only a restore can have stopped etcd, or a promise is broken.
  restore: ({ advice, now, world, stack, dead }) =>
    dead.length === 0 &&
    !world.etcd &&
    /If they are lost, see docs.backups/.test(advice) &&
    edits.restore(now, world, stack),
  "replace a dead machine"({ advice, now, world, dead }) {
    const slots = dead.map(({ slot }) => slot).filter((slot) => advice.includes(`slots.${slot}.generation`));
    return slots.length > 0 && world.random.chance(0.5) && replacing(now, slots, world);
  },
  "start the dead machines"({ advice, world, dead }) {
    if (dead.length === 0 || !/start|mend it|replace|make room for its pods/i.test(advice)) return undefined;
    for (const machine of dead) {
      world.note(`${machine.name} is started`);
      machine.powerOn();
    }
    return {};
  },
};

function follow(situation: Situation): Partial<Settings> | undefined {
  for (const [name, fix] of Object.entries(fixes)) {
    const edit = fix(situation);
    if (edit) return (situation.world.count(`advice: ${name}`), edit);
  }
  return undefined;
}

/** `past` are the stack files since the cluster was last whole. Gives the one with which it is whole again. */
export async function recover(world: World, stack: Stack, past: Settings[]): Promise<Settings> {
  let settings = past.at(-1);
  for (let ups = 0; ups < maximumUps; ups++) {
    await world.clock.sleep(60);
    const { error, changed } = await stack.up(settings);
    const warnings = stack.drift?.dead.map((name) => deadAdvice(name));
    // With no API, `status` gives the advice.
    const advice = error ?? (warnings ?? ["Start the machines that are down."]).join("\n");
    if (!advice && !changed) return settings;
    const dead = world.machines.filter(({ on, labels }) => !on && !labels);
    const situation = { advice, now: settings, past, world, stack, dead };
    // An `up` that fails prints its warnings too.
    const edit =
      follow(situation) ??
      (error && warnings?.length ? follow({ ...situation, advice: warnings.join("\n") }) : undefined);
    assert.ok(edit || changed || !error, `With no fault left, \`up\` fails and gives no advice that applies: ${error}`);
    settings = { ...settings, ...edit };
  }
  assert.fail(`The cluster is not whole after ${maximumUps} runs of \`up\`.`);
}

/** The ledger alone knows which taints were the stack's, so after its loss a person takes those off. */
export function tidyNodes(world: World, { wanted }: Stack): void {
  const store = world.served;
  for (const { name, taints } of wanted) {
    const own = store.get("nodes", name)?.spec.taints.filter(({ key }) => taints.some((taint) => taint.key === key));
    if (own) store.put("nodes", name, { spec: { taints: own } });
    world.named(name).kubelet.taints = [];
  }
}

export function assertWhole(world: World, { wanted }: Stack, settings: Settings): void {
  const { kubernetesVersion, certSans, eventsEtcd } = settings;
  const store = world.served;
  const same = (what: string, seen: string[], nodes = wanted) =>
    assert.equal(
      String(seen.filter((name) => !name.includes("-auto-")).sort()),
      String(nodes.map(({ name }) => name).sort()),
      `These are not the wanted ${what}.`,
    );
  same(
    "machines",
    world.machines.map(({ name }) => name),
  );
  same(
    "Nodes",
    store.list("nodes").map(({ metadata }) => metadata.name),
  );
  same("entries of the ledger", Object.keys(store.get("configmaps", ledgerKey).data));
  const controlPlanes = wanted.filter(({ role }) => role === "control-plane");
  same(
    "members of etcd",
    world.etcd.members.map(({ name }) => name),
    controlPlanes,
  );
  const holders = world.machines.filter(({ etcd }) => etcd.events);
  same(
    "holders of the Events etcd",
    holders.map(({ name }) => name),
    eventsEtcd ? controlPlanes : [],
  );

  for (const { name, advertiseIp, labels, taints, kubelet, secondary } of wanted) {
    const [node, machine] = [store.get("nodes", name), world.named(name)];
    const pairs = {
      readiness: [isReady(node) && !node.spec.unschedulable, true],
      version: [node.status.nodeInfo.kubeletVersion, kubernetesVersion],
      address: [node.status.addresses[0].address, advertiseIp],
      "tunnel address": [node.metadata.annotations[`${flannelPrefix}/public-ip`], advertiseIp],
      "second interface": [machine.hasSecond, secondary !== undefined],
      label: [node.metadata.labels.tier, labels.tier],
      taints: [node.spec.taints, taints],
      "pod range": [machine.subnet, node.spec.podCIDR],
      bridge: [machine.bridge ?? machine.subnet, node.spec.podCIDR],
      "kubelet settings": [machine.kubeletFiles, kubeletFiles(kubelet)],
    };
    for (const [what, [seen, due]] of Object.entries(pairs))
      assert.deepEqual(seen, due, `${name} has the wrong ${what}.`);
  }
  for (const { name, advertiseIp } of controlPlanes) {
    const { serves, apiServer, etcd } = world.named(name);
    assert.ok(serves, `${name} does not serve the API.`);
    assert.equal(world.named(name).etcdQuota, settings.etcdQuota ?? defaultQuota, `${name} has the wrong quota.`);
    assert.equal(
      kubeletCaFlag in apiServer.configuration,
      settings.verifyKubelets ?? false,
      `${name} is wrong about kubelets.`,
    );
    for (const seen of [apiServer.configuration, published(store)]) {
      assert.deepEqual(seen, { ...seen, kubernetesVersion, certSans, eventsEtcd }, `${name} has the wrong settings.`);
    }
    for (const { cluster, member } of Object.values(etcd)) {
      const fit = cluster.serves(member) && cluster.members.length === controlPlanes.length;
      assert.ok(fit && member.address === advertiseIp, `The ${cluster.kind} etcd is not whole on ${name}.`);
    }
  }
  const bypassed = store.list("validatingwebhookconfigurations").filter(({ webhooks }) => webhooks[0].matchConditions);
  assert.deepEqual(bypassed, [], "A webhook is left bypassed.");
}
