// Auto Scaling, its machines' own joining, and the termination handler. The controller beside them is the real one.
import { poolLabel, poolTag, startupTaint } from "../../../components/model/scaling-names";
import { AutoScaling } from "../../../scripts/engine/scaling/auto-scaling";
import { Controller } from "../../../scripts/engine/scaling/controller";
import { programNames } from "../../../scripts/engine/scaling/programs";
import { Kubernetes } from "../../../scripts/remote/kubernetes";
import { answer, isReady } from "./api";
import type { Machine } from "./machine";
import type { Store } from "./store";
import type { World } from "./world";

export const scalingPool = "flex";

const [bootSeconds, failureSeconds, rejoinSeconds, hookSeconds] = [40, 70, 135, 300];

export interface Group {
  name: string;
  zone: string;
  /** What its launch template makes. */
  version: string;
  broken?: boolean;
  min: number;
  max: number;
  desired: number;
  members: Member[];
}

interface Member {
  machine: Machine;
  launched: number;
  heldSince?: number;
  unhealthy?: boolean;
}

const tag = (name: string, content: unknown) => `<${name}>${content}</${name}>`;
const list = (name: string, items: string[]) => tag(name, items.map((item) => tag("member", item)).join(""));
const refusal = (code: string) => tag("ErrorResponse", tag("Error", tag("Code", code)));
const inService = ({ members }: Group) => members.filter(({ heldSince }) => heldSince === undefined);

export class Groups {
  readonly all = new Map<string, Group>();
  /** EC2 has no capacity. */
  shortage = false;
  /** The most machines that a step may ask for: the surge, on top of the pool's `max` or of what its old groups may have. */
  ceiling = Infinity;
  private readonly controller: Controller;
  private ticking = false;

  constructor(private readonly world: World) {
    const clock = {
      now: () => world.clock.now * 1000,
      pause: (seconds) => world.clock.sleep(seconds),
      every: () => () => undefined,
    };
    const call = async (_, method, path, body) => answer(world.served, method, path, body);
    const api = new Kubernetes({ clock, call } as never, ["local"], undefined, undefined, 0);
    const aws = new AutoScaling(async ({ form }) => this.answer(form), { clusterId: "", region: "" });
    this.controller = new Controller(api, aws, (line) => world.note(`controller: ${line}`));
  }

  get members(): Member[] {
    return [...this.all.values()].flatMap(({ members }) => members);
  }

  /** Once each round. */
  run(): void {
    if (this.all.size === 0) return;
    const store = this.world.served;
    for (const group of this.all.values()) this.tend(group, store);
    if (!store) return;
    for (const name of programNames) runProgram(store, `kube-system/kubeadm-aws-${name}`);
    if (this.ticking || !store.get("daemonsets", "kube-system/kubeadm-aws-controller")) return;
    this.ticking = true;
    void this.controller.tick().then(() => (this.ticking = false));
  }

  delete(group: Group): void {
    for (const member of group.members) {
      this.expectDrained(member, "Pulumi");
      this.terminate(group, member);
    }
    this.all.delete(group.name);
  }

  /** A Node that was deleted or silent during its drain can come back with pods, so only one that never left counts. */
  private expectDrained({ machine }: Member, by: string): void {
    const { world } = this;
    const node = world.served?.get("nodes", machine.name);
    const steady =
      machine.connected &&
      isReady(node) &&
      Number(node.status.conditions[0].lastTransitionTime) < world.clock.now - 120;
    world.expect(!steady || podsOf(world.served, machine).length === 0, `${by} terminated ${machine.name} undrained.`);
  }

  private terminate(group: Group, member: Member): void {
    if (!member.machine.terminated) this.world.terminate(member.machine);
    group.members = group.members.filter((other) => other !== member);
  }

  private tend(group: Group, store?: Store): void {
    const { world } = this;
    const { now } = world.clock;
    for (const member of group.members) {
      const { machine, heldSince, unhealthy } = member;
      if (heldSince === undefined && (unhealthy || machine.terminated)) member.heldSince = now;
      else if (now > heldSince + hookSeconds) this.terminate(group, member);
      else if (store && heldSince !== undefined) this.drain(store, group, member);
      else if (store && machine.connected) this.join(store, group, member);
    }
    for (const member of inService(group).slice(group.desired)) member.heldSince = now;
    while (inService(group).length < group.desired && !this.shortage) {
      const machine = world.launch(`${scalingPool}-auto`, "worker");
      machine.kubeletFiles = { config: "serverTLSBootstrap: true" };
      machine.labels = { [poolLabel]: scalingPool };
      group.members = [...group.members, { machine, launched: now }];
    }
  }

