// `npm run docs` generates this file from the schemas in model/, so make changes there.
import type { Input } from "@pulumi/pulumi";

export interface Settings {
  /**
   * The exact Kubernetes version, 1.33.0 or newer.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: Raising it, by at most one minor version, upgrades the control planes in place and replaces the workers.
   */
  kubernetesVersion: string;
  /**
   * Ranges that may reach SSH and the API. Pulumi must run from one of them, or through `npm run cluster -- up`. With `network.access: vpn`, `network.peerCidrs` take their place.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  adminCidrs: Input<Array<Input<string>>>;
  /**
   * The VPC, the address ranges and the ways in.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  network?: Network;
  /**
   * The way to the SSH of private nodes.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the bastion, and no node.
   */
  bastion?: Bastion;
  /**
   * Lets AWS Session Manager open a shell on the nodes. By default it is on for private nodes and with `network.access: vpn`.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  sessionManager?: boolean;
  /**
   * The Kubernetes API's names, and who may reach it.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  api?: Api;
  /**
   * The certificates of the nodes and of the kubeconfig.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  certificates?: Certificates;
  /**
   * Rotation of the cluster's keys.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  keys?: Keys;
  /**
   * IAM roles for pods, as on EKS.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  podIdentity?: PodIdentity;
  /**
   * The machines that run etcd and the API servers.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  controlPlane?: ControlPlane;
  /**
   * Worker pools by name. Without this setting there is one pool, `general`; `{}` gives none.
   *
   * Default: `{"general":{}}`. A plain value, though settings in it may take Outputs.
   */
  workers?: Record<string, Pool>;
  /**
   * What the machines boot.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  image?: Image;
  /**
   * Settings for single slots, such as `control-plane-0` or `general-1`.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the slot's machine.
   */
  slots?: Record<string, Slot>;
  /**
   * The pod network.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  flannel?: Flannel;
  /**
   * Enforces NetworkPolicies, with kube-router beside flannel. Turn it off if you run another enforcer.
   *
   * Default: `true`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, but replaces a scaling pool's machines.
   */
  networkPolicy?: boolean;
  /**
   * Argo CD, and what it deploys.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  argocd?: Argocd;
  /**
   * Helm releases by name, installed once the nodes are ready. Removing one uninstalls it.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  charts?: Record<string, Chart>;
  /**
   * Load balancers, volumes and metrics.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  addons?: Addons;
  /**
   * Snapshots of etcd.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place.
   */
  backups?: Backups;
  /**
   * Who is told when the cluster is unwell.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change touches no machine.
   */
  alerts?: Alerts;
  /**
   * Replaces all of the cluster's data by a snapshot's.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A new `id` stops the API meanwhile, and every write since the snapshot is lost.
   */
  restore?: Restore;
  /**
   * Another cluster's CAs and keys, for a new stack that restores it. Set it as a secret, and leave it set.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Fixed once the cluster exists.
   */
  recoveryBundle?: Input<string>;
  /**
   * Raise it to undo changes made by hand to the nodes' software and configuration.
   *
   * Default: `0`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  converge?: number;
  /**
   * Your own sources of packages, images and charts.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  mirrors?: Mirrors;
  /**
   * The way out for apt, containerd, the kubelet, backups, Argo CD and the programs that call AWS.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  proxy?: Proxy;
  /**
   * Private CAs, as PEM, that the machines, Argo CD and the programs that call AWS trust too.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  trustedCertificates?: Input<Array<Input<string>>>;
  /**
   * Mirrors and logins, by registry. Every pod's images may use them.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place, and takes up to ten minutes to hold.
   */
  registries?: Record<string, Registry>;
  /**
   * What each machine is given once, before it joins.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  setup?: Setup;
  /**
   * Your own key for disks, new volumes, new snapshots and the recovery bundle, in place of AWS's.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  kmsKeyArn?: Input<string>;
  /**
   * Your account's rules for IAM roles.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  iam?: Iam;
  /**
   * Added to every AWS resource of the stack that takes tags, and to disks and volumes.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  tags?: Record<string, Input<string | number | boolean>>;
  /**
   * Makes `pulumi destroy` fail before it removes anything. Apply a change of it by `pulumi up`.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  deletionProtection?: boolean;
  /**
   * What the preview and `up` test.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change touches no machine.
   */
  checks?: Checks;
}

