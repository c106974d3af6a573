import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { parseRecord, recordOf } from "../../components/model/record";
import { specOf, zones } from "./support/settings";

// As clusters have it in Parameter Store. Every later release must read this.
const stored = {
  network: '{"version":1,"vpcCidr":"10.0.0.0/16","zones":["us-east-1a","us-east-1b","us-east-1c"]}',
  kubernetes: '{"version":1,"kubernetesVersion":"1.36.4","podCidr":"10.244.0.0/16","serviceCidr":"10.96.0.0/12"}',
};

describe("the record", () => {
  it("is read from the stored format", () => {
    const { choices, tunnel, keys, ...first } = recordOf(specOf(), zones);
    assert.deepEqual(parseRecord(stored), first);
    assert.deepEqual(parseRecord({ keys: '{"version":1,"highest":0,"shutOut":[]}' }).keys, keys);
    const text = '{"version":1,"counts":{"control-plane":1,"general":2},"defaultWorkers":true,"backups":true}';
    assert.deepEqual(parseRecord({ choices: text }).choices, choices);
    assert.deepEqual(parseRecord({ tunnel: '{"version":1,"backend":"vxlan","backendPort":8472,"vni":1,"mtu":0}' }), {
      tunnel,
    });
  });

  it("is empty for a new cluster, and partial after a first `up` that failed", () => {
    assert.deepEqual(parseRecord({}), {});
    assert.deepEqual(parseRecord({ network: stored.network }), { network: JSON.parse(stored.network) });
  });

  it("ignores parts and fields that a later release adds", () => {
    const later = { ...stored, network: stored.network.replace("{", '{"more":1,'), backups: "{}" };
    assert.deepEqual(parseRecord(later), parseRecord(stored));
  });

  it("is unreadable, never empty, when damaged or in a later format", () => {
    for (const network of ["", "{", "null", "[]", '{"version":1}', stored.network.replace(":1,", ":2,")]) {
      assert.equal(parseRecord({ ...stored, network }), undefined, network);
    }
  });

  it("holds no credentials", () => {
    const rootApp = { repoUrl: "https://example.com/a.git", path: ".", username: "me", password: "hunter2" };
    const spec = specOf({ argocd: { rootApp, values: { token: "hunter2" } } });
    assert.doesNotMatch(JSON.stringify(recordOf(spec, zones)), /hunter2/);
  });
});
