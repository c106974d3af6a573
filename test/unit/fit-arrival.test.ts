import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { beside, codes, fitOf, fitOfReleases, job, object, release, statefulSet } from "./support/fit";

const annotated = <One extends { metadata: object }>(one: One, annotations: object) => ({
  ...one,
  metadata: { ...one.metadata, annotations },
});
const argo = (hook: string, pod: object) => annotated(job("hook", pod), { "argocd.argoproj.io/hook": hook });
const db = statefulSet("db", 1);
const seeker = (events: string) => job("hook", beside("db"), events);

describe("an affinity for pods that are not there yet", () => {
  it("is refused in a hook that runs before its own release", () => {
    for (const hook of [seeker("pre-install"), seeker("pre-install,post-install"), argo("PreSync", beside("db"))]) {
      const findings = fitOf([db, hook]);
      assert.deepEqual(codes(findings), ["error fit-affinity"]);
      assert.match(findings[0].message, /^Job hook .* for StatefulSet db, which a first install creates only after/);
    }
  });

  it("passes in a hook that runs with or after them, that selects itself, or that waits for another release", () => {
    for (const hook of [seeker("post-install"), argo("Sync", beside("db")), job("db", beside("db"), "pre-install")]) {
      assert.deepEqual(fitOf([db, hook]), []);
    }
    assert.deepEqual(fitOfReleases([release("a", [db]), release("b", [seeker("pre-install")])]), []);
  });

  it("is unknown where the order is: between files, across sync waves, and for releases that wait for each other", () => {
    const waiting = (own: string, other: string) =>
      release(own, [statefulSet(own, 1), job(`${own}-hook`, beside(other), "pre-install")]);
    const cases = [
      [release("a", [db]), release("b", [argo("PreSync", beside("db"))])],
      [release("a", [annotated(db, { "argocd.argoproj.io/sync-wave": "1" }), statefulSet("web", 1, beside("db"))])],
      [waiting("a", "b"), waiting("b", "a")],
    ];
    for (const releases of cases)
      assert.deepEqual(new Set(codes(fitOfReleases(releases))), new Set(["unknown fit-margin"]));
  });

  it("is no fit if they have finished by then", () => {
    assert.deepEqual(codes(fitOf([job("db", {}, "pre-install"), seeker("post-install")])), ["unknown fit-margin"]);
  });
});

describe("a pre-install hook with a volume", () => {
  const early = { "helm.sh/hook": "pre-install" };
  const hook = job("hook", { volumes: [{ name: "v", persistentVolumeClaim: { claimName: "data" } }] }, "pre-install");
  const claim = object("v1", "PersistentVolumeClaim", "data", { storageClassName: "fast" });
  const fast = object("storage.k8s.io/v1", "StorageClass", "fast");

  it("is refused if its claim or the claim's class comes after it", () => {
    assert.match(fitOf([hook, claim, fast])[0].message, /^Job hook needs PersistentVolumeClaim data, /);
    assert.match(fitOf([hook, annotated(claim, early), fast])[0].message, /^Job hook needs StorageClass fast, /);
    assert.deepEqual(codes(fitOf([hook, claim, fast])), ["error fit-hook-storage"]);
  });

  it("passes if the claim is a hook too, and another release has the class", () => {
    assert.deepEqual(fitOfReleases([release("a", [fast]), release("b", [hook, annotated(claim, early)])]), []);
  });
});