export interface Network {
  /**
   * The VPC's range. Each zone's subnet is a 32nd of it.
   *
   * Default: `10.0.0.0/16`. A plain value, not an Output.
   *
   * On a live cluster: Fixed once the cluster exists.
   */
  vpcCidr?: string;
  /**
   * Pod addresses; each node takes a /24.
   *
   * Default: `10.244.0.0/16`. A plain value, not an Output.
   *
   * On a live cluster: Fixed once the cluster exists.
   */
  podCidr?: string;
  /**
   * Service addresses.
   *
   * Default: `10.96.0.0/12`. A plain value, not an Output.
   *
   * On a live cluster: Fixed once the cluster exists.
   */
  serviceCidr?: string;
  /**
   * How many availability zones to use, or their names. Each takes an Elastic IP for the public load balancer, and another if it has a NAT gateway.
   *
   * Default: `3`. A plain value, not an Output.
   *
   * On a live cluster: Zones can be added but not removed. Adding one spreads the slots again, which replaces the machines that move.
   */
  zones?: number | Array<string>;
  /**
   * `private` puts the nodes behind NAT, and SSH behind a bastion.
   *
   * One of `public`, `private`. Default: `public`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces every machine.
   */
  topology?: "public" | "private";
  /**
   * A private cluster's NAT gateways, each with an Elastic IP. A single one fails with the first zone.
   *
   * One of `per-zone`, `single`. Default: `per-zone`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and changes `egressIps`.
   */
  nat?: "per-zone" | "single";
  /**
   * `vpn` leaves no public API or SSH, and Pulumi must run in `peerCidrs`.
   *
   * One of `internet`, `vpn`. Default: `internet`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  access?: "internet" | "vpn";
  /**
   * VPN or peered ranges that may reach the internal API endpoint and NodePorts, and with `access: vpn` SSH too. Routing is up to you.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  peerCidrs?: Input<Array<Input<string>>>;
  /**
   * Gives every node a second network interface, in subnets of its own.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  secondaryInterface?: boolean;
  /**
   * The interface that carries the cluster's own traffic.
   *
   * One of `primary`, `secondary`. Default: `primary`. A plain value, not an Output.
   *
   * On a live cluster: A change moves the nodes in place, one at a time.
   */
  advertiseOn?: "primary" | "secondary";
  /**
   * A VPC to use in place of `vpcCidr`, `zones` and `nat`. It is checked, and never changed or deleted.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Fixed once the cluster exists.
   */
  existing?: ExistingVpc;
}

export interface ExistingVpc {
  /**
   * The VPC.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: Fixed once the cluster exists.
   */
  vpcId: Input<string>;
  /**
   * The nodes' subnets, one for each zone.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: Subnets can be added but not removed. Adding one for the nodes replaces the machines that move to it.
   */
  subnetIds: Input<Array<Input<string>>>;
  /**
   * For the public load balancer and the bastion of a private cluster, in the same zones.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Subnets can be added but not removed. Adding one for the nodes replaces the machines that move to it.
   */
  publicSubnetIds?: Input<Array<Input<string>>>;
}

export interface Bastion {
  /**
   * It runs `image`, and only forwards SSH.
   *
   * Default: `t3.micro`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the bastion, and no node.
   */
  instanceType?: string;
  /**
   * At least what the image needs.
   *
   * Default: `10`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the bastion, and no node.
   */
  diskGb?: number;
  /**
   * One of the cluster's zones. Without it, the first.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the bastion, and no node.
   */
  zone?: string;
  /**
   * Raise it to replace the bastion.
   *
   * Default: `0`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the bastion, and no node.
   */
  generation?: number;
}

export interface Api {
  /**
   * More names and addresses for the API servers' certificates.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  extraSans?: Input<Array<Input<string>>>;
  /**
   * Ranges that may reach the API but not SSH.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  allowedCidrs?: Input<Array<Input<string>>>;
  /**
   * A name for the endpoint that users reach. It becomes a SAN and the `apiEndpoint` output.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  dnsName?: Input<string>;
  /**
   * The Route 53 zone in which the stack makes the record for `dnsName`. Public, unless access is `vpn`.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  hostedZoneId?: Input<string>;
  /**
   * How long a stopping API server goes on serving, so that the load balancers can turn away from it. Each restart takes this much longer.
   *
   * Default: `70`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  shutdownDelaySeconds?: number;
  /**
   * Single sign-on for people.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  oidc?: Oidc;
}

export interface Oidc {
  /**
   * Your identity provider.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  issuerUrl: Input<string>;
  /**
   * The audience of its tokens.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  clientId: Input<string>;
  /**
   * The claim that names the user.
   *
   * Default: `email`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  usernameClaim?: string;
  /**
   * The claim that lists their groups.
   *
   * Default: `groups`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  groupsClaim?: string;
  /**
   * The CA of the provider's HTTPS, if the machines do not trust it.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  caCertificate?: Input<string>;
  /**
   * Groups that get the role cluster-admin.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  adminGroups?: Input<Array<Input<string>>>;
}

export interface Certificates {
  /**
   * How long new certificates of nodes and of the kubeconfig last, from `10m` to `365d`. Control planes renew after a third of it, which restarts them in turn.
   *
   * Default: `365d`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  lifetime?: string;
}

export interface Keys {
  /**
   * Raise it by one to move to new CAs, token and encryption keys, SSH key and admin credentials.
   *
   * Default: `0`. A plain value, not an Output.
   *
   * On a live cluster: Restarts each control plane twice, in turn, and replaces the bastion and scaling pools' machines.
   */
  generation?: number;
  /**
   * `false`, in a later `up`, shuts out the keys of all other generations for good.
   *
   * Default: `true`. A plain value, not an Output.
   *
   * On a live cluster: Restarts each control plane in turn, and replaces scaling pools' machines.
   */
  trustPrevious?: boolean;
}