  /** As self-join.sh does. */
  private join(store: Store, { version, broken }: Group, { machine, launched }: Member): void {
    const { now } = this.world.clock;
    const admits = store.get("daemonsets", "kube-system/kubeadm-aws-authenticator");
    if (!machine.kubelet && admits && !broken && now > launched + bootSeconds) {
      machine.kubelet = { version, address: machine.privateIp, taints: [startupTaint], running: true };
    } else if (
      machine.kubelet?.registered &&
      !store.get("nodes", machine.name) &&
      now > machine.lastBeat + rejoinSeconds
    ) {
      machine.bridge = machine.subnet = undefined;
      machine.restartKubelet();
    } else if (
      machine.bridge &&
      machine.bridge !== (store.get("nodes", machine.name)?.spec.podCIDR ?? machine.bridge)
    ) {
      this.world.powerOff(machine);
      machine.powerOn();
    }
  }

  /** As the termination handler does, which gets nowhere with a dead Node. */
  private drain(store: Store, group: Group, member: Member): void {
    const { name } = member.machine;
    if (!isReady(store.get("nodes", name))) return;
    store.put("nodes", name, { spec: { unschedulable: true } });
    const pods = podsOf(store, member.machine);
    if (pods.length === 0) this.terminate(group, member);
    for (const { metadata } of pods) {
      const path = `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}/eviction`;
      answer(store, "POST", path, { deleteOptions: { preconditions: metadata } });
    }
  }

  /** AWS's answer to a call. */
  answer(form: string): string {
    const asked = Object.fromEntries(new URLSearchParams(form));
    // The right to ask goes with the last group.
    if (this.all.size === 0) return refusal("AccessDenied");
    const holds = ({ machine }: Member) => machine.instanceId === asked.InstanceId;
    const group =
      this.all.get(asked.AutoScalingGroupName) ?? [...this.all.values()].find(({ members }) => members.some(holds));
    const result = this.perform(asked, group, group?.members.find(holds));
    if (result === undefined) return refusal("ValidationError");
    return tag(
      `${asked.Action}Response`,
      asked.Action === "GetConsoleOutput" ? result : tag(`${asked.Action}Result`, result),
    );
  }

  private perform({ Action, MinSize, MaxSize }: Record<string, string>, group?: Group, member?: Member) {
    const { world } = this;
    if (Action === "DescribeAutoScalingGroups") return list("AutoScalingGroups", [...this.all.values()].map(describe));
    if (!group) return undefined;
    if (Action === "DescribeScalingActivities")
      return list(
        "Activities",
        this.shortage ? [tag("StatusCode", "Failed") + tag("StatusMessage", "No capacity.")] : [],
      );
    if (Action === "UpdateAutoScalingGroup") {
      const before = group.desired;
      [group.min, group.max] = [Number(MinSize), Number(MaxSize)];
      group.desired = Math.min(Math.max(before, group.min), group.max);
      const asked = [...this.all.values()].reduce((sum, { desired }) => sum + desired, 0);
      world.expect(group.desired <= before || asked <= this.ceiling, `A step asked for ${asked} machines.`);
      return "";
    }
    if (!member) return undefined;
    if (Action === "GetConsoleOutput") {
      const failures = group.broken ? Math.floor((world.clock.now - member.launched) / failureSeconds) : 0;
      return tag("output", btoa("kubeadm-aws: joining failed\nkubeadm-aws: a bad flag\n".repeat(failures)));
    }
    if (Action === "SetInstanceHealth") member.unhealthy = true;
    else if (Action === "CompleteLifecycleAction") {
      if (member.heldSince === undefined) return undefined;
      this.terminate(group, member);
    } else {
      if (group.desired <= group.min) return undefined;
      this.expectDrained(member, "A step");
      group.desired--;
      member.heldSince ??= world.clock.now;
    }
    return "";
  }
}

function podsOf(store: Store, { name }: Machine) {
  return store
    .list("pods")
    .filter(({ metadata, spec }) => spec.nodeName === name && metadata.ownerReferences?.[0].kind === "ReplicaSet");
}

function runProgram(store: Store, key: string): void {
  const metadata = store.get("daemonsets", key)?.spec.template.metadata;
  if (!metadata) return store.delete("pods", key);
  if (store.get("pods", key)?.template === metadata) return;
  store.put("daemonsets", key, { status: { numberAvailable: 1 } });
  store.put("pods", key, { metadata, spec: {}, status: { conditions: [{ type: "Ready", status: "True" }] } }).template =
    metadata;
}

function describe({ name, zone, min, max, desired, members }: Group): string {
  const instances = members.map(
    ({ machine, heldSince }) =>
      tag("InstanceId", machine.instanceId) +
      tag("LifecycleState", heldSince === undefined ? "InService" : "Terminating:Wait"),
  );
  return [
    tag("AutoScalingGroupName", name) + tag("MinSize", min) + tag("MaxSize", max) + tag("DesiredCapacity", desired),
    list("AvailabilityZones", [zone]),
    list("Tags", [tag("Key", poolTag) + tag("Value", scalingPool)]),
    list("Instances", instances),
  ].join("");
}
