import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { recordOf, repairsRecord } from "../../components/model/record";
import { parseNodeName } from "../../components/model/machine-names";
import { putDnsBudget } from "../../scripts/engine/cluster/dns";
import type { KubeNode } from "../../scripts/engine/cluster/node-status";
import { putOwnObjects } from "../../scripts/engine/cluster/own-objects";
import { withBypass } from "../../scripts/engine/cluster/webhooks";
import { ledgerPath } from "../../scripts/engine/ledger";
import type { Entry } from "../../scripts/engine/ledger-entry";
import { repairEntries } from "../../scripts/engine/ledger-repair";
import { findDrift } from "../../scripts/engine/drift";
import { observe } from "../../scripts/engine/observe";
import type { Kubernetes } from "../../scripts/remote/kubernetes";
import type { Reader } from "../../scripts/remote/replies";
import { deploy } from "./support/deployment";
import { specOf, zones } from "./support/settings";

const [member, worker] = ["control-plane-2-i-0a", "web-2-1-i-0b"];

function node(name: string, { own = true, network = "False" } = {}): KubeNode {
  return {
    metadata: {
      name,
      labels: own ? { "kubeadm-aws/slot": "x" } : {},
      annotations: { "kubeadm-aws/ssh": "me ssh-ed25519 A" },
    },
    spec: {},
    status: {
      addresses: [{ type: "InternalIP", address: "10.0.0.9" }],
      conditions: [
        { type: "Ready", status: "True" },
        { type: "NetworkUnavailable", status: network },
      ],
    },
  };
}

const repaired = (entries: Record<string, Entry>, nodes: KubeNode[], wanted = []) =>
  Object.fromEntries(repairEntries(new Map(Object.entries(entries)), nodes, wanted));
const whole = repaired({}, [node(member), node(worker)]);

describe("the ledger's repair", () => {
  it("tells the stack's machines by their names", () => {
    assert.deepEqual([member, worker, "control-plane-x-0-i-0c", "ip-10-0-0-1"].map(parseNodeName), [
      { role: "control-plane", pool: "control-plane", slot: "control-plane-2" },
      { role: "worker", pool: "web-2", slot: "web-2-1" },
      { role: "worker", pool: "control-plane-x", slot: "control-plane-x-0" },
      undefined,
    ]);
  });

  it("lists a Node that has left the stack file, with what it takes to retire it gently", () => {
    const { role, address, sshUser, hostKey, state, applied } = whole[member];
    assert.deepEqual(
      [role, address, sshUser, hostKey, state, applied],
      ["control-plane", "10.0.0.9", "me", "ssh-ed25519 A", "ready", undefined],
    );
  });

  it("does not count on a Node that never had a pod network", () => {
    assert.equal(repaired({}, [node(worker, { network: "True" })])[worker].state, "joined");
  });

  it("takes no one else's Node, by its name, its label or an entry", () => {
    assert.deepEqual(repaired({ theirs: whole[worker] }, [node(worker, { own: false }), node("theirs")]), {});
  });

  it("corrects a role or a key, and keeps the rest of an entry", () => {
    const edited = { ...whole[member], role: "worker" as const, upgrading: true };
    assert.deepEqual(repaired({ [member]: edited }, []), { [member]: { ...edited, role: "control-plane" } });
    const wanted = [{ name: worker, role: "worker", pool: "web-2", sshUser: "admin", hostKey: "new", converge: 4 }];
    const { hostKey, converged } = repaired({}, [node(worker, { own: false })], wanted)[worker];
    assert.deepEqual([hostKey, converged], ["new", 4]);
  });
});

describe("drift in the stack's own objects", () => {
  const applied = (entry: Entry) => JSON.stringify({ ...entry, behind: undefined, registering: undefined });
  const data = Object.fromEntries(Object.entries(whole).map(([name, entry]) => [name, applied(entry)]));
  const damage = async (objects: Record<string, unknown>) => {
    const own = {};
    const api = { read: async () => undefined, put: async (at, name, fields) => (own[`${at}/${name}`] = fields) };
    await putOwnObjects(api as unknown as Kubernetes);
    await putDnsBudget(api as unknown as Kubernetes);
    const all = {
      ...own,
      "/api/v1/nodes": { items: [node(member), node(worker), node("theirs")] },
      [ledgerPath]: { data },
      ...objects,
    };
    const read = (async (path) => (path in all ? all[path] : { items: [] })) as Reader;
    return observe(read).then(async (state) => (await findDrift(read, state, {})).mendable);
  };

  it("is not found in a whole cluster", async () => assert.deepEqual(await damage({}), []));

  it("is a ledger that is gone, empty, unreadable or about a stranger", async () => {
    assert.match(String(await damage({ [ledgerPath]: undefined })), /ledger.* is gone/);
    assert.match(String(await damage({ [ledgerPath]: {} })), new RegExp(`about ${member}, ${worker}\\.`));
    const edited = { ...data, [member]: "{", theirs: data[worker] };
    assert.match(String(await damage({ [ledgerPath]: { data: edited } })), new RegExp(`about ${member}, theirs\\.`));
  });

  it("is a pruned object, or a bypass that was left", async () => {
    const admission = "/apis/admissionregistration.k8s.io/v1";
    const found = await damage({
      [`${admission}/validatingadmissionpolicies/kubeadm-aws-nodes`]: undefined,
      [`${admission}/mutatingwebhookconfigurations`]: {
        items: [{ webhooks: [withBypass({ name: "a.b", clientConfig: {} }, true)] }],
      },
    });
    assert.match(
      found.join("\n"),
      /^.*validatingadmissionpolicies\/kubeadm-aws-nodes is missing.\n.*webhook a.b bypassed.*$/,
    );
  });
});

it("a webhook's bypass is added once, and leaves the user's own conditions", () => {
  const own = { name: "a", clientConfig: {}, matchConditions: [{ name: "theirs", expression: "true" }] };
  const bypassed = withBypass(withBypass(own, true), true);
  assert.equal(bypassed.matchConditions?.length, 2);
  assert.deepEqual(withBypass(bypassed, false), own);
});

it("drift reruns the steps once, and a whole cluster shows no change before or after", async () => {
  const { network, kubernetes } = recordOf(specOf(), zones);
  const run = async (count: number | undefined, damage: string) => {
    const parts = Object.entries({
      network,
      kubernetes,
      ...(count !== undefined && { repairs: repairsRecord(count) }),
    });
    const cluster = await deploy(
      {},
      { damage, record: Object.fromEntries(parts.map(([name, part]) => [name, JSON.stringify(part)])) },
    );
    const recorded = cluster.one("Parameter", "cluster-record-repairs");
    cluster.assertOrder(recorded, cluster.step("control-plane-epoch"), cluster.step("control-plane"));
    return [cluster.step("control-plane-epoch").inputs.triggers, JSON.parse(recorded.inputs.insecureValue).count];
  };
  const [before, during, after] = [await run(0, ""), await run(0, "The ledger is gone."), await run(1, "")];
  assert.notDeepEqual(during[0], before[0]);
  assert.deepEqual(after, during);
  assert.notDeepEqual((await run(undefined, "The ledger is gone."))[0], after[0], "with the count lost");
});
