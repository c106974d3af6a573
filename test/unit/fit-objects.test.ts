import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { quantity } from "../../components/fit/input/fields";
import { apart, codes, cpu, fitOf, object, port, spread, statefulSet } from "./support/fit";

const claiming = (spec: object) => statefulSet("db", 1, {}, { volumeClaimTemplates: [{ spec }] });
const storageClass = (isDefault: string) =>
  object("storage.k8s.io/v1", "StorageClass", "gp3", undefined, {
    "storageclass.kubernetes.io/is-default-class": isDefault,
  });
const balancer = (more: object = {}) => object("v1", "Service", "ui", { type: "LoadBalancer", ...more });
const budgeted = (spec: object, apiVersion = "policy/v1") => [
  statefulSet("a", 3),
  object(apiVersion, "PodDisruptionBudget", "a", { selector: { matchLabels: { app: "a" } }, ...spec }),
];

describe("checks on single objects", () => {
  const cases: [finding: string, fires: unknown[], quiet: unknown[]][] = [
    ["error no-storage-class", [claiming({}), storageClass("false")], [claiming({}), storageClass("true")]],
    [
      "error no-storage-class",
      [claiming({ storageClassName: "" }), storageClass("true")],
      [claiming({ storageClassName: "gp3" }), storageClass("false")],
    ],
    [
      "error no-storage-class",
      [object("v1", "PersistentVolumeClaim", "c", {})],
      [object("v1", "PersistentVolumeClaim", "c", {}), storageClass("true")],
    ],
    [
      "error no-storage-class",
      [statefulSet("a", 1, { volumes: [{ ephemeral: {} }] })],
      [statefulSet("a", 1, { volumes: [{ emptyDir: {} }] })],
    ],
    [
      "unknown fit-unknown-rule",
      [claiming({}), object("v1", "PersistentVolume", "v", {})],
      [object("v1", "PersistentVolume", "v", {})],
    ],
    ["unknown fit-unknown-rule", [object("v1", "ResourceQuota", "q", {})], [object("v1", "ConfigMap", "q")]],
    ["error no-load-balancer", [balancer()], [balancer({ type: "ClusterIP" })]],
    [
      "unknown fit-unknown-rule",
      [balancer({ loadBalancerClass: "example.com/own" })],
      [balancer({ type: "NodePort" })],
    ],
    ["error api-removed", budgeted({}, "policy/v1beta1"), budgeted({})],
    [
      "error api-removed",
      [object("networking.k8s.io/v1beta1", "Ingress", "i")],
      [object("networking.k8s.io/v1beta1", "ServiceCIDR", "i")],
    ],
    ["warning budget-blocks-drain", budgeted({ maxUnavailable: 0 }), budgeted({ maxUnavailable: "1%" })],
    ["warning budget-blocks-drain", budgeted({ minAvailable: "67%" }), budgeted({ minAvailable: 2 })],
    [
      "error fit-resources",
      [{ apiVersion: "v1", kind: "List", items: [statefulSet("a", 1, cpu(3))] }],
      [statefulSet("a", 0, cpu(3))],
    ],
    [
      "error malformed-object",
      ["text"],
      [null, statefulSet("a", 1, { affinity: null, tolerations: null, nodeSelector: null })],
    ],
  ];
  for (const [index, [finding, fires, quiet]] of cases.entries()) {
    it(`gives ${finding} (case ${index + 1})`, () => {
      assert.deepEqual(codes(fitOf(fires)), [finding]);
      assert.deepEqual(fitOf(quiet), []);
    });
  }
});

describe("untrusted objects", () => {
  it("reads quantities exactly", () => {
    const read = ["100m", 1.1, "1.5Gi", "1e3", "2E", "1k", ".5", "1u"].map((value) => quantity.parse(value));
    assert.deepEqual(read, [100, 1100, 1.5 * 2 ** 30 * 1000, 1e6, 2e21, 1e6, 500, 1]);
    for (const value of ["1GB", "-1", "", "1 Gi", true]) assert.equal(quantity.safeParse(value).success, false);
  });

  it("names a malformed field, and judges the other objects", () => {
    const findings = fitOf([statefulSet("a", 1, cpu("lots")), statefulSet("b", 3, apart("b"))]);
    assert.deepEqual(codes(findings), ["error malformed-object", "error fit-anti-affinity"]);
    assert.match(
      findings[0]?.message ?? "",
      /^StatefulSet a .*containers\[0\]\.resources\.requests\.cpu: Use a quantity/,
    );
  });

  it("counts an object that is given twice once", () => {
    assert.deepEqual(fitOf([statefulSet("a", 2, port()), statefulSet("a", 2, port())]), []);
  });

  it("answers in single lines, whichever field is replaced by whatever", () => {
    const whole = JSON.stringify(
      statefulSet("a", 3, { ...apart("a"), ...spread("a"), ...cpu(1), nodeSelector: { a: "b" } }),
    );
    const junk = fc.oneof(fc.anything(), fc.constantFrom("a\nb", 2 ** 31 - 1, "__proto__", "9e99"));
    const property = fc.property(fc.nat(40), junk, (position, value) => {
      let seen = 0;
      const broken: unknown = JSON.parse(whole, (_, original) => (seen++ === position ? value : original));
      for (const { message } of fitOf([broken])) assert.match(message, /^.{20,2000}\.$/);
    });
    fc.assert(property, { numRuns: 50 });
  });
});
