// Serves `Cluster` to programs in other languages.
import * as pulumi from "@pulumi/pulumi";
import { Cluster, type Settings } from "../../components";
import { clusterToken, packageSchema } from "./schema";

export function serve(version: string): Promise<void> {
  const provider: pulumi.provider.Provider = {
    version,
    getSchema: async () => JSON.stringify(packageSchema(version)),
    construct: async (name, type, inputs, options) => {
      if (type !== clusterToken) throw new pulumi.RunError(`This package has no ${type}. Run \`pulumi install\`.`);
      const { urn, outputs, providerKubeconfig } = new Cluster(name, inputs as Settings, options);
      return { urn, state: { ...outputs, providerKubeconfig } };
    },
  };
  return pulumi.provider.main(provider, process.argv.slice(2));
}