export interface PodIdentity {
  /**
   * Gives a pod the IAM role that its ServiceAccount's annotation `eks.amazonaws.com/role-arn` names.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change restarts the API servers in turn, twice. Running pods keep their tokens.
   */
  enabled?: boolean;
  /**
   * Roles that the stack makes, by name.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A pod gets its role when it is created.
   */
  roles?: Record<string, PodRole>;
  /**
   * Leaves the issuer in AWS after `pulumi destroy`, for a new stack to take over. Apply it by `up` first.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  keepIssuer?: boolean;
  /**
   * The issuer of a cluster that this one restores, so that the roles which trust it go on working.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change restarts the API servers in turn, twice.
   */
  existingIssuer?: ExistingIssuer;
}

export interface PodRole {
  /**
   * The ServiceAccount's namespace.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A pod gets its role when it is created.
   */
  namespace: string;
  /**
   * Its pods get the role, with no annotation.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A pod gets its role when it is created.
   */
  serviceAccount: string;
  /**
   * The role's managed policies.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: A pod gets its role when it is created.
   */
  policies?: Input<Array<Input<string>>>;
}

export interface ExistingIssuer {
  /**
   * The old stack's `serviceAccountIssuer`.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: A change restarts the API servers in turn, twice.
   */
  url: Input<string>;
  /**
   * Its `issuerBucket`, in which this stack then publishes its keys.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: A change restarts the API servers in turn, twice.
   */
  bucket: Input<string>;
  /**
   * The bucket's region, if it is not the stack's.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change restarts the API servers in turn, twice.
   */
  region?: Input<string>;
}

export interface ControlPlane {
  /**
   * Three survive the loss of one machine, and five the loss of two.
   *
   * One of `1`, `3`, `5`. Default: `1`. A plain value, not an Output.
   *
   * On a live cluster: Members join or leave one at a time.
   */
  count?: 1 | 3 | 5;
  /**
   * amd64 or arm64.
   *
   * Default: `t3.medium`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  instanceType?: string;
  /**
   * The encrypted gp3 root disk.
   *
   * Default: `40`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  diskGb?: number;
  /**
   * Raise it to replace the machines, which then take the newest image.
   *
   * Default: `0`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  generation?: number;
  /**
   * Encrypted gp3 disks beside the root disk.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  disks?: Array<Disk>;
  /**
   * Removes the NoSchedule taint, so that ordinary pods run here.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  schedulable?: boolean;
  /**
   * Keeps Events in a second etcd.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change restarts the API servers in turn, and drops the stored Events.
   */
  eventsEtcd?: boolean;
  /**
   * The cluster's database.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  etcd?: Etcd;
  /**
   * TCP ports open to every address, or `{ port, toPort, protocol, from }`, where `from` lists ranges or `nodes`.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place.
   */
  openPorts?: Array<number | OpenPort>;
  /**
   * Security groups of your own, for each machine's first interface.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place, but replaces a scaling pool's machines.
   */
  securityGroupIds?: Input<Array<Input<string>>>;
  /**
   * Managed policies for the control planes' role. Only the host's network can use it.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  iamPolicies?: Input<Array<Input<string>>>;
  /**
   * For these machines, after the cluster's `setup`.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  setup?: Setup;
  /**
   * More arguments for the control plane's programs.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Applied one node at a time. A node that does not work with them goes back, and `up` stops there.
   */
  extraArgs?: ExtraArgs;
  /**
   * The API servers' audit log.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  audit?: Audit;
  /**
   * The kubelets of these machines.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  kubelet?: Kubelet;
  /**
   * Lets the kubelet pull images from Amazon ECR by the machine's role.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, but replaces a scaling pool's machines.
   */
  ecrPulls?: boolean;
  /**
   * Lets a machine leave with a bound local volume, or a pod that has no controller. Both are then lost.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  discardLocalData?: boolean;
}

export interface Disk {
  /**
   * The folder that it holds. etcd's is for control planes.
   *
   * One of `/var/lib/containerd`, `/var/lib/etcd`. Required. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  mount: "/var/lib/containerd" | "/var/lib/etcd";
  /**
   * Its size.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  sizeGb: number;
  /**
   * At most 500 for each GB.
   *
   * Default: `3000`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  iops?: number;
  /**
   * In MiB/s. At most a quarter of `iops`.
   *
   * Default: `125`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  throughput?: number;
}

export interface Etcd {
  /**
   * The size in GiB at which etcd stops taking writes.
   *
   * Default: `2`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the members in turn.
   */
  quotaGb?: number;
}

