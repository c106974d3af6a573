// Runs the controller of scaling pools in a pod, in a control plane's own network.
import { readFileSync } from "node:fs";
import { fromInstanceMetadata } from "@smithy/credential-provider-imds";
import { AwsClient } from "aws4fetch";
import type { AwsQuery } from "../../components/model/node-scripts";
import { AutoScaling } from "../engine/scaling/auto-scaling";
import { arrivalSeconds, Controller } from "../engine/scaling/controller";
import { systemClock as clock } from "../remote/clock";
import { call, dialDirectly } from "../remote/https";
import type { Io } from "../remote/io";
import { Kubernetes } from "../remote/kubernetes";

const { CLUSTER_ID: clusterId = "", AWS_REGION: region = "", KUBERNETES_SERVICE_HOST: host = "" } = process.env;

/** Each time, since the kubelet renews the token. */
const account = (file: string): string => readFileSync(`/var/run/secrets/kubernetes.io/serviceaccount/${file}`, "utf8");

const io: Pick<Io, "clock" | "call"> = {
  clock,
  call: (server, ...request) => call(dialDirectly, { ...server, token: account("token") }, ...request),
};

const roleKeys = fromInstanceMetadata({ maxRetries: 2, timeout: 5000, ec2MetadataV1Disabled: true });

async function send({ service, form }: AwsQuery): Promise<string> {
  const suffix = region.startsWith("cn-") ? ".cn" : "";
  const url = process.env.AWS_ENDPOINT_URL ?? `https://${service}.${region}.amazonaws.com${suffix}`;
  const client = new AwsClient({ ...(await roleKeys()), service, region, retries: 2 });
  const headers = { "content-type": "application/x-www-form-urlencoded" };
  return (await client.fetch(url, { method: "POST", headers, body: form, signal: AbortSignal.timeout(30_000) })).text();
}

async function main(): Promise<never> {
  const api = new Kubernetes(io, [host], { ca: account("ca.crt"), cert: "", key: "" }, undefined, 0);
  const controller = new Controller(api, new AutoScaling(send, { clusterId, region }), console.log);
  for (;;) {
    await controller.tick();
    await clock.pause(arrivalSeconds);
  }
}

// As process 1, it would otherwise ignore the signal.
process.on("SIGTERM", () => process.exit());
void main();
