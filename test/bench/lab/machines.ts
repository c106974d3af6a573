// The product's network and machines, with their user data, and none of its steps.
import * as pulumi from "@pulumi/pulumi";
import { settingsFromConfig } from "../../../components";
import { createFoundation } from "../../../components/foundation";
import { createMachines } from "../../../components/kubeadm/machines";
import { readInputs } from "../../../components/resolve/inputs";
import { makePlan } from "../../../components/resolve/plan";
import { resolveSettings } from "../../../components/resolve/settings";
import { identify } from "../../../components/stack-identity";

export = async (): Promise<object> => {
  const parent = new pulumi.ComponentResource("bench:index:Machines", "cluster");
  const stack = identify("cluster", parent);
  const resolved = await resolveSettings("cluster", `${await stack.id}/cluster`, readInputs(settingsFromConfig()), {
    parent,
  });
  const plan = await makePlan("cluster", stack, resolved, { parent });
  const foundation = createFoundation(
    "cluster",
    plan,
    new pulumi.ComponentResource("bench:index:Nothing", "record"),
    parent,
  );
  const nodesOf = (role: "control-plane" | "worker"): unknown =>
    createMachines("cluster", role, foundation, parent).nodes;
  return {
    controlPlanes: nodesOf("control-plane"),
    workers: nodesOf("worker"),
    key: foundation.pki.sshKey.privateKeyOpenssh,
    internal: foundation.internalApi.dnsName,
    public: foundation.publicApi?.dnsName,
  };
};