export interface OpenPort {
  /**
   * The port, or the first of a range.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  port: number;
  /**
   * The last of the range.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  toPort?: number;
  /**
   * Without it, TCP.
   *
   * One of `tcp`, `udp`. Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  protocol?: "tcp" | "udp";
  /**
   * Ranges, or `nodes` for the cluster's own machines. Without it, every address.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  from?: Input<Array<Input<"nodes" | string>>>;
}

export interface Setup {
  /**
   * By path. They are written first.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  files?: Record<string, SetupFile>;
  /**
   * Kernel settings. They are set next, and at each boot.
   *
   * Default: `{}`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  sysctls?: Record<string, string | number | boolean>;
  /**
   * For apt to install after that.
   *
   * Default: `[]`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  packages?: Array<string>;
  /**
   * Each is run by bash as root, last. One that fails stops the join, and is tried again.
   *
   * Default: `[]`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  commands?: Array<string>;
}

export interface SetupFile {
  /**
   * Its text.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  content: string;
  /**
   * Its permissions. Root owns it.
   *
   * Default: `0644`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  mode?: string;
}

export interface ExtraArgs {
  /**
   * For kube-apiserver.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: Applied one node at a time. A node that does not work with them goes back, and `up` stops there.
   */
  apiServer?: Record<string, Input<string | number | boolean | Array<string | number | boolean>>>;
  /**
   * For kube-controller-manager.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: Applied one node at a time. A node that does not work with them goes back, and `up` stops there.
   */
  controllerManager?: Record<string, Input<string | number | boolean | Array<string | number | boolean>>>;
  /**
   * For kube-scheduler.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: Applied one node at a time. A node that does not work with them goes back, and `up` stops there.
   */
  scheduler?: Record<string, Input<string | number | boolean | Array<string | number | boolean>>>;
}

export interface Audit {
  /**
   * Logs requests in `/var/log/kubernetes/audit` on each control plane.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  enabled?: boolean;
  /**
   * Audit Policy rules, which go before ours. Ours log metadata, but for health checks, leases and Events.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  rules?: Array<AuditRule>;
}

export interface AuditRule {
  /**
   * How much is logged of a request that has all of the following.
   *
   * One of `None`, `Metadata`, `Request`, `RequestResponse`. Required. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  level: "None" | "Metadata" | "Request" | "RequestResponse";
  /**
   * One of these users.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  users?: Array<string>;
  /**
   * A user of one of these groups.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  userGroups?: Array<string>;
  /**
   * One of these verbs.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  verbs?: Array<string>;
  /**
   * One of these resources.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  resources?: Array<AuditResources>;
  /**
   * One of these namespaces.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  namespaces?: Array<string>;
  /**
   * One of these paths.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  nonResourceURLs?: Array<string>;
  /**
   * Stages that are not logged.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  omitStages?: Array<"RequestReceived" | "ResponseStarted" | "ResponseComplete" | "Panic">;
  /**
   * Leaves managed fields out of logged objects.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  omitManagedFields?: boolean;
}

export interface AuditResources {
  /**
   * The API group.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  group?: string;
  /**
   * Its resources, such as `pods/log`.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  resources?: Array<string>;
  /**
   * Their names.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, and restarts the API servers in turn.
   */
  resourceNames?: Array<string>;
}

export interface Kubelet {
  /**
   * More arguments for the kubelet.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: Applied one node at a time, and taken back if the first does not work with them. A scaling pool's machines are replaced.
   */
  extraArgs?: Record<string, Input<string | number | boolean | Array<string | number | boolean>>>;
  /**
   * What is kept for the system, the kubelet and containerd. By default it goes by the machine's size.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place, as far as the pods that run leave room. A scaling pool's machines are replaced.
   */
  reserved?: Reserved;
}

export interface Reserved {
  /**
   * Thousandths of a CPU that pods cannot request.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, as far as the pods that run leave room. A scaling pool's machines are replaced.
   */
  cpuMillis?: number;
  /**
   * Memory that pods can neither request nor use.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, as far as the pods that run leave room. A scaling pool's machines are replaced.
   */
  memoryMib?: number;
}

