import * as aws from "@pulumi/aws";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, settingsFromConfig, stackOutputs } from "pulumi-kubeadm-aws";

const vpc = new aws.ec2.Vpc("main", { cidrBlock: "172.20.0.0/16" });
const gateway = new aws.ec2.InternetGateway("main", { vpcId: vpc.id });
const routes = [{ cidrBlock: "0.0.0.0/0", gatewayId: gateway.id }];
const table = new aws.ec2.RouteTable("main", { vpcId: vpc.id, routes });
const subnets = ["a", "b"].map((letter, index) => {
  const availabilityZone = `${aws.config.region}${letter}`;
  const subnet = new aws.ec2.Subnet(letter, { vpcId: vpc.id, availabilityZone, cidrBlock: `172.20.${index}.0/24` });
  new aws.ec2.RouteTableAssociation(letter, { subnetId: subnet.id, routeTableId: table.id });
  return subnet;
});

const policy = new aws.iam.Policy("metrics", {
  description: "Lets the workers publish metrics",
  policy: {
    Version: "2012-10-17",
    Statement: [{ Effect: "Allow", Action: "cloudwatch:PutMetricData", Resource: "*" }],
  },
});

const cluster = new Cluster("demo", {
  ...settingsFromConfig(),
  network: { existing: { vpcId: vpc.id, subnetIds: subnets.map((subnet) => subnet.id) } },
  workers: { general: { count: 1, iamPolicies: [policy.arn] } },
});

const labels = { app: "web" };
const image = new pulumi.Config("web").get("image") ?? "busybox:1.37";
const command = ["sh", "-c", "echo hello >/tmp/index.html; trap exit TERM; httpd -f -p 8080 -h /tmp & wait"];
const template = { metadata: { labels }, spec: { containers: [{ name: "web", image, command }] } };
new kubernetes.apps.v1.Deployment(
  "web",
  { metadata: { name: "web" }, spec: { selector: { matchLabels: labels }, template } },
  { provider: cluster.provider },
);

export = stackOutputs(cluster.outputs);
