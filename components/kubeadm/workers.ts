import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import type { Foundation } from "../foundation";
import { defaultDrainSeconds } from "../model/machine-settings";
import type { Spec } from "../model/settings";
import type { NodesInput, WantedNode } from "../model/step-inputs";
import type { ControlPlane } from "./control-plane";
import { createMachines } from "./machines";
import { createScaling, type Scaling } from "./scaling";
import { epoch, step } from "./step";

export interface WorkersArgs extends Foundation {
  controlPlane: ControlPlane;
  /** No Node turns Ready without it. The machines boot meanwhile. */
  podNetwork: pulumi.Resource;
}

/** The worker machines, the step that joins them, and the step that then rolls scaling pools and retires unwanted machines. */
export class Workers extends Component {
  readonly nodes: pulumi.Output<WantedNode[]>;
  /** By pool. */
  readonly roleArns: Record<string, pulumi.Output<string>>;
  readonly pools: Scaling["outputs"];
  /** Done when the cluster's Nodes are the wanted ones. */
  readonly converged: pulumi.Resource;
  /** What the steps on all Nodes are given. */
  readonly input: pulumi.Output<NodesInput>;
  readonly epochs: pulumi.Output<string>[];

  constructor(name: string, args: WorkersArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Workers", name, opts);
    const { controlPlane, podNetwork } = args;
    const fleet = createMachines(name, "worker", args, this);
    const { nodes, ready } = fleet;
    const scaling = createScaling(name, args, fleet, controlPlane.role, this);
    const input = pulumi
      .output({
        access: controlPlane.access,
        clusterUid: controlPlane.clusterUid,
        workers: nodes,
        networkTest: args.plan.spec.checks.networkTest,
        pools: poolsOf(args.plan.spec),
      })
      .apply(({ access, ...rest }) => ({ ...access, ...rest }));
    const wanted = pulumi.all([nodes, scaling.input]).apply(([slots, { pools }]) => [...slots, ...pools]);
    const epochs = [controlPlane.epoch, epoch(`${name}-workers`, wanted, { parent: this })];
    const joined = step(name, "workers", input, epochs, {
      parent: this,
      dependsOn: [...ready, controlPlane.serving, podNetwork],
    });
    this.nodes = nodes;
    this.roleArns = Object.fromEntries(
      Object.keys(args.plan.spec.workers).map((pool) => [pool, fleet.roleOf(pool).arn]),
    );
    this.pools = scaling.outputs;
    this.input = input;
    this.epochs = epochs;
    // No machine leaves and no chart is installed until the releases are known to fit.
    const dependsOn = args.plan.chartsJudged.then(() => [joined, controlPlane.converged, ...scaling.ready]);
    const withGroups = pulumi.all([input, scaling.input]).apply(([rest, scaling]) => ({ ...rest, scaling }));
    this.converged = step(name, "retire", withGroups, epochs, { parent: this, dependsOn });
    this.registerOutputs();
  }
}

function poolsOf({ workers, controlPlane }: Spec): NodesInput["pools"] {
  const pools = { ...workers, "control-plane": { ...controlPlane, drainTimeoutSeconds: defaultDrainSeconds } };
  return Object.fromEntries(
    Object.entries(pools).map(([name, { drainTimeoutSeconds, discardLocalData }]) => [
      name,
      { drainTimeoutSeconds, discardLocalData, ...(workers[name]?.scaling && { scales: true as const }) },
    ]),
  );
}
