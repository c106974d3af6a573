import { error, type Finding } from "../model/findings";
import type { Spec } from "../model/settings";

export function topicRegion({ alerts }: Spec, region: string): Finding[] {
  if ((alerts.topicArn?.split(":")[3] ?? region) === region) return [];
  return [error("topic-region", "alerts.topicArn", `CloudWatch sends only within a region. Use a topic in ${region}.`)];
}
