// How the API servers ask aws-iam-authenticator, which knows a scaling pool's machine by its IAM role.
import { localPorts } from "../local-ports";
import { hasScaling } from "../scaling";
import type { Spec } from "../settings";
import type { ApiServerPart } from "./audit";
import { toYaml } from "./yaml";

export const webhookFlag = "authentication-token-webhook-config-file";

const folder = "/etc/kubernetes/authenticator";
const name = "authenticator";

/** It runs beside each API server, and only tokens that nothing else knows are sent to it. */
const webhook = toYaml({
  apiVersion: "v1",
  kind: "Config",
  "current-context": name,
  contexts: [{ name, context: { cluster: name, user: name } }],
  clusters: [
    {
      name,
      cluster: {
        server: `https://127.0.0.1:${localPorts.authenticator.webhook}/authenticate`,
        "certificate-authority": "/etc/kubernetes/pki/ca.crt",
      },
    },
  ],
  users: [{ name, user: {} }],
});

export function authenticatorOf(spec: Spec): ApiServerPart {
  if (!hasScaling(spec)) return { flags: {}, volumes: [], files: {} };
  const file = `${folder}/webhook.yaml`;
  return {
    flags: { [webhookFlag]: file },
    volumes: [{ name, hostPath: folder, mountPath: folder, readOnly: true }],
    files: { [file]: webhook },
  };
}
