// Names, renewal and expiry, on three control planes; and access for people.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { parse } from "yaml";
import { assertPodNetwork } from "./support/acceptance";
import { tryCluster } from "./support/cli";
import { change, create } from "./support/invariants";
import { nodeIn, powerOffAll, servedSans } from "./support/machines";
import { apiEndpoints } from "./support/objects";
import { present } from "./support/present";
import { createZone } from "./support/route53";
import { eventually, get, kubectl, lab, onNode, run } from "./support/run";
import { edit, fails, outputs, scratchFile, succeeds, up } from "./support/stack";
import { step } from "./support/story";

const pki = "/etc/kubernetes/pki";
const kubeletFile = "/var/lib/kubelet/pki/kubelet-client-current.pem";
const controlPlanes = async () => (await outputs()).controlPlanes.map(({ nodeName }) => nodeName);
const onAll = async (script: string) => Promise.all((await controlPlanes()).map((name) => onNode(name, script)));
const served = (port: number) =>
  `openssl s_client -connect 127.0.0.1:${port} </dev/null 2>/dev/null | openssl x509; true`;
const minutesLeft = (pem: string) => (Date.parse(new X509Certificate(pem).validTo) - Date.now()) / 60_000;
const clientCertificate = (kubeconfig: string) => atob(parse(kubeconfig).users[0].user["client-certificate-data"]);
const asLoginUser = (command: string) => `runuser -u ubuntu -- ${command}`;

const shorten = (to: string) => `sed 's/^certificateValidityPeriod:.*/certificateValidityPeriod: ${to}/' \
  /etc/kubernetes/kubeadm.yaml >/root/short && kubeadm certs renew all --config /root/short`;

/** Makes the certificates of the control planes, and of the kubelets on `kubelets`, end in a few seconds. Then waits. */
async function expire(kubelets: string[]): Promise<void> {
  await onAll(shorten("5s"));
  const [signer] = await controlPlanes();
  for (const name of kubelets) {
    const request = await onNode(name, `openssl x509 -x509toreq -in ${kubeletFile} -key ${kubeletFile}`);
    const sign = `openssl x509 -req -days 0 -CA ${pki}/ca.crt -CAkey ${pki}/ca.key`;
    const pem = await onNode(signer, `echo '${request}' | ${sign}`);
    await onNode(name, `key=$(openssl pkey -in ${kubeletFile}); printf '%s\n' '${pem}' "$key" >${kubeletFile}`);
  }
  const powerOn = await powerOffAll();
  await sleep(6000);
  await powerOn();
}

step("up builds the cluster", async () => {
  edit({ "controlPlane.count": 3, "workers.general.count": 1, "argocd.enabled": false });
  await create();
});

step("api.dnsName is served, has a record and is published, and nothing is replaced for it", async (t) => {
  const hostedZoneId = await createZone("example.com");
  edit({ "api.dnsName": "api.example.org", "api.hostedZoneId": hostedZoneId, "api.extraSans": ["b.test"] });
  await fails(/api\.dnsName: It is not in the zone example\.com/, "preview");
  edit({ "api.dnsName": "api.example.com" });
  await change(t, { seamless: true }, async () => assert.doesNotMatch(await up(), /(aws|kubernetes)\S+ \S+ replac/));
  const { apiEndpoint, kubeconfig } = await outputs();
  assert.equal(apiEndpoint, "https://api.example.com:6443");
  const said = await kubectl("--kubeconfig", scratchFile("by-name", kubeconfig), "cluster-info");
  assert.ok(said.includes(apiEndpoint), said);
  const { data } = await get("configmap", "kubeadm-config", "--namespace=kube-system");
  assert.deepEqual(parse(data.ClusterConfiguration).apiServer.certSANs.slice(-2), ["api.example.com", "b.test"]);
});

step("the same names in another order reissue nothing", async () => {
  const before = await onAll(served(6443));
  edit({ "api.extraSans": ["b.test", "api.example.com", (await outputs()).certSans[0]] });
  await up("--replace", "**::cluster-control-plane-epoch");
  assert.deepEqual(await onAll(served(6443)), before);
});

step("a person gets a short-lived kubeconfig with their own name, groups and rights", async () => {
  const user = 'a "b"/O=c';
  const made = await tryCluster("kubeconfig", "--user", user, "--group", "viewers", "--group", "#ops", "--ttl", "8h");
  assert.equal(made.status, 0, made.output);
  assert.ok(Math.abs(minutesLeft(clientCertificate(made.stdout)) - 480) < 10);
  const own = ["--kubeconfig", scratchFile("person", made.stdout)];
  const { userInfo } = JSON.parse(await kubectl(...own, "auth", "whoami", "--output=json")).status;
  assert.deepEqual([userInfo.username, userInfo.groups.sort()], [user, ["#ops", "system:authenticated", "viewers"]]);
  await assert.rejects(kubectl(...own, "get", "pods"), /Forbidden/);
  await kubectl("create", "clusterrolebinding", "viewers", "--clusterrole=view", "--group=viewers");
  await eventually(10, () => kubectl(...own, "get", "pods"));
  assert.match((await tryCluster("kubeconfig", "--user", "a", "--group", "system:masters")).output, /reserves system:/);
});

