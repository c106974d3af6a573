import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { planOf } from "./support/plan";
import { summary } from "./support/settings";

describe("a change of releases", () => {
  const db = { chart: "./db" };
  const after = (settings: object) => planOf(settings, { charts: { db } }).findings;

  it("warns of one that is removed, renamed or moved", () => {
    assert.deepEqual(summary(after({})), ["warning release-removed charts.db"]);
    assert.match(after({ charts: { data: db } })[0].message, /db is uninstalled, and data is a new one/);
    assert.deepEqual(summary(after({ charts: { db: { ...db, namespace: "data" } } })), [
      "warning release-removed charts.db.namespace",
    ]);
    assert.deepEqual(summary(after({ charts: { db }, argocd: { enabled: false } })), [
      "warning release-removed argocd.enabled",
    ]);
  });

  it("does not take an edit, or a setting that it cannot read, for that", () => {
    assert.deepEqual(after({ charts: { db: { ...db, namespace: "db", values: { a: 1 } } } }), []);
    assert.deepEqual(summary(after({ charts: { db: { chart: { secure: "v1:x" } } } })), [
      "unknown secret-setting charts.db.chart",
    ]);
  });
});
