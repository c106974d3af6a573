// Stacks that releases have made, live and recorded: the current code must replace and delete nothing in them.
import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { awsJson } from "./support/account";
import { takeOverLiveCluster } from "./support/released-cluster";
import { attempt, run } from "./support/run";

interface Resource {
  urn: string;
  type: string;
  inputs: { name: string; insecureValue: string | { plaintext: string } };
  outputs?: { validityEndTime?: string; __tf: { plaintext: string }; __inputs?: object };
}

interface Preview {
  steps: { op: string; urn: string; oldState?: { urn: string }; replaceReasons?: string[] }[];
  diagnostics?: { message: string }[];
}

const releases = join(__dirname, "released");
const versions = readdirSync(releases).filter((name) => /^\d/.test(name));
assert.notDeepEqual(versions, []);

const ssm = (action: string, request: object) => awsJson("ssm", `AmazonSSM.${action}`, request);

/** A certificate that has fallen due since the recording would be replaced, by any release. */
function postponeEnd({ outputs }: Resource, years: number): void {
  const end = outputs?.validityEndTime;
  if (!end) return;
  // The provider reads its own packed state, in which the text must keep its length.
  const [packed, ...rest] = JSON.parse(outputs.__tf.plaintext).split(",");
  const later = `${Number(end.slice(0, 4)) + years}${end.slice(4)}`;
  outputs.__tf.plaintext = JSON.stringify([btoa(atob(packed).replace(end, later)), ...rest].join());
}

/** The real `kubernetes` plugin compares with its own copy of an object's inputs. The stand-in that recorded keeps none. */
function copyInputs({ type, inputs, outputs }: Resource): void {
  if (outputs && /^kubernetes:(?!helm)/.test(type)) outputs.__inputs = inputs;
}

async function importStack(folder: string): Promise<Resource[]> {
  copyFileSync(join(folder, "Pulumi.lab.yaml"), "Pulumi.lab.yaml");
  const file = join(folder, "stack.json");
  const recorded = new Date(JSON.parse(readFileSync(file, "utf8")).deployment.manifest.time);
  await run("pulumi", ["stack", "import", "--file", file]);
  const state = JSON.parse(await run("pulumi", ["stack", "export", "--show-secrets"]));
  const resources: Resource[] = state.deployment.resources;
  for (const resource of resources) postponeEnd(resource, new Date().getFullYear() - recorded.getFullYear() + 1);
  resources.forEach(copyInputs);
  await run("pulumi", ["stack", "import"], JSON.stringify(state));
  return resources;
}

// Release 0.1.0, whose machines need the most changes.
takeOverLiveCluster("7be9685");

for (const version of versions) {
  test(`a stack of release ${version} has nothing replaced or deleted`, async (t) => {
    const resources = await importStack(join(releases, version));
    // The record is all that a preview needs of the account.
    const record = resources.filter(({ type }) => type === "aws:ssm/parameter:Parameter").map(({ inputs }) => inputs);
    for (const { name, insecureValue } of record) {
      const Value = typeof insecureValue === "string" ? insecureValue : JSON.parse(insecureValue.plaintext);
      await ssm("PutParameter", { Name: name, Value, Type: "String" });
    }
    t.after(() => ssm("DeleteParameters", { Names: record.map(({ name }) => name) }));

    const { status, stdout, output } = await attempt("pulumi", ["preview", "--json", "--show-sames"]);
    assert.ok(stdout.startsWith("{"), output);
    const { steps, diagnostics = [] }: Preview = JSON.parse(stdout);
    assert.equal(status, 0, diagnostics.map(({ message }) => message).join("\n"));
    const harm = steps
      // An update of an instance can stop it.
      .filter(({ op, urn }) => (op === "update" ? /:Instance::/.test(urn) : !["same", "create", "read"].includes(op)))
      // An epoch is only an id. A new one is how the steps bring a release's new default to the machines.
      .filter(({ op, urn }) => !(op === "replace" && /Command::cluster-(control-plane|workers)-epoch$/.test(urn)))
      .map(({ op, urn, replaceReasons = [] }) =>
        [op, urn.split(/\$|::/).slice(-2).join(" "), ...replaceReasons].join(" "),
      );
    assert.deepEqual(harm, []);
    // An empty preview would have no harm in it either.
    const planned = new Set(steps.map(({ oldState }) => oldState?.urn));
    const unplanned = resources.filter(({ urn, type }) => !planned.has(urn) && !type.startsWith("pulumi:providers:"));
    assert.deepEqual(
      unplanned.map(({ urn }) => urn),
      [],
    );
    const changes = steps.filter(({ op }) => op !== "same");
    t.diagnostic(`${changes.length} of ${steps.length} resources are created or updated`);
  });
}
