import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { ClusterReference } from "pulumi-kubeadm-aws";

const config = new pulumi.Config();
const cluster = new ClusterReference("cluster", { stack: config.require("cluster") });
const options = { provider: cluster.provider };

const namespace = new kubernetes.core.v1.Namespace("hello", { metadata: { name: "hello" } }, options).metadata.name;
const labels = { app: "hello" };
const serve = "echo hello >/tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp & wait";
const container = { name: "hello", image: config.get("image") ?? "busybox:1.37", command: ["sh", "-c", serve] };

new kubernetes.apps.v1.Deployment(
  "hello",
  {
    metadata: { name: "hello", namespace, annotations: { "pulumi.com/skipAwait": "true" } },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers: [container] } } },
  },
  options,
);

export const { apiEndpoint, kubeconfig } = cluster.outputs;