export interface Pool {
  /**
   * The number of machines.
   *
   * Default: `2`. A plain value, not an Output.
   *
   * On a live cluster: Raising it adds machines, and lowering it drains the highest slots.
   */
  count?: number;
  /**
   * In place of `count`: Auto Scaling groups that follow the pods, and replace dead machines.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Adding or removing it replaces the machines, and a cluster's first or last such pool restarts the API servers in turn. New limits add or drain machines.
   */
  scaling?: Scaling;
  /**
   * amd64 or arm64.
   *
   * Default: `t3.medium`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  instanceType?: string;
  /**
   * The encrypted gp3 root disk.
   *
   * Default: `40`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  diskGb?: number;
  /**
   * Raise it to replace the machines, which then take the newest image.
   *
   * Default: `0`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  generation?: number;
  /**
   * With `scaling`: types that will do as well, of the same size and architecture.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Only later machines follow a change.
   */
  otherInstanceTypes?: Array<string>;
  /**
   * Encrypted gp3 disks beside the root disk.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  disks?: Array<Disk>;
  /**
   * How many extra machines a replacement may use. With `scaling` it goes in rounds of that many, 1 by default. With `count` all start at once, so the preview refuses more. A share, such as `25%`, is rounded up.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  maxSurge?: number | string;
  /**
   * Holds the pool back, by up to three minor versions.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  kubernetesVersion?: string;
  /**
   * Spot instances, which AWS can end at any time. Without `scaling`, only `up --refresh` replaces one.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  spot?: boolean;
  /**
   * Those of the cluster's zones that the machines take in turn.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines that move.
   */
  zones?: Array<string>;
  /**
   * Takes the place of the cluster's `image`.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  image?: Image;
  /**
   * Managed policies for a role of the pool's own. Only the host's network can use it.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  iamPolicies?: Input<Array<Input<string>>>;
  /**
   * TCP ports open to every address, or `{ port, toPort, protocol, from }`, where `from` lists ranges or `nodes`.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place.
   */
  openPorts?: Array<number | OpenPort>;
  /**
   * Security groups of your own, for each machine's first interface.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place, but replaces a scaling pool's machines.
   */
  securityGroupIds?: Input<Array<Input<string>>>;
  /**
   * For these machines, after the cluster's `setup`.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change replaces the machines.
   */
  setup?: Setup;
  /**
   * Lets the kubelet pull images from Amazon ECR by the machine's role.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place, but replaces a scaling pool's machines.
   */
  ecrPulls?: boolean;
  /**
   * The kubelets of these machines.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   */
  kubelet?: Kubelet;
  /**
   * Node labels.
   *
   * Default: `{}`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  labels?: Record<string, string | number | boolean>;
  /**
   * Node taints.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place.
   */
  taints?: Array<Taint>;
  /**
   * How long leaving machines may take to drain before `pulumi up` gives up and keeps them.
   *
   * Default: `600`. A plain value, not an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  drainTimeoutSeconds?: number;
  /**
   * Lets a machine leave with a bound local volume, or a pod that has no controller. Both are then lost.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  discardLocalData?: boolean;
}

export interface Scaling {
  /**
   * The fewest machines.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: Adding or removing it replaces the machines, and a cluster's first or last such pool restarts the API servers in turn. New limits add or drain machines.
   */
  min: number;
  /**
   * The most. Equal to `min`, the pool heals and does not scale.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: Adding or removing it replaces the machines, and a cluster's first or last such pool restarts the API servers in turn. New limits add or drain machines.
   */
  max: number;
  /**
   * How long a machine must not be needed before the autoscaler removes it.
   *
   * Default: `600`. A plain value, not an Output.
   *
   * On a live cluster: Adding or removing it replaces the machines, and a cluster's first or last such pool restarts the API servers in turn. New limits add or drain machines.
   */
  idleSeconds?: number;
}

export interface Image {
  /**
   * New machines take the newest official image.
   *
   * One of `ubuntu-24.04`, `debian-13`. Default: `ubuntu-24.04`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  os?: "ubuntu-24.04" | "debian-13";
  /**
   * Your own Debian or Ubuntu image, with cloud-init, sudo, SSH forwarding and `sshd_config.d`. Takes the place of `os`.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  id?: Input<string>;
  /**
   * The default user of the image in `id`.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Change it only together with `id`.
   */
  user?: string;
}

export interface Taint {
  /**
   * The taint's key.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  key: string;
  /**
   * The taint's value.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  value?: string | number | boolean;
  /**
   * What happens to pods that do not tolerate it.
   *
   * One of `NoSchedule`, `PreferNoSchedule`, `NoExecute`. Required. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
}

export interface Slot {
  /**
   * Raise it to replace this one machine.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the slot's machine.
   */
  generation?: number;
  /**
   * Moves the slot to another of the cluster's zones, by replacing its machine.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the slot's machine.
   */
  zone?: string;
}

