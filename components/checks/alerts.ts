import { error, type Finding, warning } from "../model/findings";
import type { Spec } from "../model/settings";

export function unusedAlerts({ alerts, backups }: Spec): Finding[] {
  if (backups.enabled || !(alerts.email ?? alerts.topicArn)) return [];
  return [
    warning("unused-setting", "alerts", "Without backups there is no alarm to send. Remove it, or turn them on."),
  ];
}

export function topicRegion({ alerts }: Spec, region: string): Finding[] {
  if ((alerts.topicArn?.split(":")[3] ?? region) === region) return [];
  return [error("topic-region", "alerts.topicArn", `CloudWatch sends only within a region. Use a topic in ${region}.`)];
}
