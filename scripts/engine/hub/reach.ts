// Tests, from pods beside Argo CD's own, that each managed cluster's API can be reached.
import { randomUUID } from "node:crypto";
import type { ReachInput, ReachTarget } from "../../../components/model/step-inputs";
import { all } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { Kubernetes, type Metadata } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { retry } from "../../remote/retry";
import { listNodes, readiness } from "../cluster/node-status";
import { diagnose, type PodSpec, probePod } from "./probe";

/** Longer than CoreDNS remembers that a name did not exist. */
const patienceSeconds = 35;

interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status: { containerStatuses?: { state: { terminated?: { message?: string }; waiting?: { reason?: string } } }[] };
}

export async function reach(io: Io, { hub, namespace, targets }: ReachInput): Promise<void> {
  const api = new Kubernetes(io, [hub.host], hub.admin, hub.clusterUid);
  const pods = `/api/v1/namespaces/${namespace}/pods`;
  const callers = await retry(api.clock, 120, () => findCallers(api, pods));
  const check = async (target: ReachTarget): Promise<void> => {
    say(`${target.stack}: trying ${target.server} from Argo CD's nodes`);
    await retry(api.clock, patienceSeconds, async () => {
      const results = await all(callers.map((caller) => probe(api, pods, caller, target)));
      const [problem] = results.flatMap((result) => diagnose(result, target, hub) ?? []);
      if (problem) throw new Error(`argocd.clusters: Argo CD cannot reach ${target.stack}. ${problem}`);
    });
  };
  await all(targets.map(check));
}

/** One pod for each Node from which Argo CD calls other clusters. */
async function findCallers(api: Kubernetes, pods: string): Promise<PodSpec[]> {
  const labelSelector = "app.kubernetes.io/component in (application-controller, server)";
  const [found, nodes] = await Promise.all([api.list<Pod>(pods, { labelSelector }), listNodes(api)]);
  const placed = found.filter(({ spec }) => readiness(nodes.get(spec.nodeName ?? "")).status === "True");
  if (placed.length === 0) throw new Error("argocd.clusters: No pod of Argo CD is on a Node that is Ready.");
  return [...new Map(placed.map(({ spec }) => [spec.nodeName, spec])).values()];
}

/** What the probe printed. */
async function probe(api: Kubernetes, pods: string, caller: PodSpec, target: ReachTarget): Promise<string> {
  const name = `kubeadm-aws-reach-${randomUUID().slice(0, 8)}`;
  await api.create(pods, probePod(name, caller, target));
  try {
    return await retry(api.clock, 180, async () => {
      const state = (await api.get<Pod>(`${pods}/${name}`))?.status.containerStatuses?.[0]?.state;
      if (state?.terminated) return state.terminated.message ?? "";
      throw new Error(
        `The test pod did not run on ${caller.nodeName}: ${state?.waiting?.reason ?? "no reason given"}.`,
      );
    });
  } finally {
    await api.delete(`${pods}/${name}`);
  }
}
