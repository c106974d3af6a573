// The AWS account, as its administrator sees it.
import assert from "node:assert/strict";
import { S3 } from "@aws-sdk/client-s3";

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
  return Buffer.from(await (await s3.getObject(locate(address))).Body.transformToByteArray());
}

/** A call of one of the APIs that answer in XML. */
export async function aws(
  service: "ec2" | "iam",
  Action: string,
  parameters: Record<string, string> = {},
): Promise<string> {
  const response = await fetch(process.env.AWS_ENDPOINT_URL, {
    method: "POST",
    headers: { authorization: `AWS4-HMAC-SHA256 Credential=lab/20260101/us-east-1/${service}/aws4_request` },
    body: new URLSearchParams({ Action, Version: service === "ec2" ? "2016-11-15" : "2010-05-08", ...parameters }),
  });
  const xml = await response.text();
  assert.equal(response.status, 200, xml);
  return xml.replace(/<requestId>.*?<\/requestId>/i, "");
}

/** The text of each element of that name. */
export const texts = (xml: string, name: string) =>
  [...xml.matchAll(new RegExp(`<${name}>([^<]*)<`, "g"))].map(([, text]) => text);

export async function secretValue(name: string): Promise<string> {
  const response = await fetch(process.env.AWS_ENDPOINT_URL, {
    method: "POST",
    headers: {
      authorization: "AWS4-HMAC-SHA256 Credential=lab/20260101/us-east-1/secretsmanager/aws4_request",
      "content-type": "application/x-amz-json-1.1",
      "x-amz-target": "secretsmanager.GetSecretValue",
    },
    body: JSON.stringify({ SecretId: name }),
  });
  assert.equal(response.status, 200);
  return ((await response.json()) as { SecretString: string }).SecretString;
}