export interface Flannel {
  /**
   * Pin it, so that no release of this program changes it.
   *
   * Default: `v0.28.9`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chartVersion?: string;
  /**
   * A local path or an OCI reference to install instead of the chart in the repository.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chart?: Input<string>;
  /**
   * Helm values, merged over ours. Maps merge; lists replace.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  values?: Record<string, unknown>;
}

export interface Argocd {
  /**
   * Installs Argo CD in the namespace `argocd`.
   *
   * Default: `true`. A plain value, not an Output.
   *
   * On a live cluster: A change installs or uninstalls it.
   */
  enabled?: boolean;
  /**
   * Pin it, so that no release of this program changes it.
   *
   * Default: `10.1.1`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chartVersion?: string;
  /**
   * A local path or an OCI reference to install instead of the chart in the repository.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chart?: Input<string>;
  /**
   * Runs the chart's high-availability set-up, which needs three schedulable nodes.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  ha?: boolean;
  /**
   * Helm values, merged over ours. Maps merge; lists replace.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  values?: Input<Record<string, unknown>>;
  /**
   * An Application named `root` that syncs and prunes by itself.
   *
   * Not set by default. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: Changes in place.
   */
  rootApp?: RootApp;
  /**
   * Other stacks whose clusters this Argo CD manages, as `ORGANIZATION/PROJECT/STACK`.
   *
   * Default: `[]`. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  clusters?: Input<Array<Input<string>>>;
  /**
   * Publishes `argocdCluster`, with which another stack's Argo CD is an administrator of this cluster.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  remoteManagement?: boolean;
  /**
   * The endpoint that `argocdCluster` names. `internal` needs a route between the VPCs.
   *
   * One of `public`, `internal`. Default: `public`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  remoteEndpoint?: "public" | "internal";
}

export interface RootApp {
  /**
   * The git repository, by HTTPS or SSH.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  repoUrl: Input<string>;
  /**
   * The folder that holds the child Applications.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  path: string;
  /**
   * A branch, tag or commit.
   *
   * Default: `main`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  revision?: string;
  /**
   * For a private repository over HTTPS.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  username?: Input<string>;
  /**
   * The password or token for `username`. Set it as a secret.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  password?: Input<string>;
  /**
   * For a private repository over SSH. Set it as a secret.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  sshPrivateKey?: Input<string>;
  /**
   * `known_hosts` lines for an SSH server that Argo CD does not know already.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  knownHosts?: Input<string>;
}

export interface Chart {
  /**
   * A name in `repo`, an `oci://` reference, or a path from the project's folder.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chart: Input<string>;
  /**
   * The URL of the Helm repository, for a chart that is given by name.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  repo?: Input<string>;
  /**
   * The chart's exact version. Only a path needs none.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  version?: string;
  /**
   * For a private repository or registry.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  username?: Input<string>;
  /**
   * The password or token for `username`. Set it as a secret.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  password?: Input<string>;
  /**
   * Releases, `argocd` among them, that are ready before this one is installed, and go after it.
   *
   * Default: `[]`. A plain value, not an Output.
   *
   * On a live cluster: A change touches no release.
   */
  dependsOn?: Array<string>;
  /**
   * Created if it is missing. Without it, the release's name.
   *
   * Not set by default. A plain value, not an Output.
   *
   * On a live cluster: A change reinstalls the release.
   */
  namespace?: string;
  /**
   * Helm values. They may be secrets.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  values?: Input<Record<string, unknown>>;
  /**
   * How long Helm waits for each hook, and for the pods to be ready.
   *
   * Default: `600`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  timeoutSeconds?: number;
}

export interface Addons {
  /**
   * Installs the AWS cloud controller, which makes a load balancer for each Service of type LoadBalancer.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change installs or uninstalls it.
   */
  cloudController?: boolean;
  /**
   * Its Helm release.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  cloudControllerRelease?: CloudControllerRelease;
  /**
   * Installs the EBS CSI driver, with `gp3` as the default StorageClass. Its volumes are encrypted.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change installs or uninstalls it.
   */
  ebsCsi?: boolean;
  /**
   * Its Helm release.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  ebsCsiRelease?: EbsCsiRelease;
  /**
   * Installs metrics-server, which `kubectl top` and HorizontalPodAutoscalers need.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: A change installs or uninstalls it.
   */
  metricsServer?: boolean;
  /**
   * Its Helm release.
   *
   * Default: `{}`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  metricsServerRelease?: MetricsServerRelease;
}

export interface CloudControllerRelease {
  /**
   * Pin it, so that no release of this program changes it.
   *
   * Default: `0.0.11`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chartVersion?: string;
  /**
   * A local path or an OCI reference to install instead of the chart in the repository.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chart?: Input<string>;
  /**
   * Helm values, merged over ours. Maps merge; lists replace.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  values?: Input<Record<string, unknown>>;
}

export interface EbsCsiRelease {
  /**
   * Pin it, so that no release of this program changes it.
   *
   * Default: `2.64.0`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chartVersion?: string;
  /**
   * A local path or an OCI reference to install instead of the chart in the repository.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chart?: Input<string>;
  /**
   * Helm values, merged over ours. Maps merge; lists replace.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  values?: Input<Record<string, unknown>>;
}

export interface MetricsServerRelease {
  /**
   * Pin it, so that no release of this program changes it.
   *
   * Default: `3.13.1`. A plain value, not an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chartVersion?: string;
  /**
   * A local path or an OCI reference to install instead of the chart in the repository.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  chart?: Input<string>;
  /**
   * Helm values, merged over ours. Maps merge; lists replace.
   *
   * Default: `{}`. Takes an Output.
   *
   * On a live cluster: A change upgrades the Helm release.
   */
  values?: Input<Record<string, unknown>>;
}

