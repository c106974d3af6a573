import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { specialSecretSig, specialSigKey } from "@pulumi/pulumi/runtime/rpc";
import { deploymentOf } from "../../scripts/cli/deployment";
import { findMachine } from "../../scripts/cli/ssh";
import { clusterIn } from "../../scripts/cli/state";
import type { Observation } from "../../scripts/cli/status/observe";
import { failuresTolerated, problemsOf } from "../../scripts/cli/status/problems";

const secret = (value: unknown) => ({ [specialSigKey]: specialSecretSig, plaintext: JSON.stringify(value) });

function resources(cluster: string, ids: string[]) {
  const make = (type: string, name: string, outputs = {}, more = {}) => ({
    urn: `${type}::${name}`,
    type,
    parent: `urn::${cluster}`,
    outputs,
    ...more,
  });
  const tags = { Name: `p/s/${cluster}/control-plane-0`, "kubeadm-aws:cluster": `p/s/${cluster}` };
  return [
    { urn: `urn::${cluster}`, type: "kubeadm-aws:index:Cluster" },
    make("tls:PrivateKey", `${cluster}-ssh`, { privateKeyOpenssh: secret(`key of ${cluster}`) }),
    make("kubeadm-aws:index:ApiLoadBalancer", `${cluster}-public`),
    make("tls:LocallySignedCert", `${cluster}-admin`, { caCertPem: `CA of ${cluster}` }),
    ...ids.flatMap((id) => [
      make("tls:PrivateKey", `${id}-host-key`, { publicKeyOpenssh: `ssh-ed25519 ${id}\n` }),
      make("aws:Instance", id, { tags, publicIp: "192.0.2.1", privateIp: "10.0.0.1" }, { id }),
    ]),
  ];
}

const controlPlanes = [
  { nodeName: "control-plane-0-i-1", instanceId: "i-1", publicIp: "192.0.2.2", advertiseIp: "10.0.0.1" },
];
const outputs = {
  caCertificate: "CA of a",
  sshUser: "admin",
  controlPlanes,
  certSans: ["api"],
  kubernetesVersion: "1.36.4",
  clusterUid: "u",
};
const state = {
  deployment: {
    resources: [
      { urn: "stack", type: "pulumi:pulumi:Stack", outputs },
      ...resources("a", ["i-1"]),
      ...resources("b", ["i-2", "i-3"]),
    ],
  },
};

describe("a cluster in the stack's state", () => {
  it("has its own machines and keys, and the outputs only if they are its own", () => {
    const [a, b] = [clusterIn(state, "a"), clusterIn(state, "b")];
    const { addresses, user, hostKeys } = findMachine(a, "control-plane-0");
    assert.deepEqual([addresses, user, hostKeys], [["192.0.2.2", "192.0.2.1"], "admin", ["ssh-ed25519 i-1"]]);
    assert.deepEqual([b.sshPrivateKey, b.outputs], ["key of b", {}]);
  });

  it("has private addresses for SSH if it has no public load balancer", () => {
    const resources = state.deployment.resources.filter(({ type }) => !type.endsWith("ApiLoadBalancer"));
    assert.deepEqual(findMachine(clusterIn({ deployment: { resources } }, "a"), "i-1").addresses, ["10.0.0.1"]);
  });

  it("reaches a node through the bastion only if it has one, whatever a refresh of the stopped node left", () => {
    const stopped = state.deployment.resources.map((each) =>
      "id" in each
        ? { ...each, inputs: { associatePublicIpAddress: false }, outputs: { ...each.outputs, publicIp: "" } }
        : each,
    );
    const way = (cluster: string, id: string, ...more: object[]) => {
      const resources = [...stopped, ...more];
      const { addresses, behindBastion } = findMachine(clusterIn({ deployment: { resources } }, cluster), id);
      return [addresses, behindBastion];
    };
    const bastion = (parent: string) => ({ urn: "urn::bastion", type: "kubeadm-aws:index:Bastion", parent });
    assert.deepEqual(way("a", "i-1"), [["192.0.2.2"], false]);
    // While the cluster moves to private subnets.
    assert.deepEqual(way("a", "i-1", bastion("urn::a")), [["192.0.2.2"], false]);
    assert.deepEqual(way("b", "i-2", bastion("urn::b")), [["10.0.0.1"], true]);
  });

  it("must be named where that is not clear", () => {
    assert.throws(() => clusterIn(state), /--cluster: a, b/);
    assert.throws(() => clusterIn({ deployment: null }), /has no cluster/);
    assert.throws(
      () => findMachine(clusterIn(state, "b"), "control-plane-0"),
      /control-plane-0-i-2, control-plane-0-i-3/,
    );
    assert.equal(findMachine(clusterIn(state, "b"), "i-3").name, "control-plane-0-i-3");
  });
});

