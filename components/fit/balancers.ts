// Services that wait for a load balancer, which kubeadm does not bring.
import { error, type Finding, unknown } from "../model/findings";
import type { MachineSpec } from "../model/machines";
import { noBalancersLabel } from "../model/node-labels";
import { cloudControllerPath } from "../model/releases";
import type { Plan } from "./fixes";
import type { KubeObject } from "./input/objects";
import type { Workload } from "./input/workloads";
import { isSystem } from "./system-pods";

/** By the whole last part of the image's name. Even then it is a guess: the controller may be set up to serve nothing. */
const balancerImages =
  /(^|\/)(aws-load-balancer-controller|[\w-]*cloud-controller-manager|metallb\/controller|kube-vip(-cloud-provider)?|purelb\/allocator|(kube-)?loxilb|openelb(-controller)?|cilium\/operator(-\w+)?)([:@][^/]*)?$/;
const balancerType = "service.beta.kubernetes.io/aws-load-balancer-type";

/** Why the cloud controller, which is running, is not enough for a Service. */
function cloudControllerGap({ annotations }: KubeObject["metadata"], machines: MachineSpec[]): string | undefined {
  const type = annotations.get(balancerType);
  if (type === "external" || type === "nlb-ip") {
    return `the cloud controller leaves the type ${type} to another. Set ${balancerType} to nlb, or install the AWS Load Balancer Controller.`;
  }
  if (machines.some(({ labels }) => (labels[noBalancersLabel] ?? "false") === "false")) return undefined;
  return `it will have no targets: every node is labelled ${noBalancersLabel}, as control planes always are. Add a worker.`;
}

export function unservedBalancers(
  objects: KubeObject[],
  workloads: Workload[],
  { spec: { addons }, machines }: Plan,
): Finding[] {
  const other = workloads
    .filter(({ object }) => object.path !== cloudControllerPath && !isSystem(object))
    .find(({ pod }) => pod.containers.some(({ image }) => balancerImages.test(image)));
  const hasCloudController =
    addons.cloudController &&
    workloads.some(
      ({ object, pod }) =>
        object.path === cloudControllerPath ||
        (isSystem(object) && pod.containers.some(({ image }) => balancerImages.test(image))),
    );
  return objects.flatMap(({ kind, metadata, spec, path, title }) => {
    if (kind !== "Service" || spec.type !== "LoadBalancer") return [];
    if (spec.loadBalancerClass) {
      return [
        unknown(
          "fit-unknown-rule",
          path,
          `${title} needs the controller of the class ${spec.loadBalancerClass}, which is not known here.`,
        ),
      ];
    }
    const gap = hasCloudController
      ? cloudControllerGap(metadata, machines)
      : "no controller will give it an address. Set addons.cloudController, use NodePort or ClusterIP, or install another load balancer controller.";
    const guess = `${title} is a LoadBalancer that only ${other?.object.title} may serve, whose set-up is not judged.`;
    if (gap && other) return [unknown("fit-unknown-rule", path, guess)];
    return gap ? [error("no-load-balancer", path, `${title} is a LoadBalancer, and ${gap}`)] : [];
  });
}
