// What the simulated cluster assumes of Kubernetes and etcd. A unit test holds it to this, and a scenario a real one.
import assert from "node:assert/strict";

interface Reply {
  status: number;
  /** As `JSON.parse` gives it. */
  body: ReturnType<typeof JSON.parse>;
}

/** A healthy cluster of three control planes with no Events etcd. It is left without a quorum. */
export interface Subject {
  controlPlanes: string[];
  api(method: "GET" | "POST" | "PATCH" | "DELETE", path: string, body?: object): Promise<Reply>;
  /** Calls the member on the first control plane. */
  etcd(path: string, body: object): Promise<Reply>;
  /** Ends or starts a machine's etcd. */
  runEtcd(name: string, running: boolean): Promise<unknown>;
  powerOff(name: string): Promise<unknown>;
  wait(seconds: number): Promise<unknown>;
}

const system = "/api/v1/namespaces/kube-system";

async function objects({ api }: Subject): Promise<void> {
  const [maps, map] = [`${system}/configmaps`, `${system}/configmaps/contract`];
  const object = { metadata: { name: "contract" }, data: { a: "1", b: "2" } };
  assert.equal((await api("PATCH", map, {})).status, 404);
  const { status, body } = await api("POST", maps, object);
  assert.deepEqual([status, (await api("POST", maps, object)).status], [201, 409]);
  const patch = { metadata: { resourceVersion: body.metadata.resourceVersion }, data: { a: null, c: "3" } };
  assert.deepEqual((await api("PATCH", map, patch)).body.data, { b: "2", c: "3" });
  assert.equal((await api("PATCH", map, patch)).status, 409);
  assert.deepEqual([(await api("DELETE", map)).status, (await api("DELETE", map)).status], [200, 404]);
  const secret = await api("POST", `${system}/secrets`, { metadata: { name: "contract" }, stringData: { a: "text" } });
  assert.deepEqual(secret.body.data, { a: btoa("text") });
}

async function pods({ api, wait, controlPlanes }: Subject): Promise<void> {
  const list = async (query: Record<string, string>): Promise<Reply["body"][]> =>
    (await api("GET", `${system}/pods?${new URLSearchParams(query)}`)).body.items;
  const labelSelector = "component in (etcd,etcd-events)";
  const names = async (query: Record<string, string>) =>
    (await list(query)).map(({ metadata }) => metadata.name).sort();
  assert.deepEqual(await names({ labelSelector }), controlPlanes.map((name) => `etcd-${name}`).sort());
  const fieldSelector = `spec.nodeName=${controlPlanes[0]}`;
  assert.deepEqual(await names({ labelSelector, fieldSelector }), [`etcd-${controlPlanes[0]}`]);

  const evict = async ({ metadata }: Reply["body"], uid = metadata.uid) => {
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name: metadata.name } };
    const path = `${system}/pods/${metadata.name}/eviction`;
    return (await api("POST", path, { ...eviction, deleteOptions: { preconditions: { uid } } })).status;
  };
  const [first, second] = await list({ labelSelector: "k8s-app=kube-dns" });
  assert.deepEqual([await evict(first), await evict(second)], [201, 429]);
  await wait(30);
  assert.equal(await evict(second, "another"), 409);
}

async function webhooks({ api, wait }: Subject): Promise<void> {
  const path = "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations";
  const webhook = {
    ...{ name: "contract.example.com", sideEffects: "None", admissionReviewVersions: ["v1"] },
    clientConfig: { service: { namespace: "default", name: "absent" } },
    rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["configmaps"] }],
  };
  const write = async () => {
    await wait(2);
    return (await api("POST", `${system}/configmaps`, { metadata: { name: "past-the-webhook" } })).status;
  };
  await api("POST", path, { metadata: { name: "contract" }, webhooks: [webhook] });
  assert.equal(await write(), 500);
  const matchConditions = [{ name: "never", expression: "false" }];
  await api("PATCH", `${path}/contract`, { webhooks: [{ ...webhook, matchConditions }] });
  assert.equal(await write(), 201);
}

async function membership({ etcd, wait, runEtcd, powerOff, controlPlanes }: Subject): Promise<void> {
  const change = async (verb: string, body: object) => (await etcd(`cluster/member/${verb}`, body)).body.message;
  const learner = (host: number) => ({ peerURLs: [`https://127.0.0.${host}:1`], isLearner: true });
  const list = (linearizable: boolean) => etcd("cluster/member/list", { linearizable });
  const { ID } = (await etcd("cluster/member/add", learner(8))).body.member;
  const unstarted = (await list(true)).body.members.find((member: Reply["body"]) => member.ID === ID);
  assert.deepEqual([unstarted.name, unstarted.clientURLs, unstarted.isLearner], [undefined, undefined, true]);
  // An id is made from the address and the second.
  await wait(2);
  assert.match(await change("add", learner(8)), /Peer URLs already exists/);
  assert.match(await change("add", learner(9)), /too many learner/);
  assert.match(await change("promote", { ID }), /in sync with/);
  assert.equal(await change("remove", { ID }), undefined);
  assert.match(await change("remove", { ID }), /member not found/);

  await runEtcd(controlPlanes[2], false);
  await wait(10);
  const healthy = (await list(true)).body.members.find(({ name }: Reply["body"]) => name === controlPlanes[1]);
  assert.match(await change("add", learner(8)), /unhealthy cluster/);
  assert.match(await change("remove", { ID: healthy.ID }), /unhealthy cluster/);

  const admitsLearner = async () => {
    await wait(2);
    const { member } = (await etcd("cluster/member/add", learner(8))).body;
    return member !== undefined && (await change("remove", { ID: member.ID })) === undefined;
  };
  await runEtcd(controlPlanes[2], true);
  // The kubelet first waits for its own API server to time out.
  for (let tries = 0; !(await admitsLearner()); tries++) assert.ok(tries < 90, "The member did not come back.");

  // It does not notice a member whose connections stay open, so the steps must judge the quorum by themselves.
  await powerOff(controlPlanes[2]);
  await wait(15);
  assert.ok(await admitsLearner(), "etcd noticed a silent death.");

  await powerOff(controlPlanes[1]);
  await wait(5);
  assert.notEqual((await list(true)).status, 200);
  assert.equal((await list(false)).body.members.length, 3);
}

export async function assertContract(subject: Subject): Promise<void> {
  for (const part of [objects, pods, webhooks, membership]) await part(subject);
}