describe("status", () => {
  const name = "control-plane-0-i-1";
  const stack = { ...clusterIn(state, "a"), backups: { bucket: "b", region: "r", everyMinutes: 60 } };
  const member = { name, address: "10.0.0.1", healthy: true, learner: false, bytes: 1e6 };
  const node = { name, version: "1.36.4", ready: true, cordoned: false, address: "10.0.0.1" };
  const well: Observation = {
    nodes: [node],
    etcd: [member],
    apiServers: [{ name, sans: ["api"] }],
    certificates: [{ name, starts: "2026-03-01", expires: "2027-03-01" }],
    lastBackup: { address: "s3://b/a", ageMinutes: 125 },
    pendingPods: [{ name: "default/new", ageMinutes: 1, reason: "ContainerCreating" }],
    unseen: {},
  };
  const problems = (seen: Partial<Observation>) =>
    problemsOf(stack, { ...well, ...seen }, new Date("2026-12-01")).map(({ what, fix }) => `${what} ${fix}`);

  it("finds nothing wrong with a cluster that is well", () => assert.deepEqual(problems({}), []));

  const faults: [Partial<Observation>, RegExp][] = [
    [{ etcd: [{ ...member, healthy: false }] }, /no quorum.*restore/],
    [{ etcd: [{ ...member, bytes: 2e9 }] }, /1907 MiB.*etcd reclaim/],
    [{ eventsEtcd: [{ ...member, healthy: false }] }, /Events etcd.*converge/],
    [{ apiServers: [{ name, sans: [] }] }, /lacks api.*converge/],
    [{ apiServers: [{ name, sans: [], trouble: "certificate has expired" }] }, /expired. Run `pulumi up`/],
    [{ nodes: [] }, /has no Node/],
    [{ nodes: [{ ...node, ready: false }] }, /not Ready.*slots.control-plane-0.generation/],
    [{ nodes: [{ ...node, cordoned: true }] }, /kubectl uncordon/],
    [{ nodes: [{ ...node, address: "10.0.64.1" }] }, /advertises 10.0.64.1, and the outputs say 10.0.0.1/],
    [{ certificates: [{ name, starts: "2025-12-20", expires: "2026-12-20" }] }, /ends at 2026-12-20/],
    [{ certificates: [{ name: "the CA", starts: "2007-06-01", expires: "2027-06-01" }] }, /Rotate the keys/],
    [{ certificates: [{ name: "the CA", starts: "2006-06-01", expires: "2026-06-01" }] }, /ended.*a new stack/],
    [{ lastBackup: { address: "s3://b/a", ageMinutes: 126 } }, /126 min old.*backup create/],
    [{ lastBackup: undefined, unseen: { backups: "No credentials." } }, /not known. No credentials/],
    [
      { pendingPods: [{ name: "a/b", ageMinutes: 2, reason: "0/3 nodes" }] },
      /a\/b has been Pending for 2 min: 0\/3 nodes/,
    ],
  ];
  for (const [seen, expected] of faults) {
    it(`names one problem and its fix: ${expected.source}`, () => {
      assert.equal(problems(seen).length, 1);
      assert.match(problems(seen)[0], expected);
    });
  }

  it("counts the failures that the quorum can still take, without learners", () => {
    const of = (states: string) => [...states].map((s) => ({ ...member, healthy: s === "+", learner: s === "l" }));
    assert.deepEqual(
      ["+", "++", "+++", "++-", "+--", "++++-", "+++l", ""].map((s) => failuresTolerated(of(s))),
      [0, 0, 1, 0, -1, 1, 1, -1],
    );
  });
});

it("unwraps the state's secrets, and no value of a user's that has a key named plaintext", () => {
  const inputs = { auth: { plaintext: "enabled" }, password: secret({ plaintext: "too" }) };
  const [release] = deploymentOf({ deployment: { resources: [{ urn: "u", type: "t", inputs }] } }).resources;
  assert.deepEqual(release.inputs, { auth: { plaintext: "enabled" }, password: { plaintext: "too" } });
});
