// What extra arguments can get wrong. Each gets one verdict, the first that applies.
import { minor } from "semver";
import { error, type Finding, unknown, warning } from "../../model/findings";
import { itemsOf, nodePortRange, valuesOf } from "../../model/kubeadm/arguments";
import { localPortsInUse } from "../../model/local-ports";
import type { Spec } from "../../model/settings";
import { internalPorts } from "../network";
import { missingFile } from "./files";
import { type Argument, listArguments } from "./given";
import { absentArgument, newestKnown } from "./known";
import { reservedArgument } from "./reserved";

/** The security groups follow the range, and so would open whatever else is in it. */
function nodePorts(spec: Spec, { program, name, path }: Argument): Finding | undefined {
  if (program !== "apiServer" || name !== "service-node-port-range") return undefined;
  const [first, last = 0] = nodePortRange(spec) ?? [];
  if (!first) return error("invalid-setting", path, "Use a range of ports, such as 30000-32767.");
  const internal = Object.values(internalPorts(spec, true)).flat();
  const [port, what] = [...internal, ...localPortsInUse(spec)].find(([own]) => own >= first && own <= last) ?? [];
  if (!what) return undefined;
  const why = `A Service could take the port of ${what}`;
  return spec.network.peerCidrs.length > 0 && internal.some(([own]) => own === port)
    ? error("internal-port", path, `${why}, and network.peerCidrs would reach it. Leave out ${port}.`)
    : warning("internal-port", path, `${why}. Leave out ${port}.`);
}

function lackingPartner({ controlPlane }: Spec, { program, name, values, path }: Argument): Finding | undefined {
  const partner = "authorization-webhook-config-file";
  const alone =
    program === "apiServer" &&
    name === "authorization-mode" &&
    valuesOf(controlPlane.extraArgs.apiServer, partner).length === 0;
  if (!alone || !itemsOf(values).includes("Webhook")) return undefined;
  return error(
    "argument-file",
    path,
    `The API server cannot start with Webhook and no ${partner}. Set that, or take Webhook out.`,
  );
}

function judge(spec: Spec, argument: Argument): Finding[] {
  const reserved = reservedArgument(argument);
  const absent = reserved ? [reserved] : absentArgument(argument);
  return absent.length > 0
    ? absent
    : [missingFile(argument) ?? lackingPartner(spec, argument) ?? nodePorts(spec, argument) ?? []].flat();
}

export function checkArguments(spec: Spec): Finding[] {
  const verdicts = listArguments(spec).map((argument) => ({ ...argument, findings: judge(spec, argument) }));
  const unchecked = verdicts.some(({ version, findings }) => findings.length === 0 && minor(version) > newestKnown);
  const message = `Extra arguments are checked against Kubernetes 1.${newestKnown}. Read the later release notes for any that were removed.`;
  return [
    ...verdicts.flatMap(({ findings }) => findings),
    ...(unchecked ? [unknown("arguments-unchecked", "kubernetesVersion", message)] : []),
  ];
}
