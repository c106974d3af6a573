import * as aws from "@pulumi/aws";

export const { id } = new aws.s3.Bucket("one");
