// Arguments that name a file which the program will not find.
import { error, type Finding, warning } from "../../model/findings";
import { itemsOf } from "../../model/kubeadm/arguments";
import type { Argument } from "./given";

/** Those that name something to read. A log, a lock or a socket is made by the program or by its peer. */
const reads =
  /(?<!log|lock)-(file|keyfile|certfile|cafile)$|(^|-)kubeconfig$|^(config|resolv-conf)$|(cloud|provider|tracing|authentication|authorization)-config$|^kubelet-(client-(certificate|key)|certificate-authority)$|^tls-sni-cert-key$/;

/** What every machine has, or kubeadm makes on a control plane. */
const onEveryMachine =
  /^\/(etc\/(ssl\/certs\/ca-certificates\.crt|resolv\.conf|kubernetes\/pki\/ca\.crt)|run\/systemd\/resolve\/.*|var\/lib\/kubelet\/pki\/kubelet.*|dev\/null)$/;
const byKubeadm =
  /^\/etc\/kubernetes\/(pki\/(etcd\/)?(ca|sa|server|peer|apiserver(-\w+-client)?|front-proxy-(ca|client))\.(crt|key|pub)|(controller-manager|scheduler)\.conf)$/;

/** The folders of the machine that kubeadm mounts in a program's pod. The scheduler has none. */
const mounted =
  /^\/(etc\/(kubernetes\/(pki|audit|encryption)|ssl\/certs|ca-certificates)|usr\/(local\/)?share\/ca-certificates)\//;

export function missingFile({ program, name, values, path }: Argument): Finding | undefined {
  // In tls-sni-cert-key, names follow a colon.
  const files = reads.test(name) ? itemsOf(values.map((value) => value.replace(/:.*/, ""))) : [];
  const exists = (file: string): boolean => {
    if (program === "scheduler") return file === "/etc/kubernetes/scheduler.conf";
    return onEveryMachine.test(file) || (program !== "kubelet" && byKubeadm.test(file));
  };
  const missing = files.filter((file) => !exists(file));
  if (missing.length === 0) return undefined;
  if (program === "kubelet" || (program !== "scheduler" && missing.every((file) => mounted.test(file)))) {
    const message = "The stack puts no such file on a machine, and the program cannot start without it.";
    return warning("argument-file", path, `${message} Remove this, or use an image of your own that has the file.`);
  }
  const fix =
    program === "scheduler" ? "Remove this." : "Remove this, or have your own image put it in /etc/kubernetes/pki.";
  return error(
    "argument-file",
    path,
    `The program runs in a pod that cannot see this file, and so cannot start. ${fix}`,
  );
}
