// What the AWS API says should exist. ../moto/reading.py writes it.

export interface Cloud {
  vpcs: Vpc[];
  groups: SecurityGroup[];
  instances: Instance[];
  balancers: Balancer[];
  aliases: Alias[];
}

/** An alias record in a public Route 53 zone. */
export interface Alias {
  name: string;
  target: string;
}

export interface Vpc {
  id: string;
  cidr: string;
}

export interface SecurityGroup {
  id: string;
  ingress: Rule[];
  egress: Rule[];
}

export interface Rule {
  /** "tcp", "udp", "icmp", a number, or "-1" for all. */
  protocol: string;
  fromPort: number | null;
  toPort: number | null;
  cidr: string | null;
  groupId: string | null;
}

export interface Interface {
  vpcId: string;
  subnetCidr: string;
  zone: string;
  /** Whether the subnet's default route leads to an internet gateway. */
  hasGateway: boolean;
  /** The public address of the NAT gateway that it leads to instead. */
  natIp: string | null;
  address: string;
  publicIp: string | null;
  /** Null on a load balancer without groups, which filters nothing. */
  groupIds: string[] | null;
  sourceCheck: boolean;
  /** Only on a machine. */
  mac?: string | null;
}

export interface Instance {
  id: string;
  region: string;
  state: "running" | "stopped" | "terminated";
  starts: number;
  type: string;
  imageId: string;
  loginUser: string;
  publicKey: string | null;
  userDataBase64: string;
  tags: Record<string, string>;
  interfaces: Interface[];
  /** Beyond its root disk. */
  volumes: { path: string; loopDevice: string }[];
}

export interface Balancer {
  name: string;
  dnsName: string;
  scheme: "internal" | "internet-facing";
  crossZone: boolean;
  interfaces: Interface[];
  listeners: Listener[];
}

/** A listener together with its target group. */
export interface Listener {
  port: number;
  idleSeconds: number;
  targets: Target[];
  deregistrationSeconds: number;
  cutDeregistered: boolean;
  cutUnhealthy: boolean;
  check: HealthCheck;
}

export interface Target {
  address: string;
  port: number;
}

export interface HealthCheck {
  protocol: "TCP" | "HTTP" | "HTTPS";
  /** Null for the target's own port. */
  port: number | null;
  path: string;
  statuses: string;
  intervalSeconds: number;
  timeoutSeconds: number;
  healthyThreshold: number;
  unhealthyThreshold: number;
}

export function interfacesOf(cloud: Cloud): Interface[] {
  return [...cloud.instances, ...cloud.balancers].flatMap((owner) => owner.interfaces);
}
