// Puts a proof into words: the workload, the rule and the numbers.
import { ownLabel } from "../model/machines";
import { plural } from "../model/words";
import { describeAmount, type Resource, resourceNames } from "./input/requests";
import { hostLabel, matchesNode, selectedKeys, untoleratedTaint, zoneLabel } from "./nodes";
import type { Board } from "./placement/board";
import type { Exclusion, Group, OrderedRule } from "./placement/problem";
import type { Proof } from "./placement/proofs";
import type { Room } from "./placement/room";

export interface Explanation {
  code: string;
  problem: string;
  /** The change to the workload that addresses the rule. */
  fix: string;
}

/** Each name once, and at most five items. */
export function listed(names: string[]): string {
  const distinct = [...new Set(names)];
  const shown = distinct.length > 5 ? [...distinct.slice(0, 4), `${distinct.length - 4} more`] : distinct;
  return new Intl.ListFormat("en-GB").format(shown);
}

export const titles = (groups: Group[]): string => listed(groups.map(({ object }) => object.title));

const domainName = (key: string): string => (key === hostLabel ? "node" : key === zoneLabel ? "zone" : `${key} domain`);
const resourceCode = (resource: Resource): string => (resource === "pods" ? "fit-pods-per-node" : "fit-resources");

function noNode({ problem: { sites } }: Board, { object, pod }: Group): Explanation {
  const taints = sites.flatMap(({ node }) => (matchesNode(pod, node) && untoleratedTaint(pod, node)) || []);
  if (taints.length === 0) {
    const keys = listed(selectedKeys(pod).map((key) => JSON.stringify(key.slice(0, 100)))) || "labels";
    const problem = `${object.title} selects nodes by ${keys}, and none of the ${sites.length} matches.`;
    const settable = selectedKeys(pod).some((key) => !ownLabel.test(key));
    return {
      code: "fit-node-selector",
      problem,
      fix: `${settable ? "label a pool to match, or " : ""}change the selector`,
    };
  }
  const names = listed(taints.map(({ key, effect }) => `${key}:${effect}`));
  const problem = `${object.title} has no node: it does not tolerate ${names} on the ${plural(taints.length, "node")} that it could use.`;
  return { code: "fit-taint", problem, fix: "add a toleration" };
}

function noResources(board: Board, group: Group, room: Room): Explanation {
  const { object, requests, sites } = group;
  const held = (resource: Resource): number =>
    sites.reduce((pods, site) => {
      const slots = Math.floor(board.free(site)[resource] / requests[resource]);
      return pods + Math.min(slots, group.role === "daemon" ? 1 : Infinity);
    }, 0);
  const [resource = "pods"] = resourceNames.filter((name) => requests[name] > 0).sort((a, b) => held(a) - held(b));
  const asked = resource === "pods" ? "" : ` with ${describeAmount(resource, requests[resource])} each`;
  const short = sites.filter((_, position) => group.role !== "daemon" || room.bySite[position] === 0);
  const most = describeAmount(resource, Math.max(0, ...short.map((site) => board.free(site)[resource])));
  const problem =
    `${object.title} needs ${plural(board.remaining(group), "pod")}${asked}, and there is room for ${room.pods} on ` +
    `its ${plural(sites.length, "node")}. Beside system pods and DaemonSets, a node that limits it has at most ${most} free.`;
  const fix = resource === "pods" ? "run fewer pods" : "lower its requests, or use larger machines";
  return { code: resourceCode(resource), problem, fix };
}

function excluded(board: Board, groups: Group[], rule: Exclusion, needed: number, available: number): Explanation {
  const [need, them] = groups.length > 1 ? ["need", "them"] : ["needs", "it"];
  const holders = rule.tally.fedBy.filter((other) => other.role === "daemon" && board.remaining(other) === 0);
  const why = rule.rule === "host-port" ? `host port ${rule.subject}` : "required pod anti-affinity";
  const apart = needed > 1 && groups.some(({ feeds }) => feeds.has(rule.tally));
  const wanted = apart ? `${needed} separate ${domainName(rule.tally.key)}s` : `room for ${plural(needed, "pod")}`;
  const reason = holders.length > 0 ? `${why}, against ${titles(holders)}` : why;
  return {
    code: `fit-${rule.rule}`,
    problem: `${titles(groups)} ${need} ${wanted} and ${available} can take ${them} (${reason}).`,
    fix: rule.rule === "host-port" ? "change the port" : "make the anti-affinity preferred",
  };
}

function unordered(board: Board, group: Group, rule: OrderedRule, room: Room): Explanation {
  const start = `${group.object.title} needs ${plural(board.remaining(group), "pod")} and ${room.pods} can be placed`;
  if (rule.rule === "affinity") {
    const domains = listed(rule.tallies.map(({ key }) => domainName(key)));
    const target = rule.selected.length > 0 ? titles(rule.selected) : "pods that no release has";
    const problem = `${start}: its required pod affinity asks for the same ${domains} as ${target}.`;
    return { code: "fit-affinity", problem, fix: "make the affinity preferred" };
  }
  const { tally, maxSkew, minDomains } = rule;
  const usable = new Set(group.sites.flatMap(({ index }) => tally.domainOf[index] ?? [])).size;
  const problem =
    `${start}: its topology spread allows a skew of ${maxSkew} over ${plural(tally.domains, domainName(tally.key))}` +
    `${tally.domains < minDomains ? ` (minDomains is ${minDomains})` : ""}, of which it can use ${usable}.`;
  const honor = usable < tally.domains ? "have the spread's nodeTaintsPolicy and nodeAffinityPolicy Honor, or " : "";
  return { code: "fit-spread", problem, fix: `${honor}use whenUnsatisfiable: ScheduleAnyway` };
}

export function explain(board: Board, proof: Proof): Explanation {
  switch (proof.by) {
    case "room": {
      const { group, room } = proof;
      if (group.sites.length === 0) return noNode(board, group);
      if (!room.limit) return noResources(board, group, room);
      if ("selected" in room.limit) return unordered(board, group, room.limit, room);
      return excluded(board, [group], room.limit, board.remaining(group), room.pods);
    }
    case "rivalry":
      return excluded(board, proof.groups, proof.exclusion, proof.needed, proof.available);
    case "total": {
      const { groups, resource, needed, available, nodes } = proof;
      const problem =
        `${titles(groups)} need ${describeAmount(resource, needed)} in all. Beside system pods and DaemonSets, the ` +
        `${plural(nodes, "node")} that they can use can give them ${describeAmount(resource, available)}.`;
      return {
        code: resourceCode(resource),
        problem,
        fix: resource === "pods" ? "run fewer pods" : "lower their requests",
      };
    }
    case "size": {
      const { groups, resource, size, needed, available } = proof;
      const problem =
        `${titles(groups)} have ${needed} pods that ask for ${describeAmount(resource, size)} or more. Beside system ` +
        `pods and DaemonSets, their nodes have room for ${available} such pods.`;
      return { code: "fit-resources", problem, fix: "lower their requests" };
    }
    case "search": {
      const { groups } = proof;
      const rules = groups.flatMap(({ exclusions, ordered }) => [...exclusions, ...ordered].map(({ rule }) => rule));
      const pods = plural(board.remainingIn(groups), "pod");
      const nodes = plural(new Set(groups.flatMap(({ sites }) => sites)).size, "node");
      const problem = `No arrangement of the ${pods} of ${titles(groups)} on ${nodes} meets their ${listed(["requests", ...rules.map((rule) => `${rule} rules`)])}.`;
      return { code: "fit-together", problem, fix: rules.length > 0 ? "loosen those" : "lower their requests" };
    }
  }
}