export interface Backups {
  /**
   * Keeps snapshots of etcd in a bucket, and the cluster's keys in Secrets Manager.
   *
   * Default: `true`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  enabled?: boolean;
  /**
   * The time between snapshots, and so the most that a restore loses.
   *
   * Default: `60`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  everyMinutes?: number;
  /**
   * When a snapshot expires, unless it is one of the newest five. S3 keeps it as an old version for as long again.
   *
   * Default: `14`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  keepDays?: number;
  /**
   * Lets `pulumi destroy`, or `enabled: false`, delete the bucket and the keys. Apply it by `up` first.
   *
   * Default: `false`. A plain value, not an Output.
   *
   * On a live cluster: Changes in place.
   */
  deleteOnDestroy?: boolean;
}

export interface Alerts {
  /**
   * Is told of an unhealthy API server, a failed instance and a late backup, once it has confirmed AWS's first mail.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  email?: Input<string>;
  /**
   * An SNS topic of your own, in the stack's region, that is told the same.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  topicArn?: Input<string>;
}

export interface Restore {
  /**
   * The snapshot's `s3://` address.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: A new `id` stops the API meanwhile, and every write since the snapshot is lost.
   */
  snapshot: Input<string>;
  /**
   * Any name for this restore. Each id restores once.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A new `id` stops the API meanwhile, and every write since the snapshot is lost.
   */
  id: string;
  /**
   * The bucket's region, if it is not the stack's.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A new `id` stops the API meanwhile, and every write since the snapshot is lost.
   */
  region?: Input<string>;
}

export interface Mirrors {
  /**
   * Stands in for `https://pkgs.k8s.io` on new machines, in upgrades and for `converge`.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  packages?: Input<string>;
  /**
   * A registry that new machines try first for every image.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Running machines keep theirs.
   */
  images?: Input<string>;
  /**
   * A Helm repository that holds `flannel`, `argo-cd` and the charts of `addons`.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: A change upgrades their Helm releases.
   */
  charts?: Input<string>;
}

export interface Proxy {
  /**
   * An HTTP proxy that asks for no login.
   *
   * Required. Takes an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  url: Input<string>;
  /**
   * What is reached directly. The cluster's own ranges and names always are.
   *
   * Default: `[]`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the machines.
   */
  noProxy?: Array<string>;
}

export interface Registry {
  /**
   * Is tried first. With a login, it takes the registry's place.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place, and takes up to ten minutes to hold.
   */
  mirror?: Input<string>;
  /**
   * For the mirror or, without one, for the registry.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place, and takes up to ten minutes to hold.
   */
  username?: Input<string>;
  /**
   * The password or token for `username`. Set it as a secret.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place, and takes up to ten minutes to hold.
   */
  password?: Input<string>;
}

export interface Iam {
  /**
   * The boundary of every role.
   *
   * Not set by default. Takes an Output.
   *
   * On a live cluster: Changes in place.
   */
  permissionsBoundary?: Input<string>;
  /**
   * The path of every role and instance profile.
   *
   * Default: `/`. A plain value, not an Output.
   *
   * On a live cluster: A change replaces the roles, which get other ARNs, and the machines.
   */
  path?: string;
}

export interface Checks {
  /**
   * Findings to override. `docs/checks.md` lists the codes, and says which cannot be overridden.
   *
   * Default: `[]`. A plain value, though settings in it may take Outputs.
   *
   * On a live cluster: A change touches no machine.
   */
  ignore?: Array<Override>;
  /**
   * Whether `up` tests pods, Services and DNS before it drains a machine, and at its end. Turn it off for an edit that the test itself blocks, such as removing a chart that breaks it.
   *
   * Default: `true`. A plain value, not an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  networkTest?: boolean;
}

export interface Override {
  /**
   * The finding's code.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  code: string;
  /**
   * The finding's path, exactly as printed.
   *
   * Required. A plain value, not an Output.
   *
   * On a live cluster: A change touches no machine.
   */
  path: string;
}

