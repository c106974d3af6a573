// From settings to the list of machines: everything that is decided, or refused, before a resource is registered.
import * as pulumi from "@pulumi/pulumi";
import { checkAuthority } from "../checks/authority";
import type { Rendered } from "../checks/charts/render";
import { checkReleases } from "../checks/charts/verdict";
import { checkHostedZone } from "../checks/dns";
import { checkVpc, inVpc, type VpcFacts } from "../checks/existing-vpc";
import { withoutEchoes } from "../checks/echoes";
import { withoutIgnored } from "../checks/ignore";
import { place } from "../checks/placement";
import { checkCpuQuota } from "../checks/quotas";
import type { RegionFacts } from "../checks/region";
import { renamedCluster } from "../checks/removals";
import { checkBundle, checkSnapshot } from "../checks/restore";
import { assumeVpc, awaitingRoute } from "../checks/unknown-vpc";
import { configSecrets } from "../config";
import { error, type Finding, unknown } from "../model/findings";
import { defaultPool } from "../model/machine-settings";
import { listInstanceTypes, listKinds, type MachineSpec } from "../model/machines";
import { type ClusterRecord, pendingRestore } from "../model/record";
import { decodeBundle, type RecoveryBundle } from "../model/recovery-bundle";
import { holdsStandIn, isWaiting, type Spec } from "../model/settings";
import { peek } from "../peek";
import { report } from "../report";
import { asWarning, keepsCapacity } from "../review/capacity";
import { appliedLayout, publicLayout } from "../review/preview";
import type { StackIdentity } from "../stack-identity";
import { describeVpc } from "./existing-vpc";
import { readHostedZone } from "./hosted-zone";
import { newestImages, ownImageArchitectures, rootDevices } from "./images";
import { currentAddresses, existingControlPlanes, hasPool, undeclaredInstances } from "./live-instances";
import { readRecord, recordedClusters } from "./record";
import { describeRegion } from "./region";
import { digestReleases, renderCharts, valuesAreAtHand } from "./rendering";
import type { Resolved } from "./settings";
import { describeSnapshot } from "./snapshot";

export interface Plan extends Resolved {
  /** `PROJECT/STACK/NAME`, with the names that the stack first had. */
  clusterId: string;
  /** What the stack's config holds as secrets, which must not be shown. */
  secrets: string[];
  /** Whether Kubernetes has ever run in this stack. */
  existed: boolean;
  /** Whether this is the stack's first `up`, and restores nothing. Nothing is then left to mend, upgrade or retire. */
  fromNothing?: boolean;
  region: string;
  zones: string[];
  machines: MachineSpec[];
  /** The AMI for each kind of machine, by its path. */
  images: Map<string, string>;
  /** The name of the root disk in each scaling pool's image, by its path. */
  rootDevices: Map<string, string>;
  /** By instance type. */
  sizes: RegionFacts["instanceTypes"];
  currentAddresses: Map<string, string>;
  /** Only with `network.existing`. */
  vpc?: VpcFacts;
  /** As the last `up` left it. */
  record?: ClusterRecord;
  /** The keys to use in place of new ones. They are an Output only while a preview does not know them. */
  recovered?: RecoveryBundle | pulumi.Output<RecoveryBundle>;
  /** Only while a restore is pending: the control planes' instances that may still run an etcd member. */
  oldMembers?: string[];
  /** Rejects if the releases do not fit. It is pending only while a chart's value waits for a slow resource. */
  chartsJudged: Promise<void>;
  /** Undefined while a chart's value has not arrived. */
  releasesDigest?: string;
}

/** Only for a new cluster. One that exists has found other names for its groups, and a new name would rebuild it. */
function checkGroupNames(name: string, { network }: ClusterRecord): Finding[] {
  const fix = 'No security group\'s name may start with "sg-", so name the Cluster without "sg" as its first word.';
  return !network && /^sg(-|$)/.test(name) ? [error("cluster-name", "name", fix)] : [];
}

/** Only for a new cluster, whose arrival may be an old one's new name. */
async function checkSiblings(name: string, stack: StackIdentity, opts: pulumi.InvokeOptions): Promise<Finding[]> {
  const [stackId, declared] = [await stack.id, [...stack.clusterNames]];
  const orphans = await undeclaredInstances(stackId, declared, opts);
  const others = orphans.length > 0 ? await recordedClusters(stackId, opts) : [];
  return renamedCluster(
    name,
    orphans,
    others.filter((other) => !declared.includes(other)),
  );
}

/** A record that is silent on the pools does not show that the default one was ever written down. */
async function withPools(record: ClusterRecord, clusterId: string, opts: pulumi.InvokeOptions): Promise<ClusterRecord> {
  if (record.choices || !(await hasPool(clusterId, defaultPool, opts))) return record;
  return { ...record, choices: { version: 1, counts: { [defaultPool]: 2 }, defaultWorkers: true, backups: true } };
}

