import assert from "node:assert/strict";
import { describe, it, type TestContext } from "node:test";
import { putRoles, restartOutdated, rolesPath } from "../../scripts/engine/system/pod-roles";
import type { Kubernetes } from "../../scripts/remote/kubernetes";

const ebs = "kube-system/ebs-csi-controller-sa";
const first = { issuer: "one", roles: { "shop/web": "web-1", [ebs]: "ebs-1" } };
const ownedBy = (kind: string, name: string) => ({ ownerReferences: [{ kind, name, controller: true }] });

function pod(account: string, role?: string, owner?: object) {
  const [namespace, serviceAccountName] = account.split("/");
  const containers = [{ env: role && [{ name: "AWS_ROLE_ARN", value: role }] }];
  return {
    metadata: { name: "bare", uid: account, namespace, ...owner },
    spec: { serviceAccountName, containers },
    status: {},
  };
}

const successor = { ...pod(ebs, "ebs-1", { uid: "new" }), status: { conditions: [{ type: "Ready", status: "True" }] } };

function clusterOf(t: TestContext, pods: ReturnType<typeof pod>[], successors: object[] = [successor]) {
  const restarted: string[] = [];
  let data;
  let now = 0;
  const said = t.mock.method(process.stderr, "write", () => true).mock;
  const api = {
    get: async (path: string) =>
      path === rolesPath ? data && { data } : { metadata: { namespace: "shop", ...ownedBy("Deployment", "web") } },
    clock: {
      every: () => () => undefined,
      now: () => now,
      pause: async (seconds: number) => void (now += seconds * 1000),
    },
    list: async (path: string) => (path === "/api/v1/pods" ? pods : successors),
    put: async (_, __, fields) => (data = { ...data, ...fields.data }),
    patch: async (path: string, fields) =>
      path === rolesPath ? (data = { ...data, ...fields.data }) : restarted.push(path.replace(/.*namespaces\//, "")),
  } as unknown as Kubernetes;
  const apply = async (wanted: { issuer: string; roles: Record<string, string> }) => {
    await putRoles(api, wanted);
    await restartOutdated(api, wanted.roles);
    return restarted.splice(0);
  };
  return { api, apply, said: () => said.calls.map((call) => call.arguments[0]).join("") };
}

describe("the workloads that are restarted for their role", () => {
  const [web, driver] = [ownedBy("ReplicaSet", "web-1"), ownedBy("DaemonSet", "driver")];
  const running = [pod("shop/web", "web-1", web), pod("shop/web", "web-1", web), pod(ebs, "ebs-1", driver)];
  const both = ["shop/deployments/web", "kube-system/daemonsets/driver"];

  it("are only the add-ons when roles are turned on", async (t) =>
    assert.deepEqual(await clusterOf(t, [pod("shop/web", undefined, web), pod(ebs, undefined, driver)]).apply(first), [
      both[1],
    ]));

  for (const [title, next, expected] of [
    ["none without a change", first, []],
    ["the holders of a role that is replaced", { ...first, roles: { ...first.roles, "shop/web": "web-2" } }, [both[0]]],
    ["all with another issuer", { ...first, issuer: "two" }, both],
    ["all when roles are turned off", { issuer: "", roles: {} }, both],
  ] as const) {
    it(`are ${title}, once, and also after a kill`, async (t) => {
      const { api, apply } = clusterOf(t, [...running, pod("shop/own", "not-ours", ownedBy("StatefulSet", "own"))]);
      await apply(first);
      await putRoles(api, next);
      assert.deepEqual([await apply(next), await apply(next)], [expected, []]);
    });
  }

  it("fail each up until a restarted add-on is ready, or roles are turned off", async (t) => {
    const pods = [pod(ebs, undefined, driver)];
    const { apply } = clusterOf(t, pods, [{ ...successor, status: {} }]);
    await assert.rejects(apply(first), /No pod of kube-system\/ebs-csi-controller-sa becomes ready/);
    pods[0] = pod(ebs, "ebs-1", driver);
    await assert.rejects(apply(first), /becomes ready/);
    assert.equal((await apply({ issuer: "", roles: {} })).at(-1), both[1]);
  });

  it("do not include a pod that nothing would bring back, which is named", async (t) => {
    const { apply, said } = clusterOf(t, [pod("shop/web", "web-1")]);
    await apply(first);
    assert.deepEqual(await apply({ ...first, roles: {} }), []);
    assert.match(said(), /shop\/bare has a role that no longer works/);
  });
});
