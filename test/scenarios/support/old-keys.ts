// What someone has who took a cluster's credentials before a rotation.
import assert from "node:assert/strict";
import { attempt, kubectl } from "./run";
import { asBearer } from "./sign-in";
import { outputs, scratchFile } from "./stack";

let count = 0;

/** Gives what says which of them the cluster still accepts. */
export async function takeCredentials(): Promise<() => Promise<Record<string, boolean>>> {
  const { kubeconfig, sshPrivateKey } = await outputs();
  const [config, key] = [scratchFile(`taken-${++count}`, kubeconfig), scratchFile(`taken-key-${count}`, sshPrivateKey)];
  const token = await kubectl("create", "token", "default", "--duration=2h");
  const accepted = (said: string, refusal: RegExp) => {
    assert.ok(/Username|^ubuntu$/m.test(said) || refusal.test(said), said);
    return !refusal.test(said);
  };
  return async () => {
    const { controlPlanes, workers, knownHosts } = await outputs();
    const pins = [
      `UserKnownHostsFile=${scratchFile("known_hosts", knownHosts)}`,
      "BatchMode=yes",
      "IdentitiesOnly=yes",
    ];
    const logins = [...controlPlanes, ...workers].map(async ({ publicIp }) => {
      const args = ["-i", key, ...pins.flatMap((pin) => ["-o", pin]), `ubuntu@${publicIp}`, "whoami"];
      return accepted((await attempt("ssh", args)).output, /Permission denied/);
    });
    return {
      kubeconfig: accepted(
        (await attempt("kubectl", ["--kubeconfig", config, "auth", "whoami"])).output,
        /must be logged in/,
      ),
      token: accepted(await asBearer(token, ["auth", "whoami"]), /must be logged in/),
      ssh: (await Promise.all(logins)).includes(true),
    };
  };
}

export const all = (verdict: boolean) => ({ kubeconfig: verdict, token: verdict, ssh: verdict });

/** A pod that reads the CA once, as client-go does, and asks the API twice a second. Its log has each answer's status. */
export function apiClient(name: string) {
  const account = "/var/run/secrets/kubernetes.io/serviceaccount";
  const ask = `curl -s -m 3 -o /dev/null -w '%{http_code} %{exitcode}\\n' --cacert /tmp/ca.crt -H "Authorization: Bearer $(cat ${account}/token)" https://kubernetes.default.svc/api`;
  const command = ["sh", "-c", `cp ${account}/ca.crt /tmp; while sleep 0.5; do ${ask}; done`];
  const spec = {
    nodeSelector: { "kubeadm-aws/slot": "control-plane-0" },
    tolerations: [{ operator: "Exists" }],
    containers: [{ name, image: "mirror.lab.invalid/lab/toolbox:1", command }],
  };
  return { apiVersion: "v1", kind: "Pod", metadata: { name }, spec };
}

/** No server has refused its token, and it has refused no server's certificate. Gives how often it was served. */
export async function assertNeverRejected(name: string): Promise<number> {
  const lines = (await kubectl("logs", name)).split("\n");
  assert.deepEqual(
    lines.filter((line) => /^401 | 60$/.test(line)),
    [],
  );
  assert.equal(lines.at(-1), "200 0");
  return lines.filter((line) => line === "200 0").length;
}