step("a shorter lifetime is served, and a control plane that joins has it and the names", async (t) => {
  await onAll(asLoginUser("kubectl config set-context --current --namespace=kube-flannel"));
  edit({ "certificates.lifetime": "10m", "slots.control-plane-2.generation": 1 });
  await change(t, { seamless: true, renewing: true }, up);
  for (const port of [6443, 2379]) for (const pem of await onAll(served(port))) assert.ok(minutesLeft(pem) <= 10);
  assert.ok(minutesLeft(clientCertificate((await outputs()).kubeconfig)) <= 60);
  for (const name of await controlPlanes()) assert.ok((await servedSans(name)).includes("api.example.com"));
});

step("with nobody running up, each control plane renews in its own turn, and no client notices", async (t) => {
  const state = "for name in kube-apiserver kube-controller kube-scheduler; do pgrep -x $name; done";
  const look = async () => [
    ...(await onAll(served(6443))),
    ...(await onAll(served(2379))),
    ...(await onAll(asLoginUser("sh -c 'grep client-certificate-data ~/.kube/config'"))),
    ...(await onAll(state)).flatMap((ids, node) => ids.split("\n").map((id) => `${node}:${id}`)),
  ];
  const before = await eventually(90, look);
  await change(t, { seamless: true, renewing: true }, () =>
    eventually(9 * 60, async () => {
      await sleep(10_000);
      const now = await look();
      assert.deepEqual([now.length, now.filter((item) => before.includes(item))], [before.length, []]);
    }),
  );
  const minutes = (await onAll(`date -r ${pki}/front-proxy-client.crt +%M`)).map((minute) => Number(minute) % 5);
  assert.deepEqual(minutes, [0, 1, 2]);
  const [pods] = await onAll(asLoginUser("kubectl get pods --output=name"));
  assert.match(pods, /kube-flannel/, "the user's own context was lost");
});

step("up recovers a cluster whose certificates have all expired, and renews the kubeconfig", async (t) => {
  const before = await outputs();
  await onAll(`systemctl disable --now kubeadm-aws-renew.timer kubeadm-aws-renew@expired.service
    flock /run/kubeadm-aws.lock true`);
  await expire([...(await controlPlanes()), (await nodeIn("general-0")).nodeName]);
  for (const pem of await onAll(`cat ${pki}/apiserver.crt`)) assert.ok(minutesLeft(pem) < 0);
  assert.doesNotMatch(await succeeds("preview"), /kubernetes\S+ \S+ replace/);
  await change(t, { renewing: true }, async () => {
    const output = await up();
    assert.equal(new Set(output.match(/\S+: renewed its expired certificates/g)).size, 3);
    assert.match(output, /general-0-\S+: renewing its kubelet's expired certificate/);
    await assertPodNetwork();
  });
  const { kubeconfig, controlPlanes: after } = await outputs();
  assert.notEqual(clientCertificate(kubeconfig), clientCertificate(before.kubeconfig));
  await kubectl("--kubeconfig", scratchFile("renewed", kubeconfig), "get", "nodes");
  assert.deepEqual(after, before.controlPlanes);
});

step("control planes that were off for too long renew at boot, with no up", async () => {
  // Only the unit for the boot, which that up has enabled again, is to act.
  await onAll("systemctl disable --now kubeadm-aws-renew.timer; flock /run/kubeadm-aws.lock true");
  await expire(await controlPlanes());
  const ended = "journalctl --boot --unit kubeadm-aws-renew@expired.service | grep 'renewed$'";
  await eventually(240, () => onAll(ended));
  await eventually(60, () => kubectl("delete", "pods", "--selector=app=web", "--wait=false"));
  // The load balancer takes some seconds to find out which API servers have finished starting.
  await eventually(30, assertPodNetwork);
});

step("while one control plane is dead, another renews its files and keeps its API server running", async () => {
  const [live, , dead] = await controlPlanes();
  await lab("power-off", dead);
  await eventually(90, async () => assert.equal((await apiEndpoints()).length, 2));
  const look = () => Promise.all([onNode(live, "pgrep -x kube-apiserver"), onNode(live, served(6443))]);
  const [process, certificate] = await look();
  const turn = "systemctl start --wait kubeadm-aws-renew@due.service";
  await onNode(live, `${shorten("5m")}; ${turn}`);
  assert.equal((await look())[0], process);
  assert.notEqual((await look())[1], certificate);
  assert.ok(minutesLeft((await look())[1]) > 8);
  await lab("power-on", dead);
  await eventually(120, async () => assert.equal((await apiEndpoints()).length, 3));
  await onNode(live, turn);
  assert.notEqual((await look())[0], process);
});

step("a replaced CA certificate reaches no machine", async () => {
  const before = await onAll(`cat ${pki}/ca.crt`);
  const state: { urn: string; inputs: { insecureValue: string } }[] = JSON.parse(
    await run("pulumi", ["stack", "export"]),
  ).deployment.resources;
  const record = present(state.find(({ urn }) => urn.endsWith("::cluster-record-pki"))).inputs.insecureValue;
  assert.ok(
    Math.abs(Date.parse(JSON.parse(record).caExpires) - Date.parse(new X509Certificate(before[0]).validTo)) < 60_000,
  );
  const { urn } = present(state.find((resource) => resource.urn.endsWith("SelfSignedCert::cluster-ca")));
  await fails(/A CA, .* was replaced/, "up", "--yes", "--skip-preview", "--replace", urn);
  assert.deepEqual(await onAll(`cat ${pki}/ca.crt`), before);
});
