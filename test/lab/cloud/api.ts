// The lab's side of its AWS API.
import type { Cloud, Instance } from "./model";

export const ENDPOINT = "http://127.0.0.1:5000";
/** Where machines find AWS, on the mirror's host. */
export const MACHINES_PORT = 5001;
/** Where a machine finds its metadata and credentials, on its own loopback. */
export const METADATA_PORT = 5002;

async function request(path: string, init?: RequestInit): Promise<string> {
  const response = await fetch(ENDPOINT + path, init);
  const body = await response.text();
  if (!response.ok) throw new Error(`The AWS API answered ${response.status}: ${body}`);
  return body;
}

export async function readCloud(): Promise<Cloud> {
  return JSON.parse(await request("/_lab/cloud"));
}

export async function readCounts(): Promise<Record<string, number>> {
  return JSON.parse(await request("/_lab/counts"));
}

export async function publishImage(): Promise<void> {
  await request("/_lab/publish-image", { method: "POST" });
}

/** `types` has spaces between them. An empty text ends the shortage. */
export async function setShortage(types: string): Promise<void> {
  await request(`/_lab/shortage?${new URLSearchParams({ types })}`, { method: "POST" });
}

export async function interrupt({ id }: Instance): Promise<void> {
  const refusal: string = JSON.parse(await request(`/_lab/interrupt?instance=${id}`, { method: "POST" }));
  if (refusal) throw new Error(refusal);
}

export async function changeState(instance: Instance, action: "Start" | "Stop" | "Terminate"): Promise<void> {
  await request("/", {
    method: "POST",
    // moto checks no signature, but takes the service and the region from it.
    headers: { authorization: `AWS4-HMAC-SHA256 Credential=lab/20260101/${instance.region}/ec2/aws4_request` },
    body: new URLSearchParams({ Action: `${action}Instances`, Version: "2016-11-15", "InstanceId.1": instance.id }),
  });
}
