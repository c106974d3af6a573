// Services that wait for a load balancer, which kubeadm does not bring.
import { error, type Finding, unknown } from "../model/findings";
import { type MachineSpec, noBalancersLabel } from "../model/machines";
import type { KubeObject } from "./input/objects";
import type { Workload } from "./input/workloads";

const balancerImages = /aws-load-balancer-controller|metallb|kube-vip|purelb|loxilb|openelb|cilium/;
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

export function unservedBalancers(objects: KubeObject[], workloads: Workload[], machines: MachineSpec[]): Finding[] {
  const runs = (images: RegExp): boolean =>
    workloads.some(({ pod }) => pod.containers.some(({ image }) => images.test(image)));
  if (runs(balancerImages)) return [];
  const hasCloudController = runs(/cloud-controller-manager/);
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
    return gap ? [error("no-load-balancer", path, `${title} is a LoadBalancer, and ${gap}`)] : [];
  });
}
