import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { argocdValues, mergeValues } from "../../components/model/chart-values";
import { seeded } from "./support/property";
import { specOf } from "./support/settings";

describe("mergeValues", () => {
  it("merges maps, and lets anything else replace", () => {
    const base = { map: { kept: 1, changed: 1 }, list: [1, 2], gone: { a: 1 }, grown: 1 };
    const over = { map: { changed: 2, added: 2 }, list: [3], gone: null, grown: { a: 1 } };
    assert.deepEqual(mergeValues(base, over), { ...over, map: { kept: 1, changed: 2, added: 2 } });
  });

  it("keeps every value of the user's, and changes neither argument", () => {
    const { map } = fc.letrec<{ map: Record<string, unknown> }>((tie) => ({
      map: fc.dictionary(
        fc.constantFrom("a", "b", "constructor", "__proto__"),
        fc.oneof({ maxDepth: 3 }, fc.constantFrom(0, "", false, null, [1]), tie("map")),
        { maxKeys: 3 },
      ),
    }));
    const leaves = (value: unknown, path = ""): string[] =>
      typeof value === "object" && value !== null && !Array.isArray(value)
        ? Object.entries(value).flatMap(([key, inner]) => leaves(inner, `${path}.${key}`))
        : [`${path}=${JSON.stringify(value)}`];
    fc.assert(
      fc.property(map, map, (base, over) => {
        const before = JSON.stringify([base, over]);
        const merged = leaves(mergeValues(base, over));
        for (const leaf of leaves(over)) assert.ok(merged.includes(leaf), leaf);
        for (const leaf of merged) assert.ok([...leaves(base), ...leaves(over)].includes(leaf), leaf);
        assert.equal(JSON.stringify([base, over]), before);
      }),
      seeded,
    );
  });
});

describe("Argo CD's values", () => {
  it("turn on Redis HA only with argocd.ha", () => {
    assert.deepEqual(argocdValues(specOf({ argocd: { ha: true } }))["redis-ha"], {
      enabled: true,
      haproxy: { deploymentStrategy: { rollingUpdate: { maxSurge: 0, maxUnavailable: 1 } } },
    });
    assert.equal(argocdValues(specOf())["redis-ha"], undefined);
  });

  it("carry the repository's host keys", () => {
    const rootApp = { repoUrl: "git@example.com:a.git", path: ".", knownHosts: "example.com ssh-ed25519 AAAA" };
    assert.deepEqual(argocdValues(specOf({ argocd: { rootApp } })).configs, {
      ssh: { extraHosts: rootApp.knownHosts },
    });
  });
});
