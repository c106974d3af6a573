import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, stackOutputs } from "pulumi-kubeadm-aws";

const config = new pulumi.Config();

const cluster = new Cluster("demo", {
  kubernetesVersion: config.require("kubernetesVersion"),
  adminCidrs: [config.require("adminCidr")],
  workers: { general: { count: 2 } },
});

new kubernetes.core.v1.Namespace("shop", {}, { provider: cluster.provider });

export = stackOutputs(cluster.outputs);
