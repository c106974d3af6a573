// Stand-in for pulumi-kubernetes 4: objects go through kubectl and releases through helm.
import type { Provider } from "../host/provider";
import { type Cluster, connect } from "./cluster";
import { objectResources } from "./objects";
import { releaseResources } from "./release";
import { checkSettings, diffSettings } from "./settings";

export function kubernetesProvider(): Provider {
  let cluster: Cluster | undefined;
  return {
    checkConfig: checkSettings,
    diffConfig: diffSettings,

    // While any setting is unknown, the engine calls neither this nor any resource operation.
    async configure(settings) {
      cluster = await connect(settings);
    },

    resources(type) {
      if (!cluster) throw new Error("the kubernetes provider is not configured");
      if (type === "kubernetes:helm.sh/v3:Release") return releaseResources(cluster);
      if (/(Patch|List)$/.test(type)) throw new Error(`the lab does not implement ${type}`);
      return objectResources(cluster);
    },
  };
}
