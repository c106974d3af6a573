import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkReleases } from "../../components/checks/charts/verdict";
import { listMachines } from "../../components/model/machines";
import { ebsCsiPath } from "../../components/model/releases";
import { codes, cpu, deployment, fitOf, fitOfReleases, object, release, statefulSet } from "./support/fit";
import { planOf } from "./support/plan";
import { specOf, summary, zones } from "./support/settings";

const addons = { cloudController: true, ebsCsi: true };
const claim = (storageClassName?: string) => object("v1", "PersistentVolumeClaim", "data", { storageClassName });
const service = (more: object = {}, annotations?: object) =>
  object("v1", "Service", "web", { type: "LoadBalancer", ...more }, annotations);

describe("the fit check and the AWS controllers", () => {
  it("names their settings as the fix, and is satisfied by them without their charts", () => {
    const objects = [claim(), service()];
    const fixes = fitOf(objects).map(({ message }) => /Set (addons\.\w+)/.exec(message)?.[1]);
    assert.deepEqual(fixes, ["addons.ebsCsi", "addons.cloudController"]);
    assert.deepEqual(fitOf(objects, { addons }), []);
    assert.deepEqual(codes(fitOf(objects, { addons: { ebsCsi: true } })), ["error no-load-balancer"]);
    assert.deepEqual(codes(fitOf(objects, { addons: { cloudController: true } })), ["error no-storage-class"]);
  });

  it("knows which class there is", () => {
    assert.deepEqual(fitOf([claim("gp3")], { addons }), []);
    assert.match(fitOf([claim("gp2")], { addons })[0].message, /Name the class gp3/);
  });

  it("believes a rendered chart that has no class", () => {
    const driver = { path: ebsCsiPath, namespace: "kube-system", objects: [deployment("other", 1)] };
    assert.deepEqual(codes(fitOfReleases([driver, release("app", [claim()])], { addons })), ["error no-storage-class"]);
  });

  it("knows which Services the cloud controller cannot serve", () => {
    const typed = (type: string) => service({}, { "service.beta.kubernetes.io/aws-load-balancer-type": type });
    assert.deepEqual(fitOf([typed("nlb")], { addons }), []);
    assert.deepEqual(codes(fitOf([typed("external")], { addons })), ["error no-load-balancer"]);
    assert.deepEqual(codes(fitOf([service({ loadBalancerClass: "x/y" })], { addons })), ["unknown fit-unknown-rule"]);
    const alone = { addons, workers: {}, controlPlane: { schedulable: true } };
    assert.match(fitOf([service()], alone)[0].message, /no targets/);
  });

  it("counts their requests", () => {
    const big = [statefulSet("big", 1, cpu("900m"))];
    const alone = { workers: {}, controlPlane: { schedulable: true } };
    assert.deepEqual(fitOf(big, alone), []);
    assert.match(codes(fitOf(big, { ...alone, addons })).join(), /^error/);
  });

  it("doubts a refusal only if values that were not rendered could end it", () => {
    const judged = (values: object) => {
      const spec = specOf({ addons: { ebsCsi: true, ebsCsiRelease: { values } } });
      const rendered = { releases: [release("app", [claim("io2")])], findings: [], incomplete: [ebsCsiPath] };
      const sizeOf = () => ({ cpus: 2, memoryMib: 4096, architecture: "amd64" as const });
      return codes(checkReleases(spec, listMachines(spec, zones), sizeOf, rendered));
    };
    assert.deepEqual(judged({}), ["error no-storage-class"]);
    assert.deepEqual(judged({ storageClasses: [{ name: "io2" }] }), ["unknown charts-incomplete"]);
  });
});

describe("turning the AWS controllers off", () => {
  it("warns of what stays behind", () => {
    const { findings } = planOf({}, { addons });
    assert.deepEqual(summary(findings), [
      "warning release-removed addons.cloudController",
      "warning release-removed addons.ebsCsi",
    ]);
    for (const { message } of findings) assert.match(message, /stay and are billed/);
  });
});
