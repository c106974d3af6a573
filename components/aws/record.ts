// Writes the cluster's record to SSM Parameter Store.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { Piece } from "../model/applied";
import { recordFolder, type RecordParts } from "../model/record";
import { tags } from "../model/tags";

type Parts = Required<RecordParts> & Record<`settings-${number}`, Piece> & Record<`keys-${number}`, { version: 1 }>;

export function writeRecord<Part extends keyof Parts>(
  name: string,
  clusterId: string,
  part: Part,
  content: pulumi.Input<Parts[Part]>,
  opts: pulumi.CustomResourceOptions,
): aws.ssm.Parameter {
  return new aws.ssm.Parameter(
    `${name}-record-${part}`,
    {
      name: recordFolder(clusterId) + part,
      description: "Read by every preview of this cluster. Do not edit.",
      type: "String",
      insecureValue: pulumi.jsonStringify(content),
      tags: tags(clusterId, `record-${part}`),
    },
    opts,
  );
}
