// Every output of a cluster. `npm run docs` makes the docs and the types from it.
import { z } from "zod";

const text = (description: string): z.ZodString => z.string().describe(description);
const texts = (description: string): z.ZodArray<z.ZodString> => z.array(z.string()).describe(description);
const byName = (description: string): z.ZodRecord<z.ZodString, z.ZodString> =>
  z.record(z.string(), z.string()).describe(description);
const secret = { secret: true };

const node = z
  .object({
    slot: text("Its lasting place in the cluster, such as `general-0`."),
    nodeName: text("Its Node's name."),
    instanceId: text("Its EC2 instance."),
    zone: text("Its availability zone."),
    advertiseIp: text("The address that the cluster knows it by."),
    privateIp: text("Its first interface's address."),
    secondaryIp: text("Only with `network.secondaryInterface`.").optional(),
    publicIp: text("Empty with `network.topology: private`."),
    sshUser: text("Differs from the cluster's in a pool that has its own image.").optional(),
  })
  .meta({ title: "ClusterNode" });

export const outputsSchema = z.object({
  kubeconfig: text(
    "An admin kubeconfig, which `up` renews. It has a context for the public load balancer, one that ends in " +
      "`-internal`, and with `api.dnsName` one that ends in `-dns`. The first is current, or `-dns` with `api.hostedZoneId`.",
  ).meta(secret),
  oidcKubeconfig: text(
    "A kubeconfig for `kubectl oidc-login`, which holds no secret. Only with `api.oidc`.",
  ).optional(),
  apiEndpoint: text(
    "`https://HOST:6443`, for `api.dnsName` or else the public load balancer. With `network.access: vpn`, the internal " +
      "load balancer stands in for the public one everywhere.",
  ),
  internalApiEndpoint: text("The same for the internal load balancer. Both keep their names as machines come and go."),
  caCertificate: text("The cluster's CA, as PEM. After a rotation, the earlier ones follow it while they are trusted."),
  clusterUid: text("The UID of the `kube-system` namespace. It changes only if the cluster is built again."),
  certSans: texts(
    "What kubeadm is given as `certSANs`: both load balancers' names, the public one's Elastic IPs, `api.dnsName` and `api.extraSans`.",
  ),
  advertiseIps: byName("The address that each slot's node advertises."),
  controlPlanes: z.array(node).describe("The control planes' machines."),
  workers: z.array(node).describe("The machines of the pools that have a `count`."),
  pools: z
    .record(
      z.string(),
      z
        .object({
          groups: texts("The names of its Auto Scaling groups, one for each zone. A roll changes them."),
          min: z.int().describe("The fewest machines."),
          max: z.int().describe("The most."),
        })
        .meta({ title: "ScalingPoolOutput" }),
    )
    .describe("Each pool that has `scaling`, by name."),
  vpcId: text("The VPC."),
  subnetIds: texts("The first interfaces' subnets, in the order in which their zones were added."),
  securityGroupIds: z
    .object({
      controlPlane: text("Of the control planes."),
      worker: text("Of all workers."),
      internalApi: text("Of the internal load balancer."),
      publicApi: text("Of the public load balancer."),
    })
    .describe("The security groups."),
  roleArns: byName("The ARN of the machines' IAM role, for `controlPlane` and for each pool by name."),
  serviceAccountIssuer: text("The URL at which AWS checks pods' tokens. Only with `podIdentity`.").optional(),
  issuerBucket: text("The bucket behind that URL.").optional(),
  oidcProviderArn: text("The principal for roles that other stacks make.").optional(),
  podRoleArns: byName("The ARN of each of `podIdentity.roles`.").optional(),
  egressIps: texts(
    "Where the internet sees the nodes and their pods coming from: the NAT gateways' addresses, or else the nodes' " +
      "own, which change when a machine is replaced, or stopped and started. Those of scaling pools are not among them.",
  ),
  routeTableIds: texts("The stack's own route tables, the public one first. Empty in an existing VPC.").optional(),
  bastionIp: text("Empty without a bastion.").optional(),
  podCidr: text("The range of the pods' addresses."),
  serviceCidr: text("The range of the Services' addresses."),
  kubernetesVersion: text("The control planes' version."),
  sshUser: text("The machines' login user."),
  sshPrivateKey: text("The key that logs in to every machine. `stackOutputs` leaves it out.").meta(secret),
  knownHosts: text("The machines' host keys, as lines of `known_hosts`."),
  argocdCluster: z
    .object({
      name: text("`PROJECT-STACK-NAME`."),
      server: text("The API's endpoint."),
      config: text("JSON, with the token and the CA."),
    })
    .describe("The keys of an Argo CD cluster Secret. Only with `argocd.remoteManagement`.")
    .meta({ ...secret, title: "ArgoCdCluster" })
    .optional(),
  backupBucket: text("The bucket with the snapshots. Only with `backups.enabled`.").optional(),
  recoveryBundle: text(
    "The CAs and keys, with which a new stack can restore this cluster. `stackOutputs` leaves it out.",
  )
    .meta(secret)
    .optional(),
});

/** No stack exports these by default, because a StackReference copies every output into its reader's state. */
export const operatorKeys = ["sshPrivateKey", "recoveryBundle"] as const;
export type OperatorKey = (typeof operatorKeys)[number];

export const isOperatorKey = (name: string): name is OperatorKey => operatorKeys.some((key) => key === name);
