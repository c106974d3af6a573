// A stack keeps the name that it first had. That is in its tags and in the record's path, and the AWS controllers know
// their load balancers and volumes by it, so `pulumi stack rename` must not change it.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { inPlugin } from "./host";
import { peek } from "./peek";

export interface StackIdentity {
  /** `PROJECT/STACK`. */
  id: Promise<string>;
  /** Holds it in the state, and so must be deleted last. */
  resource: pulumi.Resource;
  /** The Clusters that the program has declared so far. */
  clusterNames: Set<string>;
}

/** By the connection to the engine, since one process can run several stacks. A plugin serves one, over many connections. */
const identities = new WeakMap<object, StackIdentity>();

/** There is one for all the Clusters of a stack, so that a new one can tell that an old one has gone missing. */
export function identify(name: string, cluster: pulumi.Resource): StackIdentity {
  const run = inPlugin ? process : (pulumi.runtime.getMonitor() ?? cluster);
  const identity = identities.get(run) ?? create(cluster);
  identities.set(run, identity);
  identity.clusterNames.add(name);
  return identity;
}

function create(cluster: pulumi.Resource): StackIdentity {
  const stack = `${pulumi.getProject()}/${pulumi.getStack()}`;
  const resource = new command.local.Command(
    "kubeadm-aws-stack",
    { environment: { stack } },
    { ignoreChanges: ["environment"], provider: cluster.getProvider("command:local:Command") },
  );
  return { id: peek(resource.environment).then((stored) => stored?.stack ?? stack), resource, clusterNames: new Set() };
}
