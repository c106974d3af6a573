// The four programs that look after scaling pools: their images, settings and rights in Kubernetes.
import { minor } from "semver";
import { localPorts } from "../../../components/model/local-ports";
import { scalingNodeName, scalingTag } from "../../../components/model/scaling-names";
import type { RetireInput, ScalingPrograms } from "../../../components/model/step-inputs";
import { allow, filesFolder, type Program, watch } from "../cluster/programs";
import { storedName } from "./stored";

export type Setup = RetireInput["scaling"] & ScalingPrograms & { kubernetesVersion: string };

export const programNames = ["authenticator", "controller", "autoscaler", "termination-handler"] as const;

/** Newest first. The autoscaler has the scheduler's code in it, and so follows Kubernetes' minor version. */
const autoscalerVersions = ["v1.36.1", "v1.35.2", "v1.34.5", "v1.33.6"];

function authenticator({ clusterId, partition, pools, serving }: Setup): Program {
  // Only EC2 can assume a pool's role, and it names the session after the instance.
  const mapRoles = pools.map(({ name, roleArn }) => ({
    // STS names a role without its path.
    roleARN: roleArn.replace(/:role\/.*\//, ":role/"),
    username: `system:node:${scalingNodeName(name, "{{SessionName}}")}`,
    groups: ["system:nodes"],
  }));
  const config = { clusterID: scalingTag(clusterId), server: { mapRoles } };
  return {
    image: "public.ecr.aws/eks-distro/kubernetes-sigs/aws-iam-authenticator:v0.7.13-eks-1-35-9",
    args: [
      ...["server", `--config=${filesFolder}/config.json`, `--state-dir=${filesFolder}`],
      ...["--kubeconfig-pregenerated", `--partition=${partition}`],
    ],
    files: { "config.json": JSON.stringify(config), "cert.pem": serving.cert, "key.pem": serving.key },
    health: { port: localPorts.authenticator.health, path: "/" },
    rules: [],
  };
}

function controller({ clusterId, controller: code }: Setup): Program {
  return {
    image: "public.ecr.aws/docker/library/node:24.11.1-alpine",
    command: ["node"],
    args: [`${filesFolder}/controller.cjs`],
    env: { CLUSTER_ID: clusterId },
    files: { "controller.cjs": code },
    rules: [
      allow("list patch delete", "", "nodes"),
      allow("list", "", "persistentvolumes pods"),
      allow("get", "", "namespaces", ["kube-system"]),
    ],
    ownRules: [allow("get", "", "configmaps", [storedName])],
  };
}

function autoscaler({ clusterId, kubernetesVersion }: Setup): Program {
  const port = localPorts.autoscaler.health;
  const tag = autoscalerVersions.find((one) => minor(one) <= minor(kubernetesVersion)) ?? autoscalerVersions.at(-1);
  return {
    image: `registry.k8s.io/autoscaling/cluster-autoscaler:${tag}`,
    command: ["/cluster-autoscaler"],
    args: [
      ...["--cloud-provider=aws", `--node-group-auto-discovery=asg:tag=${scalingTag(clusterId)}`],
      ...[`--address=127.0.0.1:${port}`, "--balance-similar-node-groups", "--scan-interval=3s"],
      // So that a pool's idleSeconds is the one delay that counts.
      ...["--scale-down-delay-after-add=0s", "--unremovable-node-recheck-timeout=30s"],
      // Those are for the controller to judge, which leaves them alone when most are down.
      "--scale-down-unready-enabled=false",
      // As in every other drain, budgets decide, and an emptyDir is not worth a machine.
      ...["--skip-nodes-with-system-pods=false", "--skip-nodes-with-local-storage=false"],
    ],
    health: { port, path: "/health-check" },
    rules: [
      allow(
        watch,
        "",
        "namespaces nodes pods services replicationcontrollers persistentvolumeclaims persistentvolumes",
      ),
      allow(watch, "apps", "daemonsets replicasets statefulsets"),
      allow(watch, "batch", "jobs cronjobs"),
      allow(watch, "policy", "poddisruptionbudgets"),
      allow(watch, "storage.k8s.io", "storageclasses csinodes csidrivers csistoragecapacities volumeattachments"),
      allow(watch, "resource.k8s.io", "resourceslices deviceclasses resourceclaims"),
      allow("update", "", "nodes pods/status"),
      allow("create", "", "pods/eviction"),
      allow("create patch", "", "events"),
    ],
    ownRules: [
      allow("create list watch", "", "configmaps"),
      allow("get update delete", "", "configmaps", ["cluster-autoscaler-status"]),
      allow("create", "coordination.k8s.io", "leases"),
      allow("get update", "coordination.k8s.io", "leases", ["cluster-autoscaler"]),
    ],
  };
}

function terminationHandler({ clusterId, queueUrl }: Setup): Program {
  return {
    image: "public.ecr.aws/aws-ec2/aws-node-termination-handler:v1.25.6",
    args: [
      ...["--enable-sqs-termination-draining", `--queue-url=${queueUrl}`, `--managed-tag=${scalingTag(clusterId)}`],
      // Nodes are not named after their addresses.
      "--use-provider-id",
      // A whole pool can lose its Spot machines at once.
      "--workers=100",
      // The controller reads the taint for maintenance.
      "--taint-node",
      ...["--exclude-from-load-balancers", "--enable-probes-server", "--probes-server-port=8086"],
    ],
    health: { port: 8086, path: "/healthz" },
    rules: [
      allow("get list patch update", "", "nodes"),
      allow("get list", "", "pods"),
      allow("create", "", "pods/eviction"),
      allow("get", "apps", "daemonsets"),
    ],
  };
}

export function programsOf(setup: Setup): Record<(typeof programNames)[number], Program> {
  return {
    authenticator: authenticator(setup),
    controller: controller(setup),
    autoscaler: autoscaler(setup),
    "termination-handler": terminationHandler(setup),
  };
}
