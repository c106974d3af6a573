// A cluster's Auto Scaling groups, through whatever can call AWS with the control planes' role.
import { XMLParser } from "fast-xml-parser";
import type { AwsQuery } from "../../../components/model/node-scripts";
import { drainHook, poolTag, scalingNodeName } from "../../../components/model/scaling-names";
import { clusterTag } from "../../../components/model/tags";

export interface Instance {
  id: string;
  /** The name that its Node has, or will have. */
  name: string;
  group: string;
  pool: string;
  zone: string;
  /** Its `LifecycleState`. */
  state: string;
}

export interface Limits {
  min: number;
  max: number;
}

export interface Group extends Limits {
  name: string;
  pool: string;
  zone: string;
  desired: number;
  instances: Instance[];
}

export const isEnding = ({ state }: Instance): boolean => state.startsWith("Terminat");

/** Whether the lifecycle hook holds it. */
export const isHeld = ({ state }: Instance): boolean => state === "Terminating:Wait";

export class AccessDenied extends Error {}

/** AWS's form of a list. */
type List<Item> = { member?: Item[] };

interface GroupXml extends Record<"AutoScalingGroupName" | "MinSize" | "MaxSize" | "DesiredCapacity", string> {
  AvailabilityZones: List<string>;
  Tags: List<{ Key: string; Value: string }>;
  Instances?: List<{ InstanceId: string; LifecycleState: string }>;
}

const versions = { autoscaling: "2011-01-01", ec2: "2016-11-15" };
const parser = new XMLParser({ parseTagValue: false, ignoreDeclaration: true, isArray: (name) => name === "member" });

function groupOf(xml: GroupXml): Group {
  const name = xml.AutoScalingGroupName;
  const pool = xml.Tags.member?.find(({ Key }) => Key === poolTag)?.Value ?? "";
  const zone = xml.AvailabilityZones.member?.[0] ?? "";
  const instances = (xml.Instances?.member ?? []).map(({ InstanceId: id, LifecycleState: state }) => ({
    ...{ id, state, pool, zone },
    name: scalingNodeName(pool, id),
    group: name,
  }));
  const [min, max, desired] = [Number(xml.MinSize), Number(xml.MaxSize), Number(xml.DesiredCapacity)];
  return { name, pool, zone, min, max, desired, instances };
}

export class AutoScaling {
  constructor(
    /** Makes one attempt, and gives the answer's body. */
    private readonly send: (query: AwsQuery) => Promise<string>,
    private readonly cluster: { clusterId: string; region: string },
  ) {}

  async groups(NextToken?: string): Promise<Group[]> {
    const page = await this.call<{ AutoScalingGroups: List<GroupXml>; NextToken?: string }>(
      "DescribeAutoScalingGroups",
      {
        "Filters.member.1.Name": `tag:${clusterTag}`,
        "Filters.member.1.Values.member.1": this.cluster.clusterId,
        ...(NextToken && { NextToken }),
      },
    );
    const groups = (page.AutoScalingGroups.member ?? []).map(groupOf).filter(({ pool }) => pool);
    return page.NextToken ? [...groups, ...(await this.groups(page.NextToken))] : groups;
  }

  /** AWS moves the desired capacity only if it lies outside them. */
  async setLimits(AutoScalingGroupName: string, { min, max }: Limits): Promise<void> {
    await this.call("UpdateAutoScalingGroup", { AutoScalingGroupName, MinSize: String(min), MaxSize: String(max) });
  }

  /** With no successor. */
  async remove({ id: InstanceId }: Instance): Promise<void> {
    await this.call("TerminateInstanceInAutoScalingGroup", { InstanceId, ShouldDecrementDesiredCapacity: "true" });
  }

  /** Its group then terminates it, and launches another. */
  async replace({ id: InstanceId }: Instance): Promise<void> {
    await this.call("SetInstanceHealth", { InstanceId, HealthStatus: "Unhealthy" });
  }

  /** Lets one that is held go on to terminate. */
  async release({ id: InstanceId, group: AutoScalingGroupName }: Instance): Promise<void> {
    const hook = { LifecycleHookName: drainHook, LifecycleActionResult: "CONTINUE" };
    await this.call("CompleteLifecycleAction", { AutoScalingGroupName, InstanceId, ...hook });
  }

  /** AWS's own words, if the last thing that the group tried has failed. */
  async lastFailure(AutoScalingGroupName: string): Promise<string | undefined> {
    type Activities = { Activities: List<{ StatusCode: string; StatusMessage?: string }> };
    const { Activities } = await this.call<Activities>("DescribeScalingActivities", {
      AutoScalingGroupName,
      MaxRecords: "1",
    });
    return Activities.member?.find(({ StatusCode }) => StatusCode === "Failed")?.StatusMessage;
  }

  async console({ id: InstanceId }: Instance): Promise<string> {
    const read = (more = {}): Promise<{ output?: string }> =>
      this.call("GetConsoleOutput", { InstanceId, ...more }, "ec2");
    // Instances older than Nitro have only what they wrote while they booted.
    const { output = "" } = await read({ Latest: "true" }).catch(() => read());
    return Buffer.from(output, "base64").toString();
  }

  private async call<Result>(
    Action: string,
    params: object,
    service: AwsQuery["service"] = "autoscaling",
  ): Promise<Result> {
    const form = new URLSearchParams({ Action, Version: versions[service], ...params }).toString();
    const xml = await this.send({ service, region: this.cluster.region, form });
    const answer = (parser.parse(xml) as Record<string, Record<string, unknown> | undefined>)[`${Action}Response`];
    if (answer !== undefined) return (answer[`${Action}Result`] ?? answer) as Result;
    const [code, message] = ["Code", "Message"].map((tag) => new RegExp(`<${tag}>([^<]*)`).exec(xml)?.[1]);
    throw new (code === "AccessDenied" ? AccessDenied : Error)(`${Action}: ${code ?? "no answer"}: ${message ?? ""}`);
  }
}
