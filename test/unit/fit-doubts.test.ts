// Where the fit check could wrongly say "fits", or wrongly refuse.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { codes, daemonSet, deployment, fitOf, object, workers } from "./support/fit";

const verdict = (objects: object[], settings?: object) => codes(fitOf(objects, settings));
const claim = (spec: object = {}) => object("v1", "PersistentVolumeClaim", "data", spec);
const doubt = ["unknown fit-unknown-rule"];

describe("the fit check", () => {
  it("doubts a custom resource that may become pods, or that nothing defines", () => {
    const definition = object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "kafkas.queue.example");
    const custom = (kind: string) => object("queue.example/v1", kind, "main");
    assert.deepEqual(verdict([definition, custom("Kafka")]), doubt);
    assert.deepEqual(verdict([definition, custom("KafkaPolicy")]), []);
    assert.deepEqual(verdict([definition, custom("PersistentVolumeClaim")]), doubt);
    assert.deepEqual(verdict([custom("KafkaPolicy")]), ["unknown kind-undefined"]);
    assert.deepEqual(
      verdict([object("argoproj.io/v1alpha1", "Application", "shop")], { charts: { app: { chart: "./app" } } }),
      [...doubt, "warning fit-order"],
    );
  });

  it("refuses a claim that its class cannot serve", () => {
    const ebs = { addons: { ebsCsi: true } };
    const local = {
      ...object("storage.k8s.io/v1", "StorageClass", "local"),
      provisioner: "kubernetes.io/no-provisioner",
    };
    assert.deepEqual(verdict([claim({ accessModes: ["ReadOnlyMany"] })], ebs), ["error claim-unservable"]);
    assert.deepEqual(verdict([claim({ accessModes: ["ReadWriteOncePod"] })], ebs), []);
    assert.deepEqual(verdict([local, claim({ storageClassName: "local" })]), ["error claim-unservable"]);
  });

  it("does not refuse a claim whose class a program may make", () => {
    const role = (verb: string) => ({
      ...object("rbac.authorization.k8s.io/v1", "ClusterRole", "manager"),
      rules: [{ resources: ["storageclasses"], verbs: [verb] }],
    });
    const settings = { ...object("v1", "ConfigMap", "settings"), data: { class: '{"kind": "StorageClass"}' } };
    assert.deepEqual([verdict([role("create"), claim()]), verdict([settings, claim()])], [doubt, doubt]);
    assert.deepEqual(verdict([role("list"), claim()]), ["error no-storage-class"]);
  });

  it("takes no image's name as proof of a load balancer", () => {
    const beside = (image: string) =>
      verdict([
        deployment("a", 1, { containers: [{ image }] }),
        object("v1", "Service", "web", { type: "LoadBalancer" }),
      ]);
    assert.deepEqual(beside("example.com/metallb-dashboard:1"), ["error no-load-balancer"]);
    assert.deepEqual(beside("quay.io/metallb/controller:v0.15.2"), doubt);
  });

  it("warns of a Service that leads to a closed port of the host", () => {
    const agent = daemonSet("agent", {
      hostNetwork: true,
      containers: [{ ports: [{ name: "stats", containerPort: 9400 }] }],
    });
    const service = object("v1", "Service", "agent", {
      selector: { app: "agent" },
      ports: [{ port: 80, targetPort: "stats" }],
    });
    assert.deepEqual(verdict([agent, service]), ["warning host-port-closed"]);
    assert.deepEqual(verdict([agent, service], workers(2, { openPorts: [{ port: 9400, from: ["nodes"] }] })), []);
  });

  it("gives a node no more pods than its range has addresses", () => {
    const settings = workers(1, { kubelet: { extraArgs: { "max-pods": 500 }, reserved: { memoryMib: 0 } } });
    assert.deepEqual(verdict([deployment("many", 260)], settings), ["error fit-pods-per-node"]);
    assert.deepEqual(verdict([deployment("many", 240)], settings), []);
  });

  it("gives no advice that another check would refuse", () => {
    const advice = (pod: object, settings?: object) => fitOf([deployment("a", 4, pod)], settings)[0].message;
    assert.match(advice({ nodeSelector: { tier: "web" } }), /Label a pool/);
    assert.doesNotMatch(advice({ nodeSelector: { "kubernetes.io/os": "windows" } }), /label a pool/i);
    const large = { containers: [{ resources: { requests: { cpu: 1 } } }] };
    assert.match(advice(large), /count to 4/);
    assert.doesNotMatch(advice(large, { network: { podCidr: "10.244.0.0/22" } }), /count to/);
  });
});
