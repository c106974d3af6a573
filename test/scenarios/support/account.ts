// The AWS account, as its administrator sees it.
import assert from "node:assert/strict";
import { S3 } from "@aws-sdk/client-s3";
import { present } from "./present";

process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
export const s3 = new S3({
  credentials: { accessKeyId: "administrator", secretAccessKey: "lab" },
  requestChecksumCalculation: "WHEN_REQUIRED",
  responseChecksumValidation: "WHEN_REQUIRED",
});

export function locate(address: string) {
  const { host, pathname } = new URL(address);
  return { Bucket: host, Key: pathname.slice(1) };
}

export async function download(address: string): Promise<Buffer> {
  const { Body } = await s3.getObject(locate(address));
  return Buffer.from(await present(Body).transformToByteArray());
}

/** The lab checks no signature, and finds the service by this. */
export const authorization = (service: string) =>
  `AWS4-HMAC-SHA256 Credential=lab/20260101/us-east-1/${service}/aws4_request`;

async function post(service: string, headers: Record<string, string>, body: string | URLSearchParams): Promise<string> {
  const response = await fetch(present(process.env.AWS_ENDPOINT_URL), {
    method: "POST",
    headers: { authorization: authorization(service), ...headers },
    body,
  });
  const text = await response.text();
  assert.equal(response.status, 200, text);
  return text;
}

const versions = {
  autoscaling: "2011-01-01",
  sts: "2011-06-15",
  elasticloadbalancing: "2015-12-01",
  ec2: "2016-11-15",
  iam: "2010-05-08",
  monitoring: "2010-08-01",
  sns: "2010-03-31",
};

/** A call of one of the APIs that answer in XML. */
export async function aws(
  service: keyof typeof versions,
  Action: string,
  parameters: Record<string, string> = {},
): Promise<string> {
  const Version = versions[service];
  const xml = await post(service, {}, new URLSearchParams({ Action, Version, ...parameters }));
  return xml.replace(/<requestId>.*?<\/requestId>/i, "");
}

/** The text of each element of that name. */
export const texts = (xml: string, name: string) =>
  [...xml.matchAll(new RegExp(`<${name}>([^<]*)<`, "g"))].map(([, text]) => text);

/** A call of one of the APIs that take JSON. `target` is such as `AmazonSSM.PutParameter`. */
export async function awsJson(
  service: "ssm" | "secretsmanager" | "events" | "kms",
  target: string,
  request: object,
): Promise<string> {
  const headers = { "content-type": "application/x-amz-json-1.1", "x-amz-target": target };
  return post(service, headers, JSON.stringify(request));
}

export async function secretValue(name: string): Promise<string> {
  return JSON.parse(await awsJson("secretsmanager", "secretsmanager.GetSecretValue", { SecretId: name })).SecretString;
}

/** A managed policy that allows one thing. Gives its ARN. */
export async function createPolicy(PolicyName: string, Action: string, Resource: string): Promise<string> {
  const PolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Resource }] });
  return texts(await aws("iam", "CreatePolicy", { PolicyName, PolicyDocument }), "Arn")[0];
}
