// What the steps are told of the proxy, the private CAs, the registries and the setup.
import { createHmac } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import type { Foundation } from "../foundation";
import { hostFiles, setupOf } from "../model/host";
import { type Registry, registryFiles } from "../model/registries";
import type { Spec } from "../model/settings";
import type { Access } from "../model/step-inputs";

const unlessEmpty = <Value extends object>(map: Value): Value | undefined =>
  Object.keys(map).length > 0 ? map : undefined;

function filesOf({ registries }: Spec): pulumi.Output<Record<string, string>> | undefined {
  return unlessEmpty(registries) && pulumi.secret(registries as Record<string, Registry>).apply(registryFiles);
}

/** Keyed, so that it does not give away a short password. */
export function registriesDigest({ plan, pki }: Foundation): pulumi.Output<string> | undefined {
  const files = filesOf(plan.spec);
  const keyed = files && pulumi.all([pki.keys.encryption.private, pulumi.jsonStringify(files)]);
  return (
    keyed &&
    pulumi.unsecret(keyed.apply(([key, json]) => createHmac("sha256", key).update(json).digest("hex").slice(0, 16)))
  );
}

export function hostSettings({
  plan: { spec },
  internalApi,
}: Foundation): pulumi.Output<Pick<Access, "hostFiles" | "registryFiles" | "setups">> {
  const pools = Object.entries({ ...spec.workers, "control-plane": spec.controlPlane });
  const setups = pools.flatMap(([name, pool]) => {
    const setup = setupOf(spec, pool);
    return setup ? [[name, setup] as const] : [];
  });
  return pulumi.output({ host: internalApi.dnsName, files: filesOf(spec) }).apply(({ host, files }) => ({
    hostFiles: unlessEmpty(hostFiles(spec, host)),
    registryFiles: files,
    setups: unlessEmpty(Object.fromEntries(setups)),
  }));
}