export interface OutputValues {
  /**
   * Secret. An admin kubeconfig, which `up` renews. It has a context for the public load balancer, one that ends in `-internal`, and with `api.dnsName` one that ends in `-dns`. The first is current, or `-dns` with `api.hostedZoneId`.
   */
  kubeconfig: string;
  /**
   * A kubeconfig for `kubectl oidc-login`, which holds no secret. Only with `api.oidc`.
   */
  oidcKubeconfig?: string;
  /**
   * `https://HOST:6443`, for `api.dnsName` or else the public load balancer. With `network.access: vpn`, the internal load balancer stands in for the public one everywhere.
   */
  apiEndpoint: string;
  /**
   * The same for the internal load balancer. Both keep their names as machines come and go.
   */
  internalApiEndpoint: string;
  /**
   * The cluster's CA, as PEM. After a rotation, the earlier ones follow it while they are trusted.
   */
  caCertificate: string;
  /**
   * The UID of the `kube-system` namespace. It changes only if the cluster is built again.
   */
  clusterUid: string;
  /**
   * What kubeadm is given as `certSANs`: both load balancers' names, the public one's Elastic IPs, `api.dnsName` and `api.extraSans`.
   */
  certSans: Array<string>;
  /**
   * The address that each slot's node advertises.
   */
  advertiseIps: Record<string, string>;
  /**
   * The control planes' machines.
   */
  controlPlanes: Array<ClusterNode>;
  /**
   * The machines of the pools that have a `count`.
   */
  workers: Array<ClusterNode>;
  /**
   * Each pool that has `scaling`, by name.
   */
  pools: Record<string, ScalingPoolOutput>;
  /**
   * The VPC.
   */
  vpcId: string;
  /**
   * The first interfaces' subnets, in the order in which their zones were added.
   */
  subnetIds: Array<string>;
  /**
   * The security groups.
   */
  securityGroupIds: SecurityGroupIds;
  /**
   * The ARN of the machines' IAM role, for `controlPlane` and for each pool by name.
   */
  roleArns: Record<string, string>;
  /**
   * The URL at which AWS checks pods' tokens. Only with `podIdentity`.
   */
  serviceAccountIssuer?: string;
  /**
   * The bucket behind that URL.
   */
  issuerBucket?: string;
  /**
   * The principal for roles that other stacks make.
   */
  oidcProviderArn?: string;
  /**
   * The ARN of each of `podIdentity.roles`.
   */
  podRoleArns?: Record<string, string>;
  /**
   * Where the internet sees the nodes and their pods coming from: the NAT gateways' addresses, or else the nodes' own, which change when a machine is replaced, or stopped and started. Those of scaling pools are not among them.
   */
  egressIps: Array<string>;
  /**
   * The stack's own route tables, the public one first. Empty in an existing VPC.
   */
  routeTableIds?: Array<string>;
  /**
   * Empty without a bastion.
   */
  bastionIp?: string;
  /**
   * The range of the pods' addresses.
   */
  podCidr: string;
  /**
   * The range of the Services' addresses.
   */
  serviceCidr: string;
  /**
   * The control planes' version.
   */
  kubernetesVersion: string;
  /**
   * The machines' login user.
   */
  sshUser: string;
  /**
   * Secret. The key that logs in to every machine. `stackOutputs` leaves it out.
   */
  sshPrivateKey: string;
  /**
   * The machines' host keys, as lines of `known_hosts`.
   */
  knownHosts: string;
  /**
   * Secret. The keys of an Argo CD cluster Secret. Only with `argocd.remoteManagement`.
   */
  argocdCluster?: ArgoCdCluster;
  /**
   * The bucket with the snapshots. Only with `backups.enabled`.
   */
  backupBucket?: string;
  /**
   * Secret. The CAs and keys, with which a new stack can restore this cluster. `stackOutputs` leaves it out.
   */
  recoveryBundle?: string;
}

export interface ClusterNode {
  /**
   * Its lasting place in the cluster, such as `general-0`.
   */
  slot: string;
  /**
   * Its Node's name.
   */
  nodeName: string;
  /**
   * Its EC2 instance.
   */
  instanceId: string;
  /**
   * Its availability zone.
   */
  zone: string;
  /**
   * The address that the cluster knows it by.
   */
  advertiseIp: string;
  /**
   * Its first interface's address.
   */
  privateIp: string;
  /**
   * Only with `network.secondaryInterface`.
   */
  secondaryIp?: string;
  /**
   * Empty with `network.topology: private`.
   */
  publicIp: string;
  /**
   * Differs from the cluster's in a pool that has its own image.
   */
  sshUser?: string;
}

export interface ScalingPoolOutput {
  /**
   * The names of its Auto Scaling groups, one for each zone. A roll changes them.
   */
  groups: Array<string>;
  /**
   * The fewest machines.
   */
  min: number;
  /**
   * The most.
   */
  max: number;
}

export interface SecurityGroupIds {
  /**
   * Of the control planes.
   */
  controlPlane: string;
  /**
   * Of all workers.
   */
  worker: string;
  /**
   * Of the internal load balancer.
   */
  internalApi: string;
  /**
   * Of the public load balancer.
   */
  publicApi: string;
}

export interface ArgoCdCluster {
  /**
   * `PROJECT-STACK-NAME`.
   */
  name: string;
  /**
   * The API's endpoint.
   */
  server: string;
  /**
   * JSON, with the token and the CA.
   */
  config: string;
}
