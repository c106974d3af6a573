// What the providers answer under Pulumi's mocks. They show how resources are wired, not that AWS would accept them.
import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";

// eslint-disable-next-line @typescript-eslint/no-explicit-any -- as Pulumi's mocks type them
export type Properties = Record<string, any>;

/** What AWS holds before the program runs. */
export interface Account {
  /** Whether the program is run as a preview. */
  preview?: boolean;
  /** The record's parts, by name. */
  record?: Record<string, string>;
  /** Public addresses by instance id. */
  running?: Record<string, string>;
  /** Outputs that the state keeps whatever the inputs are, by the resource's name. */
  stored?: Record<string, Properties>;
  /** The Kubernetes version of each snapshot, by its address. */
  snapshots?: Record<string, string>;
  /** Instances' Name tags, by their id. */
  tagged?: Record<string, string>;
  /** What the step `look` prints. */
  damage?: string;
  hostedZone?: { name: string; privateZone?: boolean };
  /** Other stacks' outputs, by the stack's name. */
  stacks?: Record<string, Properties>;
}

/** Every private key is this, then the name of its resource, then a semicolon. */
export const privateKeyMark = "PRIVATE-KEY:";

const zones = ["us-east-1d", "us-east-1c", "us-east-1b", "us-east-1a"];

function address(prefix: number, name: string): string {
  return [prefix, ...createHash("sha256").update(name).digest().subarray(0, 3)].join(".");
}

/** The properties that a provider adds to a resource's inputs. */
export function computed(type: string, name: string, inputs: Properties, { stacks, stored }: Account): Properties {
  const key = pulumi.secret(`${privateKeyMark}${name};`);
  const byType: Record<string, Properties> = {
    "tls:index/privateKey:PrivateKey": {
      privateKeyPem: key,
      privateKeyOpenssh: key,
      publicKeyPem: `public-${name}`,
      publicKeyOpenssh: `ssh-ed25519 ${name}\n`,
    },
    "tls:index/certRequest:CertRequest": { certRequestPem: `request-${name}` },
    "tls:index/selfSignedCert:SelfSignedCert": {
      certPem: `certificate-${name}`,
      validityEndTime: "2046-01-01T02:00:00+02:00",
    },
    "tls:index/locallySignedCert:LocallySignedCert": { certPem: `certificate-${name}` },
    "aws:ec2/instance:Instance": { privateIp: address(10, name), publicIp: address(240, name) },
    "aws:ec2/networkInterface:NetworkInterface": { privateIp: address(10, name), macAddress: `mac-${name}` },
    "aws:ec2/eip:Eip": { allocationId: `allocation-${name}`, publicIp: address(241, name) },
    "aws:s3/bucket:Bucket": { bucket: `${inputs.bucketPrefix}1`, arn: `arn:aws:s3:::${inputs.bucketPrefix}1` },
    "aws:ec2/launchTemplate:LaunchTemplate": { latestVersion: 1 },
    "aws:autoscaling/group:Group": { name },
    "aws:sqs/queue:Queue": { arn: `queue-${name}`, url: `https://sqs.example/${name}` },
    "aws:cloudwatch/eventRule:EventRule": { name, arn: `rule-${name}` },
    "aws:cloudfront/distribution:Distribution": { domainName: "issuer.example", arn: "distribution" },
    "aws:iam/openIdConnectProvider:OpenIdConnectProvider": { arn: "provider" },
    "aws:sns/topic:Topic": { arn: `topic-${name}` },
    "aws:iam/role:Role": { name, arn: `role-${name}` },
    "aws:iam/instanceProfile:InstanceProfile": { name },
    "aws:lb/loadBalancer:LoadBalancer": { arn: `balancer-${name}`, dnsName: `${name}.ELB.example` },
    "aws:lb/targetGroup:TargetGroup": { arn: `targets-${name}` },
    "pulumi:pulumi:StackReference": { outputs: stacks?.[inputs.name] ?? {}, secretOutputNames: [] },
    "kubernetes:core/v1:Secret": inputs.stringData ? {} : { data: pulumi.secret({ token: btoa(`token-${name}`) }) },
    "command:local:Command": { stdout: pulumi.secret(`stdout-${name}`) },
  };
  return { ...byType[type], ...stored?.[name] };
}

export function answer(
  token: string,
  inputs: Properties,
  { record = {}, running = {}, hostedZone, snapshots = {}, damage = "", tagged }: Account,
): Properties {
  switch (token.split(":").at(-1)) {
    case "getRegion":
      return { region: "us-east-1" };
    case "getAvailabilityZones":
      return { names: zones };
    case "getInstanceTypeOfferings":
      return {
        locations: { "t9.huge": [], "m7i.large": zones.slice(0, 3) }[String(inputs.filters[0].values)] ?? zones,
      };
    case "getInstanceType": {
      const supportedArchitectures = [inputs.instanceType.startsWith("t4g.") ? "arm64" : "x86_64"];
      return { supportedArchitectures, defaultVcpus: 2, memorySize: 4096 };
    }
    case "getAmi":
      return {
        id: `${inputs.mostRecent ? "newest" : "any"} ${inputs.owners} ${inputs.filters[0].values}`,
        rootDeviceName: "/dev/root",
      };
    case "getInstances":
      if (tagged && inputs.filters?.[0]?.name.startsWith("tag:")) {
        const wanted = new RegExp(`^(${inputs.filters[0].values.join("|").replace("*", ".*")})$`);
        const tagOf = (id: string) =>
          inputs.filters[0].name === "tag:Name" ? tagged[id] : tagged[id].replace(/\/[^/]*$/, "");
        return { ids: Object.keys(tagged).filter((id) => wanted.test(tagOf(id))), publicIps: [] };
      }
      return { ids: Object.keys(running), publicIps: Object.values(running) };
    case "getParametersByPath":
      return { names: Object.keys(record).map((part) => inputs.path + part), values: Object.values(record) };
    case "getObject":
      if (!snapshots[`s3://${inputs.bucket}/${inputs.key}`]) throw new Error("couldn't find resource");
      return { metadata: { "kubernetes-version": snapshots[`s3://${inputs.bucket}/${inputs.key}`] } };
    case "run":
      return { stdout: JSON.stringify({ mendable: damage ? [damage] : [], dead: [] }) };
    case "getVpc":
      return { id: inputs.id, cidrBlock: "172.20.0.0/16", cidrBlockAssociations: [], enableDnsSupport: true };
    case "getSubnets":
      return { ids: zones.map((zone) => `subnet-0000000${zone.at(-1)}`) };
    case "getSubnet":
      return { availabilityZone: `us-east-1${inputs.id.at(-1)}`, availableIpAddressCount: 250 };
    case "getRouteTables":
      return { ids: ["table"] };
    case "getRouteTable":
      return { routes: [{ cidrBlock: "0.0.0.0/0", gatewayId: "igw-1" }] };
    case "getCallerIdentity":
      return { accountId: "123456789012" };
    case "getZone":
      return hostedZone;
    default:
      throw new RangeError(`There is no mock of ${token}.`);
  }
}
