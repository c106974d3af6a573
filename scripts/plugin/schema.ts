// The Pulumi package's schema, from which `pulumi package add` makes an SDK for each language.
import { outputsShape, settingsShape } from "../../components/model/interface";
import { type Field, helpOf, namedTypes, type ObjectShape, type Shape } from "../../components/model/shapes";

const name = "kubeadm-aws";
const token = (type: string): string => `${name}:index:${type}`;
export const clusterToken = token("Cluster");

function typeOf(shape: Shape, inputs: boolean): object {
  const inner = (part: Shape): object => typeOf(part, inputs);
  // What is inside an Output is never a plain value to the SDKs' generators.
  const held = (part: Shape): object => typeOf(part, inputs && !shape.input);
  const own = (): object => {
    if (shape.kind === "object") return { $ref: `#/types/${token(shape.name)}` };
    if (shape.kind === "choice") return { type: typeof shape.values[0] === "number" ? "integer" : "string" };
    if (shape.kind === "list") return { type: "array", items: held(shape.of) };
    if (shape.kind === "map") return { type: "object", additionalProperties: held(shape.of) };
    if (shape.kind !== "union") return shape.kind === "any" ? { $ref: "pulumi.json#/Any" } : { type: shape.kind };
    const options = new Map(flatten(shape).map((option) => [JSON.stringify(held(option)), held(option)]));
    return options.size > 1 ? { oneOf: [...options.values()] } : inner({ ...shape.options[0], input: true } as Shape);
  };
  return { ...own(), ...(inputs && !shape.input && { plain: true }) };
}

const flatten = (shape: Shape): Shape[] => (shape.kind === "union" ? shape.options.flatMap(flatten) : [shape]);

// No `default` is given. An SDK would fill it in, and a setting that has gone missing would then look like a choice.
function propertiesOf({ fields }: ObjectShape, inputs: boolean): { properties: object; required: string[] } {
  const property = (field: Field): object => ({
    ...typeOf(field.shape, inputs),
    description: inputs ? helpOf(field).join("\n\n") : field.description,
    ...(field.secret && { secret: true }),
  });
  return {
    properties: Object.fromEntries(fields.map((field) => [field.key, property(field)])),
    required: fields.filter(({ required }) => required).map(({ key }) => key),
  };
}

/** Takes the place of `cluster.provider`, which a schema could name only by tying itself to one version of that provider. */
const providerKubeconfig: Field = {
  key: "providerKubeconfig",
  shape: { kind: "string", input: false },
  required: true,
  secret: true,
  description: "The `kubeconfig` for a Kubernetes provider. Give that `clusterUid` as its `clusterIdentifier`.",
};

export function packageSchema(version: string): object {
  const types = (top: ObjectShape, inputs: boolean): [string, object][] =>
    namedTypes(top).map((type) => [token(type.name), { type: "object", ...propertiesOf(type, inputs) }]);
  const { properties: inputProperties, required: requiredInputs } = propertiesOf(settingsShape, true);
  const cluster = {
    isComponent: true,
    description: "A kubeadm cluster on EC2, with flannel, Argo CD and Helm releases.",
    inputProperties,
    requiredInputs,
    ...propertiesOf({ ...outputsShape, fields: [...outputsShape.fields, providerKubeconfig] }, false),
  };
  return {
    name,
    version,
    description: "Builds and operates kubeadm Kubernetes clusters on AWS",
    license: "Apache-2.0",
    resources: { [clusterToken]: cluster },
    types: Object.fromEntries([...types(settingsShape, true), ...types(outputsShape, false)]),
    // Without these names, what a program imports would depend on the URL that the package came from.
    language: {
      go: { respectSchemaVersion: true, importBasePath: "example.com/pulumi-kubeadm-aws/sdk/go/kubeadmaws" },
      python: { respectSchemaVersion: true, packageName: "pulumi_kubeadm_aws" },
      nodejs: { respectSchemaVersion: true },
    },
  };
}
