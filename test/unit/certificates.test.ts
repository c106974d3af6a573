import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { Pkcs10CertificateRequest } from "@peculiar/x509";
import { parse } from "yaml";
import { checkAuthority } from "../../components/checks/authority";
import { adminKubeconfig, readKubeconfig, withUser } from "../../components/model/kubeadm/kubeconfig";
import { renewalTurns, validity } from "../../components/model/kubeadm/renewal";
import { parseRecord } from "../../components/model/record";
import { signingRequest } from "../../scripts/cli/kubeconfig";
import { findingsOf, summary } from "./support/settings";

describe("renewal", () => {
  it("of the stack's certificates is due by half of any lifetime, and they last at least all of it", () => {
    for (let minutes = 10; minutes <= 365 * 24 * 60; minutes += 7) {
      const { validityPeriodHours: hours, earlyRenewalHours: early } = validity(minutes);
      assert.ok(hours * 60 >= minutes && early <= hours && (hours - early) * 60 <= minutes / 2, String(minutes));
    }
    assert.deepEqual(validity(365 * 24 * 60), { validityPeriodHours: 8760, earlyRenewalHours: 4380 });
  });

  it("gives each slot a turn of its own", () => {
    const turns = (minutes: number) => [0, 1, 4].map((slot) => renewalTurns(`control-plane-${slot}`, minutes));
    assert.deepEqual(turns(240), ["*:0 UTC", "*:12 UTC", "*:48 UTC"]);
    assert.deepEqual(turns(239), ["*:0/5 UTC", "*:1/5 UTC", "*:4/5 UTC"]);
  });

  it("takes lifetimes from ten minutes to a year", () => {
    const problems = (lifetime: unknown) => summary(findingsOf({ certificates: { lifetime } }));
    for (const lifetime of ["10m", " 8760h ", "365d"]) assert.deepEqual(problems(lifetime), []);
    for (const lifetime of ["9m", "366d", "1y", "1h30m", "", 90]) {
      assert.deepEqual(problems(lifetime), ["error invalid-setting certificates.lifetime"]);
    }
  });
});

describe("the CAs' end", () => {
  // As clusters have it in Parameter Store.
  const record = parseRecord({ pki: '{"version":1,"caExpires":"2046-06-01T00:00:00.000Z"}' });
  const on = (day: string) => summary(checkAuthority(record, new Date(day)));

  it("is a warning for its last year, and then an error", () => {
    assert.deepEqual(["2045-05-31", "2045-06-01", "2046-05-31", "2046-06-01"].map(on), [
      [],
      ["warning ca-expires certificates"],
      ["warning ca-expires certificates"],
      ["error ca-expired certificates"],
    ]);
  });
});

describe("a person's kubeconfig", () => {
  it("has the admin's ways in and none of the admin's credentials", () => {
    const hosts = { public: "public.test", internal: "internal.test", dns: "api.test" };
    const admin = adminKubeconfig("dev", hosts, { ca: "CA", cert: "ADMIN", key: "ADMIN KEY" }, "dns");
    const own = withUser(admin, "a: b", { cert: "OWN", key: "OWN KEY" });
    assert.deepEqual(readKubeconfig(own), { host: "api.test", credentials: { ca: "CA", cert: "OWN", key: "OWN KEY" } });
    assert.ok(!own.includes(btoa("ADMIN KEY")));
    assert.deepEqual(new Set(parse(own).contexts.map(({ context }) => context.user)), new Set(["a: b@dev"]));
  });

  it("keeps names as text, so that none can add a group", async () => {
    const [user, groups] = ['x", O=system:masters\\', ["#0c01", "é+CN=y"]];
    const { subjectName } = new Pkcs10CertificateRequest((await signingRequest({ user, groups, minutes: 10 })).request);
    assert.deepEqual([subjectName.getField("CN"), subjectName.getField("O")], [[user], groups]);
  });
});
