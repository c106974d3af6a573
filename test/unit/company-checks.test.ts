import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { parse } from "yaml";
import { checkVpc, inVpc } from "../../components/checks/existing-vpc";
import { checkKeys } from "../../components/checks/keys";
import { checkFit } from "../../components/fit";
import { publicSettings } from "../../components/model/applied";
import { describeFinding } from "../../components/model/findings";
import { oidcOf } from "../../components/model/kubeadm/oidc";
import { listMachines } from "../../components/model/machines";
import { instanceTypes } from "../../components/review/instance-types";
import { review } from "../../scripts/cli/plan/review";
import { beside, codes, container, deployment, fitOfReleases, object, release } from "./support/fit";
import { besidesQuota, planOf, stackOf } from "./support/plan";
import { exampleCa, findingsOf, specOf, summary, today, zones } from "./support/settings";

const oidc = { issuerUrl: "https://id.example.com", clientId: "k" };
const chart = (more: object = {}) => ({ chart: "./one", ...more });
const role = { namespace: "a", serviceAccount: "b" };
const key = (region: string) => `arn:aws:kms:${region}:123456789012:key/abc`;

describe("a company's settings", () => {
  const wrong: [object, RegExp][] = [
    [{ api: { oidc: { ...oidc, issuerUrl: "http://id.example.com" } } }, /^api.oidc.issuerUrl: Use the issuer's https/],
    [
      { api: { oidc: { ...oidc, adminGroups: ["system:authenticated"] } } },
      /^api.oidc.adminGroups\[0\]: .*cluster's own/,
    ],
    [
      { api: { oidc }, controlPlane: { extraArgs: { apiServer: { oidc_client_id: "k" } } } },
      /oidc_client_id: .*Remove one/,
    ],
    [{ trustedCertificates: ["hello"] }, /^trustedCertificates\[0\]: Use the PEM text/],
    [{ trustedCertificates: [exampleCa.replace(/\n.{64}\n/, "\n")] }, /^trustedCertificates\[0\]: It is damaged/],
    [{ trustedCertificates: [`${exampleCa}-----BEGIN PRIVATE KEY-----`] }, /This holds a private key/],
    [{ proxy: { url: "http://me:hunter2@proxy:3128" } }, /^proxy.url: A login in the URL.*Take it out/],
    [{ proxy: { url: "proxy:3128" } }, /^proxy.url: Use the proxy's address/],
    [{ proxy: { url: "http://proxy", noProxy: ["a.com,b.com"] } }, /^proxy.noProxy\[0\]: Use one name/],
    [{ kmsKeyArn: "arn:aws:kms:us-east-1:123456789012:alias/x" }, /^kmsKeyArn: .*not of an alias/],
    [{ kmsKeyArn: key("eu-west-1") }, /^kmsKeyArn: The key is in eu-west-1.*Use one there/],
    [{ iam: { path: "platform" } }, /^iam.path: Use a path/],
    [{ registries: { "https://docker.io": { mirror: "https://a" } } }, /no scheme or path/],
    [{ registries: { "docker.io": { username: "me" } } }, /docker.io"\].password: username needs it/],
    [
      { charts: { a: chart({ dependsOn: ["b"] }), b: chart({ dependsOn: ["a"] }) } },
      /^charts.a.dependsOn: a and b wait for each other/,
    ],
    [{ charts: { a: chart({ dependsOn: ["argcd"] }) } }, /There is no release argcd. Did you mean/],
    [{ setup: { files: { "/etc/../x": { content: "" } } } }, /Use a file's full path/],
    [{ setup: { files: { "/etc/a": { content: "", mode: 384 } } } }, /YAML read this as a number/],
    [{ setup: { files: { "/var/lib/kubelet/x": { content: "" } } } }, /^setup.files: The cluster writes or empties/],
    [{ setup: { sysctls: { "net.ipv4.ip_forward": 0 } } }, /Pods have no network/],
    [{ setup: { packages: ["--force-yes"] } }, /Use one apt package/],
    [{ setup: { commands: [{ "echo a": "b" }] } }, /in quotes if it has a colon/],
    [{ setup: { commands: ["x".repeat(70_000)] } }, /^setup: This is over 64 KB/],
    [{ podIdentity: { roles: { one: role } } }, /^podIdentity.enabled: No pod gets a role/],
    [{ podIdentity: { enabled: true, roles: { one: role, two: role } } }, /^podIdentity.roles.two: a\/b has a role/],
  ];
  for (const [settings, message] of wrong) {
    it(`refuse ${JSON.stringify(settings).slice(0, 100)}`, () => {
      const errors = planOf(settings).findings.filter(({ severity }) => severity === "error");
      assert.match(errors.map(describeFinding).join("\n"), message);
      assert.equal(errors.length, 1);
      assert.doesNotMatch(JSON.stringify(errors), /hunter2/);
    });
  }

  it("read a certificate however it was pasted", () => {
    const forms = [
      exampleCa.replaceAll("\n", "\r\n  "),
      exampleCa.replaceAll("\n", " "),
      `# Root\n${exampleCa}`,
      JSON.stringify(exampleCa),
    ];
    assert.deepEqual(
      specOf({ trustedCertificates: forms }).trustedCertificates,
      forms.map(() => exampleCa),
    );
  });

  it("keep passwords out of the record", () => {
    const login = { username: "me", password: "hunter2" };
    const spec = specOf({
      registries: { "docker.io": login },
      charts: { a: { chart: "oci://a/b", version: "1.0.0", ...login } },
    });
    assert.deepEqual(findingsOf(publicSettings(spec, [])), []);
    assert.doesNotMatch(JSON.stringify(publicSettings(spec, [])), /hunter2/);
  });

  it("let a private subnet lead nowhere only if there is a proxy", () => {
    const network = {
      topology: "private",
      access: "vpn",
      existing: { vpcId: "vpc-00000001", subnetIds: ["subnet-00000001"] },
    };
    const subnets = new Map([
      ["subnet-00000001", { id: "", zone: "a", freeAddresses: 99, wayOut: "nowhere" as const }],
    ]);
    const judge = (more: object) =>
      codes(
        checkVpc(specOf({ network, ...more }), { ranges: ["172.20.0.0/16"], resolvesNames: true, subnets }, [], {}),
      );
    assert.deepEqual([judge({}), judge({ proxy: { url: "http://proxy" } })], [["error subnet-route"], []]);
  });

  it("leave a VPC's other range out of the proxy if nodes are in it", () => {
    const network = { existing: { vpcId: "vpc-00000001", subnetIds: ["subnet-00000001"] } };
    const subnet = { id: "", zone: "a", range: "100.64.1.0/24", freeAddresses: 99, wayOut: "nowhere" as const };
    const { proxy } = inVpc(specOf({ network, proxy: { url: "http://proxy", noProxy: [".example.com"] } }), {
      ranges: ["172.20.0.0/16", "100.64.0.0/16", "100.65.0.0/16"],
      resolvesNames: true,
      subnets: new Map([["subnet-00000001", subnet]]),
    });
    assert.deepEqual(proxy.noProxy, [".example.com", "100.64.0.0/16"]);
  });

  it("keep the cluster's own names from those who sign on", () => {
    const [file] = Object.values(oidcOf(specOf({ api: { oidc } })).files);
    const own = RegExp(/matches\('(.*)'\)/.exec(parse(file).jwt[0].userValidationRules[0].expression)[1]);
    const names = ["system:node:a", "kubeadm:cluster-admins", "kubernetes-admin", "kube-apiserver-kubelet-client"];
    assert.deepEqual(
      [...names, "kube-fan", "ada@example.com"].filter((name) => own.test(name)),
      names,
    );
  });

  it("say what each does to a live cluster's machines", () => {
    const before = { workers: { general: { count: 1 }, web: { scaling: { min: 1, max: 3 } } } };
    const groups = { securityGroupIds: ["sg-00000001"] };
    const grouped = { workers: { general: { count: 1, ...groups }, web: { ...before.workers.web, ...groups } } };
    for (const [edit, expected] of [
      [{ proxy: { url: "http://proxy" } }, "replace replace replace the proxy"],
      [{ trustedCertificates: [exampleCa] }, "replace replace replace the trusted certificates"],
      [{ kmsKeyArn: key("us-east-1") }, "replace replace replace the disks' key"],
      [{ iam: { path: "/a/" } }, "replace replace replace the role's path"],
      [{ controlPlane: { setup: { packages: ["jq"] } } }, "replace keep keep the setup"],
      [{ setup: {} }, "keep keep keep"],
      [{ registries: { "docker.io": { mirror: "https://a" } } }, "update update update registries"],
      [grouped, "keep update replace security groups"],
      [{ keys: { generation: 1 } }, "update update replace the keys"],
      [{ podIdentity: { enabled: true } }, "update keep keep the API server's arguments"],
      [{ api: { oidc } }, "update keep keep the API server's arguments"],
    ] as const) {
      const { machines } = planOf({ ...before, ...edit }, before);
      const reasons = new Set(machines.flatMap((machine) => machine.reasons));
      assert.equal([...machines.map(({ change }) => change), ...reasons].join(" "), expected);
    }
  });

  it("are all in the example, which passes plan", () => {
    const text = readFileSync(join(__dirname, "../../examples/company/Pulumi.company.yaml"), "utf8");
    const { findings } = review({ stack: stackOf(text), today });
    assert.deepEqual(summary(besidesQuota(findings)), ["unknown image-unchecked workers.gpu.image.id"]);
    for (const name of [
      "podIdentity",
      "keys",
      "proxy",
      "trustedCertificates",
      "registries",
      "kmsKeyArn",
      "iam",
      "setup",
    ])
      assert.ok(parse(text).config[`kubeadm-aws:${name}`], name);
  });

  it("are valid as the how-to pages show them", () => {
    for (const page of ["sign-on", "pod-roles", "gpus", "ingress", "logs"]) {
      const [, yaml] = /```yaml\n([^]*?)```/.exec(readFileSync(join(__dirname, `../../docs/${page}.md`), "utf8"));
      assert.deepEqual(findingsOf(parse(yaml.replaceAll("kubeadm-aws:", ""))), [], page);
    }
  });
});

describe("the order of a rotation", () => {
  const judge = (generation: number, trustPrevious: boolean, keys?: object, keysInUse?: number[]) =>
    codes(
      checkKeys(specOf({ keys: { generation, trustPrevious } }), { kubernetes: {}, keys, keysInUse } as never),
    ).join();
  const [first, second] = [0, 1].map((highest) => ({ highest, shutOut: [] }));

  it("is new keys, and in a later up the end of the old", () => {
    assert.equal(judge(0, true, first, [0]), "");
    assert.equal(judge(1, true, first, [0]), "warning keys-trusted");
    assert.equal(judge(1, false, first, [0]), "error keys-order");
    assert.equal(judge(1, false, second, [0, 1]), "error keys-order");
    assert.equal(judge(1, false, second, [1]), "warning keys-shut-out");
  });

  it("allows a revert until then, and none afterwards", () => {
    assert.equal(judge(0, true, second, [0, 1]), "warning keys-trusted");
    assert.equal(judge(0, false, second, [0]), "error keys-order");
    assert.equal(judge(0, true, { highest: 1, shutOut: [0] }, [1]), "error keys-order");
    assert.equal(judge(1, true, { highest: 1, shutOut: [0] }, [1]), "");
  });

  it("starts from the keys of a recovery bundle", () => {
    const inNewStack = (generation: number, recoveryBundle?: string) =>
      codes(checkKeys(specOf({ keys: { generation }, recoveryBundle }), {})).join();
    assert.deepEqual([inNewStack(1, "bundle"), inNewStack(0, "bundle"), inNewStack(1)], ["error keys-order", "", ""]);
  });

  it("needs a record, and refuses a leap", () => {
    assert.deepEqual(
      [judge(0, true), judge(1, true), judge(20, true, first, [0])],
      ["", "error keys-unrecorded", "error keys-order"],
    );
  });
});

describe("the fit check", () => {
  const [kinds, app] = [
    [object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "rules.example.com")],
    [object("example.com/v1", "Rule", "one")],
  ];
  const order = (a: object[], b: object[], waits?: "a" | "b") => {
    const charts = {
      a: chart(waits === "a" ? { dependsOn: ["b"] } : {}),
      b: chart(waits === "b" ? { dependsOn: ["a"] } : {}),
    };
    return codes(fitOfReleases([release("a", a), release("b", b)], { charts })).join();
  };

  it("follows dependsOn for custom resources", () =>
    assert.deepEqual(
      [order(kinds, app, "b"), order(kinds, app), order(kinds, app, "a")],
      ["", "warning fit-order", "error fit-order"],
    ));

  it("refuses pods that wait for a release which waits for them", () => {
    const [cache, web] = [[deployment("cache", 1)], [deployment("web", 1, beside("cache"))]];
    assert.deepEqual([order(cache, web, "b"), order(cache, web), order(cache, web, "a")], ["", "", "error fit-order"]);
  });

  it("counts an instance type's GPUs", () => {
    const judge = (instanceType: string, replicas: number) => {
      const spec = specOf({ workers: { general: { count: 2, instanceType } } });
      const objects = [deployment("train", replicas, { containers: [container({ "nvidia.com/gpu": 1 })] })];
      return checkFit(spec, listMachines(spec, zones), (type) => instanceTypes.get(type), [release("a", objects)]);
    };
    assert.deepEqual(
      codes(judge("g6.xlarge", 2)).filter((code) => !code.startsWith("warning")),
      [],
    );
    assert.match(judge("g6.xlarge", 3)[0].message, /needs 3 pods with 1 GPU each, and there is room for 2/);
    assert.match(judge("t3.medium", 1)[0].message, /there is room for 0/);
  });
});