export async function makePlan(
  name: string,
  stack: StackIdentity,
  resolved: Resolved,
  opts: pulumi.InvokeOptions,
): Promise<Plan> {
  const { spec: given, routesMayFollow } = resolved;
  const [clusterId, kinds] = [`${await stack.id}/${name}`, listKinds(given)];
  const instanceTypes = [...listInstanceTypes(given).values()];
  const [record, region, addresses, architectures, hostedZone, readVpc, charts] = await Promise.all([
    readRecord(clusterId, opts).then((read) =>
      Object.hasOwn(given.workers, defaultPool) ? read : withPools(read, clusterId, opts),
    ),
    describeRegion(instanceTypes, opts),
    currentAddresses(clusterId, given, opts),
    ownImageArchitectures(
      kinds.filter(({ imagePath }) => !isWaiting(given, `${imagePath}.id`)),
      opts,
    ),
    readHostedZone(given, opts),
    describeVpc(given, routesMayFollow, opts),
    valuesAreAtHand(given).then((atHand) => (atHand ? renderCharts(given) : undefined)),
  ]);
  const vpc = assumeVpc(given, readVpc, region);
  const spec = vpc ? inVpc(given, vpc) : given;
  const restore = pendingRestore(spec, record);
  const [recovered, snapshot, members, ofSiblings] = await Promise.all([
    readBundle(spec),
    holdsStandIn(spec, restore) ? undefined : describeSnapshot(restore, opts),
    restore || !record.network ? existingControlPlanes(clusterId, opts) : undefined,
    record.kubernetes ? [] : checkSiblings(name, stack, opts),
  ]);
  const { zones, machines, findings } = place(spec, record, region, architectures);
  const secrets = configSecrets();
  const before = appliedLayout(record, secrets);
  const judge = async (rendered: Rendered): Promise<Finding[]> => {
    if (machines.length === 0) return [];
    const verdict = checkReleases(spec, machines, (type) => region.instanceTypes.get(type), rendered);
    const harmless =
      before &&
      keepsCapacity(before, publicLayout({ spec, zones, secrets })) &&
      (await peek(digestReleases(spec))) === record.releases?.digest;
    return harmless && record.releases ? verdict.map(asWarning) : verdict;
  };
  const ofVpc = vpc && vpc === readVpc ? checkVpc(spec, vpc, machines, record) : [];
  const ofAccount = [
    ...checkGroupNames(name, record),
    ...ofSiblings,
    ...(routesMayFollow && pulumi.runtime.isDryRun() ? withoutIgnored(ofVpc, spec).map(awaitingRoute) : ofVpc),
    ...checkHostedZone(spec, hostedZone),
    ...checkCpuQuota(machines, region, record),
    ...(pulumi.Output.isInstance(recovered) ? [bundleWaits] : checkBundle(spec, record, recovered)),
    ...checkSnapshot(spec, snapshot),
  ];
  const all = [
    ...findings,
    ...ofAccount,
    ...checkAuthority(record, new Date()),
    ...(charts ? await judge(charts) : []),
  ];
  report(withoutEchoes(all, spec), spec);
  const images = await newestImages(kinds, region, opts);
  return {
    ...resolved,
    clusterId,
    spec,
    secrets,
    existed: record.kubernetes !== undefined,
    // The record alone would not do: someone may have deleted it.
    fromNothing: !restore && !record.kubernetes && members?.length === 0,
    region: region.name,
    zones,
    machines,
    images,
    rootDevices: await rootDevices(spec, kinds, images, opts),
    sizes: region.instanceTypes,
    currentAddresses: addresses,
    vpc,
    record,
    recovered,
    oldMembers: restore && members,
    chartsJudged: charts
      ? Promise.resolve()
      : renderCharts(given).then(async (late) => report(await judge(late), spec)),
    releasesDigest: charts && (await peek(digestReleases(spec))),
  };
}

const bundleWaits = unknown(
  "waiting-setting",
  "recoveryBundle",
  "It is not known yet. `pulumi up` checks that it is whole and suits the cluster, before it builds on it.",
);

async function readBundle({ recoveryBundle }: Spec): Promise<Plan["recovered"]> {
  const bundle = pulumi
    .output(recoveryBundle as pulumi.Input<string | undefined>)
    .apply((text) => ({ keys: typeof text === "string" ? decodeBundle(text) : undefined }));
  const known = await peek(bundle);
  return known || !pulumi.runtime.isDryRun() ? known?.keys : bundle.apply(({ keys }) => keys as RecoveryBundle);
}
